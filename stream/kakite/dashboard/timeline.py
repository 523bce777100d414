"""Which periods to draw, and where."""

from collections.abc import Callable
from datetime import date
from typing import get_args

from kakite.audiences.estimate.result import Group
from kakite.audiences.periods import start_of
from kakite.audiences.settings import Every

SHOWN_PERIODS = 400
READABLE_PERIODS = 40
# A longer stretch with no records is drawn this long, so that a stray date takes little room.
LONGEST_GAP = 3
_MOST = 0.8  # of the records

_LONGEST_DAYS = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}


class Timeline:
    """Of the last `SHOWN_PERIODS` groups of a report, by the status of the audience `spec`."""

    def __init__(self, every: Every, groups: list[Group], spec: str) -> None:
        self.every: Every = every
        self.groups = [each for each in groups if each["period"]]
        self.undated = sum(each["records"] for each in groups if not each["period"])
        self.cut = len(self.groups) == SHOWN_PERIODS
        self._statuses = [each["audiences"][spec]["status"] for each in self.groups]

    @property
    def hidden(self) -> int:
        return self._statuses.count("withheld")

    @property
    def mostly_hidden(self) -> bool:
        return bool(self.groups) and not self.is_mostly("ok", "few")

    @property
    def solid_until(self) -> int | None:
        """The last day of the last period that has enough records, or else any figures."""
        if not (found := self._with("ok") or self._with("few")):
            return None
        beyond = _first_day(self.groups[found[-1]]) + _LONGEST_DAYS[self.every]
        return start_of(min(beyond, date.max.toordinal()), self.every) - 1

    def is_mostly(self, *statuses: str) -> bool:
        """Whether most records are in periods with these statuses."""
        inside = sum(self.groups[at]["records"] for at in self._with(*statuses))
        return inside >= _MOST * sum(each["records"] for each in self.groups)

    def placed(self) -> list[tuple[int, Group]]:
        """From the first period that has figures to the last, each with its place on the axis."""
        shown = self._with("ok", "few")
        placed, place, before = [], 0, None
        for group in self.groups[shown[0] : shown[-1] + 1] if shown else ():
            day = _first_day(group)
            place += min(round((day - (before or day)) / _LONGEST_DAYS[self.every]), LONGEST_GAP)
            placed.append((place, group))
            before = day
        return placed

    def _with(self, *statuses: str) -> list[int]:
        return [at for at, status in enumerate(self._statuses) if status in statuses]


def fitting(timeline_by: Callable[[Every], Timeline]) -> Timeline:
    """The shortest periods that are few enough to read, and large enough to say something."""
    longest, *shorter = reversed(get_args(Every))
    best = timeline_by(longest)
    for every in shorter:
        finer = timeline_by(every)
        if finer.mostly_hidden or not 0 < len(finer.groups) <= READABLE_PERIODS:
            break
        # Small periods are still better than a single point.
        if (points := len(best.placed())) <= 1:
            best = finer
        elif not finer.is_mostly("ok"):
            break
        elif len(finer.placed()) > points:
            best = finer
    return best


def _first_day(group: Group) -> int:
    year, _, rest = (group["period"] or "").partition("-")
    month, _, day = rest.partition("-")
    number = 3 * int(month[1]) - 2 if month.startswith("Q") else int(month or 1)
    return date(int(year), number, int(day or 1)).toordinal()
