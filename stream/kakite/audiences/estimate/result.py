"""The result of `shares`, as JSON has it. docs/reference/shares.md explains each field."""

from typing import Literal, NotRequired, TypedDict

Status = Literal["ok", "few", "withheld"]
Mark = Literal["above", "below"] | None

THE_REST = "(the rest)"


class Figure(TypedDict):
    value: float
    low: float
    high: float


class MeanFigures(TypedDict, total=False):
    """`mean` is of the first mean field. With several, `means` has each one."""

    mean: Figure | None
    mean_mark: Mark
    means: dict[str, Figure | None]
    mean_marks: dict[str, Mark]


class Figures(MeanFigures):
    """A figure is None if it is withheld. The whole has no gap and no marks."""

    share: Figure | None
    gap: NotRequired[Figure | None]
    mark: NotRequired[Mark]


class Size(TypedDict):
    status: Status
    known: int
    declared: int


class AttributeFigures(Size):
    abstained: dict[str, int] | None
    classes: dict[str, Figures]
    mean_age: NotRequired[Figure | None]


class AudienceFigures(Size, Figures):
    pass


class Comparison(MeanFigures):
    """The first audience's figures less the second's."""

    first: str
    second: str
    share: Figure | None


class Group(TypedDict):
    by: NotRequired[dict[str, str | None]]
    folded: NotRequired[int]
    period: NotRequired[str | None]
    records: int
    domain: dict[str, int]
    attributes: dict[str, AttributeFigures]
    audiences: NotRequired[dict[str, AudienceFigures]]
    comparisons: NotRequired[list[Comparison]]


def mean_of(figures: MeanFigures, field: str) -> tuple[Figure | None, Mark]:
    """One mean field's figure and mark, whether it is the only field or one of several."""
    if "means" in figures:
        return figures["means"][field], figures.get("mean_marks", {}).get(field)
    return figures.get("mean"), figures.get("mean_mark")
