"""Running sums for each segment and period."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kakite.arrays import Floats, Ints
from kakite.audiences.layout import UNDATED, Layout, Saved, StructuredArray
from kakite.audiences.read.entry import Entry
from kakite.audiences.read.rows import ParsedRows, RowReader, Segment
from kakite.audiences.settings import Every, TallySettings
from kakite.audiences.tally.ledger import Ledger
from kakite.audiences.tally.sums import ALL, PooledMoments, Sums, merge
from kakite.errors import KakiteError

MAX_GROUPS = 100_000
# A tally that must never stop lumps further segments together, under this name.
MAX_LIVE_SEGMENTS = 2_000
OTHERS = "(others)"

_DAYS = 2**22  # more than any day's ordinal, so that a segment and a day make one number


@dataclass(frozen=True)
class Counted:
    """A tally at one moment. `sums` is (groups, planes); `segment` and `day` are (groups,)."""

    layout: Layout
    pooled: PooledMoments
    sums: StructuredArray
    segment: Ints
    day: Ints
    segments: list[Segment]
    extent: Floats  # (2, mean fields) the least and the greatest number
    filtered: bool  # whether these are only some of the stream's records

    def between(self, first: int, last: int) -> "Counted | None":
        """Only the periods that start from the day `first` to `last`, or None if none does."""
        inside = (self.day != UNDATED) & (first <= self.day) & (self.day <= last)
        if not inside.any():
            return None
        return replace(
            self,
            sums=self.sums[inside],
            segment=self.segment[inside],
            day=self.day[inside],
            filtered=self.filtered or not inside.all(),
        )


class Tally:
    """Past `MAX_GROUPS` it refuses or, if `endless`, forgets the dates of its oldest records."""

    def __init__(self, settings: TallySettings, every: Every | None, endless: bool = False) -> None:
        self.settings = settings
        self.endless = endless
        self.reader = RowReader(settings, every)
        self.horizon = UNDATED  # days up to this one have been forgotten
        self._ledger = Ledger(bool(settings.id_field), len(settings.mean_field))
        self._sums: Sums | None = None
        self._segments: dict[Segment, int] = {}
        self._groups: dict[int, int] = {}
        self._extent = np.full((2, len(settings.mean_field)), np.nan)  # of rows not in the ledger

    def add(self, entries: Sequence[Entry]) -> ParsedRows:
        batch = self.reader.read(entries)
        if len(rows := batch.rows):
            numbers = {each: self._number(each) for each in dict.fromkeys(batch.segments)}
            rows["segment"] = [numbers[segment] for segment in batch.segments]
            self._count(rows, 1)
        noted, undone = self._ledger.enter(entries, batch)
        if undone:
            self._count(np.frombuffer(undone, self.reader.layout.row), -1)
        if len(rows):
            self._extent = _extent(np.r_[self._extent, np.delete(rows["value"], noted, axis=0)])
        return batch

    def counted(self) -> Counted | None:
        """A copy of the groups that hold records, or None when none does."""
        if self._sums is None:
            return None
        live = np.flatnonzero(self._sums.groups["records"][:, ALL] > 0)
        if not len(live):
            return None
        segment, day = np.divmod(np.fromiter(self._groups, np.int64)[live], _DAYS)
        sums, extent = self._sums, _extent(np.r_[self._extent, self._ledger.extent()])
        segments = list(self._segments)
        return Counted(
            sums.layout,
            sums.pooled(),
            sums.groups[live],
            segment,
            day,
            segments,
            extent,
            bool(self.settings.where),
        )

    def saved(self) -> Saved:
        saved: Saved = {
            "reader": self.reader.saved(),
            "horizon": self.horizon,
            "ledger": self._ledger.saved(),
            "segments": list(self._segments),
            "groups": list(self._groups),
            "extent": self._extent,
        }
        if sums := self._sums:
            saved |= {"sums": sums.groups[: len(self._groups)], "products": sums.products}
        return saved

    def restore(self, saved: Saved) -> None:
        self.reader.restore(saved["reader"])
        self._ledger.restore(saved["ledger"])
        self.horizon, self._extent = saved["horizon"], saved["extent"]
        self._segments = {tuple(each): at for at, each in enumerate(saved["segments"])}
        self._groups = {key: at for at, key in enumerate(saved["groups"])}
        if "sums" in saved:
            self._sums = Sums(self.reader.layout)
            self._sums.groups, self._sums.products = saved["sums"], saved["products"]

    def _number(self, segment: Segment) -> int:
        known = self._segments
        if self.endless and len(known) >= MAX_LIVE_SEGMENTS and segment not in known:
            segment = (OTHERS,) * len(segment)
        return known.setdefault(segment, len(known))

    def _count(self, rows: StructuredArray, weight: Floats | int) -> None:
        self._sums = self._sums or Sums(self.reader.layout)
        keys, places = np.unique(self._keys(rows["segment"], rows["day"]), return_inverse=True)
        groups = np.array(
            [self._groups.setdefault(key, len(self._groups)) for key in keys.tolist()]
        )
        self._sums.add(rows, groups[places], weight)
        if len(self._groups) > MAX_GROUPS:
            if not self.endless:
                raise KakiteError(
                    f"there are more than {MAX_GROUPS:,} groups; "
                    "group by a field with fewer values, or by longer periods"
                )
            self._forget_oldest(self._sums)

    def _keys(self, segment: Ints, day: Ints) -> Ints:
        return segment.astype(np.int64) * _DAYS + np.where(day > self.horizon, day, UNDATED)

    def _forget_oldest(self, sums: Sums) -> None:
        segment, day = np.divmod(np.fromiter(self._groups, np.int64), _DAYS)
        self.horizon = int(np.quantile(day[day != UNDATED], 0.25, method="lower"))
        keys, parents = np.unique(self._keys(segment, day), return_inverse=True)
        sums.groups = merge(sums.groups[: len(parents)], parents, len(keys))
        self._groups = {key: at for at, key in enumerate(keys.tolist())}


def _extent(values: Floats) -> Floats:
    return np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
