"""Sums become figures: for the whole, for its segments, and for each segment's periods."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from kakite.audiences.estimate.axes import Axes
from kakite.audiences.estimate.describe import Description
from kakite.audiences.estimate.figures import Means, Shares
from kakite.audiences.estimate.level import Level
from kakite.audiences.estimate.privacy import Privacy
from kakite.audiences.estimate.result import Group
from kakite.audiences.estimate.sample import Sample
from kakite.audiences.estimate.selection import Selection
from kakite.audiences.layout import MOST_CELLS, Layout
from kakite.audiences.periods import name_of, starts_of
from kakite.audiences.read.rows import Segment
from kakite.audiences.settings import Every, TallySettings
from kakite.audiences.specs import read_audiences
from kakite.audiences.tally.sums import ALL, merge
from kakite.audiences.tally.tally import Counted
from kakite.errors import KakiteError

ENOUGH_LABELS = 100
FOLDED = "(small groups)"


class Report:
    """`by` picks some of the fields that the tally was grouped by. `audiences` are any specs.

    A segment too small to have any figures may be named in one person's own words. All such are
    folded into one, the last of `names`.
    """

    def __init__(
        self,
        counted: Counted,
        settings: TallySettings,
        by: Sequence[str],
        audiences: Iterable[str] | None = None,
    ) -> None:
        self.counted = counted
        self.settings = settings
        self.by = by
        specs = settings.audience if audiences is None else audiences
        self._audiences = selections(specs, counted.layout)
        self._privacy = Privacy(settings.min_size)
        self._all = merge(counted.sums, 0 * counted.segment, 1)
        self._axes = Axes.fit(counted.layout, counted.pooled, self._all[0, ALL])

        places = [settings.by.index(path) for path in by]
        picked = [tuple(segment[at] for at in places) for segment in counted.segments]
        names = sorted({picked[at] for at in set(counted.segment)}, key=_order)
        numbers = {name: number for number, name in enumerate(names)}
        segment = np.array([numbers.get(name, -1) for name in picked])[counted.segment]
        self._sums = merge(counted.sums, segment, len(names))
        sample = Sample(self._axes, self._sums[:, ALL])
        self._small = ~self._privacy.allows(sample, sample.known[:, :-1].max(axis=1)) & bool(by)
        self._folded = len(names)  # its number among the segments
        self._segment = np.where(self._small[segment], self._folded, segment)
        self._names = {at: name for at, name in enumerate(names) if not self._small[at]}
        if self._small.any():
            self._names[self._folded] = (_unused(FOLDED, self._names.values()),) * len(by)
        self.names: list[Segment] = list(self._names.values())

    def whole(self) -> Group:
        return self._describe(self._whole, [0])[0]

    def segments(self) -> list[Group]:
        groups = self._describe(self._segments, list(self._names))
        return [self._named(at, group) for at, group in zip(self._names, groups, strict=True)]

    def periods(self, every: Every, only: Segment | None = None, last: int = 0) -> list[Group]:
        """Each segment's periods in order; or `only` one's, and of those the `last` few."""
        numbers = [at for at, name in self._names.items() if only in (None, name)]
        rows = np.isin(self._segment, numbers)
        starts = starts_of(self.counted.day[rows], every)
        size = starts.max() + 1
        keys, members = np.unique(self._segment[rows] * size + starts, return_inverse=True)
        segment, start = np.divmod(keys, size)
        sums = merge(self.counted.sums, members, len(keys), among=rows)
        wanted = range(len(keys))[-last:]
        groups = self._describe(self._segments.split(sums, segment, segment), wanted)
        return [
            self._named(segment[at], {"period": name_of(start[at], every), **group})
            for at, group in zip(wanted, groups, strict=True)
        ]

    @cached_property
    def _whole(self) -> Level:
        groups = Sample(self._axes, self.counted.sums[:, ALL])
        return Level.whole(self._all, groups, self.counted.filtered)

    @cached_property
    def _segments(self) -> Level:
        if not self.by:
            return self._whole
        # Small segments still inform their siblings. Their sum, which repeats them, must not.
        folded = merge(self._sums[self._small], np.zeros(self._small.sum(), int), 1)
        sums = np.concatenate([self._sums, folded])
        family = (np.arange(len(sums)) == self._folded) * 1
        return self._whole.split(sums, 0 * family, family)

    def _named(self, segment: int, group: Group) -> Group:
        named: Group = {"by": dict(zip(self.by, self._names[segment], strict=True)), **group}
        if segment == self._folded:
            named["folded"] = int(self._small.sum())
        return named

    def _describe(self, level: Level, wanted: Sequence[int]) -> list[Group]:
        means = {path: Means(level, at) for at, path in enumerate(self.settings.mean_field)}
        return Description(
            Shares(level),
            means,
            self.counted.extent,
            self._privacy,
            self._audiences,
            np.array(wanted),
        ).groups()


def selections(specs: Iterable[str], layout: Layout) -> dict[str, Selection]:
    """The audiences, by their specs."""
    audiences = read_audiences(specs, layout.classes)
    for audience in audiences:
        if len(audience.classes) > 1 and not layout.cells:
            raise KakiteError(
                f"--audience {audience.spec!r}: name classes of one attribute, since the model's "
                f"classes make more than {MOST_CELLS} combinations"
            )
    return {each.spec: Selection.of(each, layout.classes) for each in audiences}


def unchecked_shift(group: Group) -> float:
    """The part of a group in a shifted domain, if it is large and too few labels correct it."""
    labels = min(found["declared"] for found in group["attributes"].values())
    part: float = group["domain"]["shifted"] / group["records"]
    return part if part > 0.2 and labels < ENOUGH_LABELS else 0


def _unused(name: str, segments: Iterable[Segment]) -> str:
    """`name`, in as many more brackets as set it apart from every real one."""
    taken = {value for segment in segments for value in segment}
    while name in taken:
        name = f"({name})"
    return name


def _order(segment: Segment) -> list[tuple[bool, int, str]]:
    """Whole numbers by size, then words, then the records that have no value."""
    return [
        (name is None, len(name) if name and name.isdigit() else 1000, name or "")
        for name in segment
    ]
