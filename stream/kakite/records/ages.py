"""Ages as people write them, and ages from dates of birth."""

import re
from datetime import UTC, date
from functools import lru_cache

from kakite.records.numerals import in_digits, plain
from kakite.records.settings import TimeFormat
from kakite.records.times import LATEST_YEAR, Moment, TimeReader

# Next to none of those who tick "under 20" are under 10.
YOUNGEST = 10
OLDEST = 120
_EARLIEST_BIRTH = 1900

_YEARS = r"(?:[歳才]|years?(?:old)?|y/?o)"
_AGE = re.compile(
    r"(?:age[_d]?|満)?([0-9]{1,3})(?:\.0+)?"
    rf"(?:{_YEARS}|[歳才]?[代台](?:前半|半ば|後半)?|'?s)?"
    rf"(?:(?:[-~ー]|to|から|以上[-~]?)([0-9]{{1,3}})(?:{_YEARS}|代)?(?:まで|以下|(未満))?)?"
    r"(以上[-~]?|\+|_plus|[-~]|(?:or|and)(?:older|over|above))?"
)
_UP_TO = re.compile(
    rf"(?:~|(under|<))([0-9]{{1,3}})(?:{_YEARS}|代)?"
    rf"|([0-9]{{1,3}}){_YEARS}?代?(?:以下|まで|(?:or|and)(?:younger|under)|(未満))"
)
_BORN = re.compile(r" ?(?:生まれ|生れ|生)$")


def years_of(word: str) -> tuple[int, int] | None:
    """The youngest and the oldest age that a plain label allows."""
    word = in_digits(word).replace(" ", "")
    if age := _AGE.fullmatch(word):
        return int(age[1]), OLDEST if age[4] else int(age[2] or age[1]) - bool(age[3])
    if limit := _UP_TO.fullmatch(word):
        return YOUNGEST, int(limit[2] or limit[3]) - bool(limit[1] or limit[4])
    return None


@lru_cache(maxsize=65536)
def birth_of(label: str, time_format: TimeFormat | None = None) -> date | None:
    """The day of birth, or the middle of the year or month that is given."""
    text = _BORN.sub("", plain(label))
    born = TimeReader(UTC, time_format, _EARLIEST_BIRTH).read(text)
    if isinstance(born, Moment) and _EARLIEST_BIRTH <= born.start.year <= LATEST_YEAR:
        return _middle(born)
    return None


def age_at(born: date, moment: Moment) -> int:
    """From a year of birth alone this is the likelier of the two possible ages."""
    day = _middle(moment)
    return max(day.year - born.year - ((day.month, day.day) < (born.month, born.day)), 0)


def _middle(moment: Moment) -> date:
    day = moment.start.date()
    if moment.unit == "day":
        return day
    return day.replace(day=15) if moment.unit == "month" else day.replace(month=7)
