"""What the page shows: one thread adds records, and others take views."""

import logging
from collections.abc import Sequence
from threading import Lock
from typing import Any

import numpy as np

from kakite.audiences.estimate.report import Report, unchecked_shift
from kakite.audiences.layout import UNDATED
from kakite.audiences.periods import name_of
from kakite.audiences.read.entry import Entry
from kakite.audiences.settings import Every, TallySettings
from kakite.audiences.tally.tally import Counted, Tally
from kakite.dashboard.marks import Marks
from kakite.files import lines
from kakite.settings import flag

log = logging.getLogger(__name__)

SHOWN_SEGMENTS = 200
SHOWN_PERIODS = 400
LOGGED_PROBLEMS = 20

View = dict[str, Any]


class Board:
    def __init__(self, settings: TallySettings) -> None:
        self.settings = settings
        self.entries = 0  # read so far, so a view stays true for as long as this stands still
        self._problems = 0
        self._last_problem: str | None = None
        self._tally = Tally(settings, "day", endless=True)
        self._marks = Marks()
        self._lock = Lock()

    def add(self, entries: Sequence[Entry]) -> None:
        with self._lock:
            batch = self._tally.add(entries)
            if batch.entries:
                attributes = list(self._tally.reader.layout.classes)
                self._marks.add(batch, attributes, self._tally.horizon)
            for problem in batch.problems:
                if self._problems < LOGGED_PROBLEMS:
                    log.warning("bad record", extra={"problem": problem})
                self._problems += 1
                self._last_problem = problem
            reader = self._tally.reader
            for problem in reader.unread.news():
                log.warning("bad record", extra={"problem": problem})
                self._last_problem = problem
            for line in reader.check.unread.news():
                log.warning(line)
            self.entries += len(entries)

    def view(self, by: str | None, segment: str | None, every: Every | None) -> View:
        """`segment` is a value of the field `by`: None for all, and "" for records without one."""
        settings = self.settings
        # Reading waits meanwhile, so that it cannot slow the page down.
        with self._lock:
            view: View = {
                "entries": self.entries,
                "source": settings.topic or ", ".join(map(lines.name_of, settings.files)),
                "fields": settings.by,
                "mean_field": next(iter(settings.mean_field), None),
                "min_size": settings.min_size,
                "problems": self._problems + self._tally.reader.unread.counts.total(),
                "last_problem": self._last_problem,
                "horizon": name_of(self._tally.horizon, "day"),
            }
            if counted := self._tally.counted():
                by = by if by in settings.by else next(iter(settings.by), None)
                view |= self._figures(counted, by, segment, every or _fitting(counted))
                check = self._tally.reader.check
                view["unseen"] = [
                    (path, flag(setting), check.suggestion(setting, path))
                    for setting, path in check.missing(check.asked)
                ]
            return view

    def _figures(self, counted: Counted, by: str | None, segment: str | None, every: Every) -> View:
        everyone = Report(counted, self.settings, ())
        parts = Report(counted, self.settings, (by,)) if by else None
        whole, segments = everyone.whole(), parts.segments() if parts else []
        name = (segment or None,)
        if parts and segment is not None and name in parts.names:
            chosen = segments[parts.names.index(name)]
            periods = parts.periods(every, name, SHOWN_PERIODS)
        else:
            chosen, periods = whole, everyone.periods(every, last=SHOWN_PERIODS)
        segments.sort(key=lambda group: (group is not chosen, -group["records"]))
        return {
            "by": by,
            "every": every,
            "whole": whole,
            "chosen": chosen,
            "shifted": unchecked_shift(chosen),
            "segments": segments[:SHOWN_SEGMENTS],
            "segment_count": len(segments),
            "periods": [group for group in periods if group["period"]],
            "marks": self._marks.by_period(every),
        }


def _fitting(counted: Counted) -> Every:
    """Periods of which there are neither too few to draw nor too many to read."""
    days = counted.day[counted.day != UNDATED]
    span = np.ptp(days) if len(days) else 0
    return "day" if span <= 45 else "week" if span <= 270 else "month"
