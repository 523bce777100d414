"""The answer of `voices`, as it is written in JSON."""

from typing import Literal, NotRequired, TypedDict

from kakite.audiences.estimate.result import Figure

Status = Literal["ok", "withheld", "no_terms"]


class ListedTerm(TypedDict):
    """`writers` used the term, on either side. It is `clear` if chance hardly explains it."""

    term: str
    kind: Literal["subject", "style"]
    writers: int
    rate: Figure
    versus_rate: Figure
    ratio: Figure
    clear: bool
    examples: NotRequired[list[str]]


class TermList(TypedDict):
    """An audience against `versus` or the rest, or its `period` against the `previous` one.

    No audience is everyone. `declared` counts the texts whose labels settle their side.
    """

    by: dict[str, str | None]
    period: str | None
    previous: str | None
    audience: str | None
    versus: str | None
    status: Status
    texts: int
    writers: int
    declared: int
    terms: list[ListedTerm]
