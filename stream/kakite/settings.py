"""The base of every group of settings.

A field is declared once, and is then a flag, a `KAKITE_*` variable, a TOML key and a line of the
manual. Modules that declare settings import nothing heavy.
"""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import Annotated, NamedTuple, Self, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from kakite.errors import KakiteError


def _as_sequence(value: object) -> object:
    if isinstance(value, Mapping):
        return [f"{key}={each}" for key, each in value.items()]
    alone = isinstance(value, str | bytes) or not isinstance(value, Iterable)
    return list(map(_as_name, [value] if alone else cast(Iterable[object], value)))


def _as_name(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


class Separator(NamedTuple):
    """What stands between a setting's values in a variable, if it is not a comma."""

    mark: str


# A setting that repeats. One value alone needs no list around it, and `key=value` entries may be
# a dict.
Repeated = Annotated[tuple[str, ...], BeforeValidator(_as_sequence)]
RepeatedWithCommas = Annotated[Repeated, Separator(";")]
PathOrName = Annotated[str, BeforeValidator(_as_name)]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def pairs(name: str, entries: tuple[str, ...], form: str) -> dict[str, str]:
    """The `key=value` entries of a repeated setting. `form` is an example for the error."""
    split = [entry.partition("=") for entry in entries]
    if not all(key.strip() and value.strip() for key, _, value in split):
        raise KakiteError(f"{flag(name)} takes entries such as {form}")
    return {key.strip(): value.strip() for key, _, value in split}


def refuse_unknown(
    names: Iterable[str], known: Collection[str], where: str = "", spell: Callable[[str], str] = str
) -> None:
    """Name the first that is not a `known` setting."""
    for name in names:
        if name not in known:
            hints = [f"; did you mean {spell(like)}?" for like in get_close_matches(name, known, 1)]
            raise KakiteError(f"unknown setting {spell(name)}{where}{''.join(hints)}")


class Settings(BaseModel):
    # The name of a frame's column may be a number.
    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, coerce_numbers_to_str=True
    )

    @classmethod
    def check(cls, values: Mapping[str, object]) -> Self:
        """Build settings, or name each one that is wrong. A value may be secret: none is shown."""
        refuse_unknown(values, cls.model_fields)
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = [
                ": ".join([*(flag(str(name)) for name in found["loc"][:1]), found["msg"]])
                for found in error.errors()
            ]
            raise KakiteError("; ".join(problems).replace("Value error, ", "")) from None
