"""The days, weeks, months, quarters and years that times fall in."""

from datetime import date
from functools import lru_cache

import numpy as np

from kakite.arrays import Ints
from kakite.audiences.layout import UNDATED
from kakite.audiences.settings import Every
from kakite.records.times import Moment
from kakite.records.unread import Unread

_TOO_COARSE = {
    "month": Unread("has a month but no day; only --every month, quarter or year places it"),
    "year": Unread("has a year but no month; only --every year places it"),
}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def day_of(moment: Moment, every: Every) -> int | Unread:
    """The ordinal of a day in the moment's period, unless it spans several periods."""
    fits = _MONTHS.get(moment.unit, 0) <= _MONTHS.get(every, 0)
    return moment.start.toordinal() if fits else _TOO_COARSE[moment.unit]


@lru_cache(maxsize=65536)
def start_of(day: int, every: Every | None) -> int:
    """The first day of the period. Weeks start on Monday."""
    if every is None or day == UNDATED:
        return UNDATED
    when = date.fromordinal(day)
    if months := _MONTHS.get(every):
        return date(when.year, when.month - (when.month - 1) % months, 1).toordinal()
    return day - when.weekday() if every == "week" else day


def name_of(start: int, every: Every | None) -> str | None:
    if start == UNDATED:
        return None
    when = date.fromordinal(start)
    if every == "quarter":
        return f"{when.year:04}-Q{(when.month + 2) // 3}"
    return when.isoformat()[: 4 if every == "year" else 7 if every == "month" else 10]


def starts_of(days: Ints, every: Every) -> Ints:
    """`start_of` for each day."""
    distinct, places = np.unique(days, return_inverse=True)
    return np.array([start_of(day, every) for day in distinct.tolist()])[places]
