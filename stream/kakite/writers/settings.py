"""Whether writers are remembered, and under which secret."""

from pathlib import Path
from typing import Self

from pydantic import Field, SecretStr, field_validator, model_validator

from kakite.errors import KakiteError
from kakite.records.settings import TimeSettings, WriterSettings
from kakite.settings import Settings

SHORTEST_KEY = 16


class MemorySettings(WriterSettings, TimeSettings):
    remember_writers: float | None = Field(
        None,
        gt=0,
        le=36_500,
        description="Days for which a writer's earlier texts and declared labels count as "
        "evidence. It needs `--writer-field`, and builds profiles of people. By default nobody "
        "is remembered.",
    )
    id_field: str | None = Field(
        None,
        description="With `--remember-writers`, the id of a review: a later record with this id "
        "is an edit, however much its text has changed.",
    )

    @field_validator("remember_writers", mode="before")
    @classmethod
    def _is_no_switch(cls, days: object) -> object:
        if isinstance(days, bool):  # True would pass for one day
            raise ValueError("give a number of days, such as 365, or leave it out")
        return days

    @model_validator(mode="after")
    def _writers_can_be_told_apart(self) -> Self:
        if self.remember_writers and not self.writer_field:
            raise ValueError("--remember-writers needs --writer-field, to know who wrote a record")
        return self


class WriterKeySettings(Settings):
    writer_key: SecretStr | None = Field(
        None,
        description="The secret under which remembered writers' ids are hashed, of "
        f"{SHORTEST_KEY} characters or more.",
    )
    writer_key_file: Path | None = Field(
        None, description="A file that holds the secret, in place of `KAKITE_WRITER_KEY`."
    )

    def read_writer_key(self) -> bytes:
        key: str | bytes
        if self.writer_key_file:
            key = self.writer_key_file.read_bytes()
        else:
            key = self.writer_key.get_secret_value() if self.writer_key else ""
        return checked_key(key, "KAKITE_WRITER_KEY or --writer-key-file")


def checked_key(given: str | bytes, place: str) -> bytes:
    key = (given.encode() if isinstance(given, str) else given).strip()
    if len(key) < SHORTEST_KEY:
        raise KakiteError(
            f"stored writers need a secret of {SHORTEST_KEY} characters or more, in {place}. "
            "`openssl rand -hex 32` makes one"
        )
    return key
