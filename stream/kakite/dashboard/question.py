"""What the reader has chosen, as the page's address gives it."""

from collections.abc import Mapping
from datetime import date
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from kakite.audiences.settings import Every


class Question(BaseModel):
    """`segment` is a value of the field `by`: None for all, and "" for records without one."""

    model_config = ConfigDict(frozen=True)

    audience: str | None = None
    versus: str | None = None
    by: str | None = None
    segment: str | None = None
    since: date | None = None
    until: date | None = None
    every: Every | None = None
    search: str = ""
    sort: str | None = None
    ascending: bool = False
    all: bool = False
    low: float | None = Field(None, gt=-1e30, lt=1e30)

    @classmethod
    def of(cls, query: Mapping[str, str]) -> Self:
        """A link may be damaged or old. What cannot be read of it is left at its default."""
        try:
            return cls.model_validate(query)
        except ValidationError as error:
            wrong = {found["loc"][0] for found in error.errors()}
            return cls.model_validate({key: query[key] for key in query if key not in wrong})

    @property
    def days(self) -> tuple[int, int] | None:
        """The first and the last day as ordinals, or None for all records, dated or not."""
        if not (self.since or self.until):
            return None
        return (self.since or date.min).toordinal(), (self.until or date.max).toordinal()
