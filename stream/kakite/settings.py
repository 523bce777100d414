"""The base of every group of settings.

A field is declared once, and is then a flag, a `KAKITE_*` variable, a TOML key and a line of the
manual. Modules that declare settings import nothing heavy.
"""

from collections.abc import Mapping
from typing import Annotated, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from kakite.errors import KakiteError


def _as_sequence(value: object) -> object:
    return (value,) if isinstance(value, str) else value


class Separator(NamedTuple):
    """What stands between a setting's values in a variable, if it is not a comma."""

    mark: str


# A setting that repeats. One value alone needs no list around it.
Repeated = Annotated[tuple[str, ...], BeforeValidator(_as_sequence)]
RepeatedWithCommas = Annotated[Repeated, Separator(";")]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def pairs(name: str, entries: tuple[str, ...], form: str) -> dict[str, str]:
    """The `key=value` entries of a repeated setting. `form` is an example for the error."""
    split = [entry.partition("=") for entry in entries]
    if not all(key.strip() and value.strip() for key, _, value in split):
        raise KakiteError(f"{flag(name)} takes entries such as {form}")
    return {key.strip(): value.strip() for key, _, value in split}


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @classmethod
    def check(cls, values: Mapping[str, object]) -> Self:
        """Build settings, or name each one that is wrong. A value may be secret: none is shown."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = [
                ": ".join([*(flag(str(name)) for name in found["loc"][:1]), found["msg"]])
                for found in error.errors()
            ]
            raise KakiteError("; ".join(problems).replace("Value error, ", "")) from None
