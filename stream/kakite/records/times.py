"""Times as people and programs write them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

from kakite.records.dates import NO_TIME, Unit, read_date
from kakite.records.numerals import LONGEST_VALUE, in_digits, plain
from kakite.records.settings import TimeFormat, TimeSettings
from kakite.records.unread import Unread

DATE_OR_UNIX = Unread(
    "has ten digits that could be a date and hour or Unix time, and was read as a date; "
    "say which with --time-format ymd or --time-format unix"
)

# What spreadsheets in Japan write. The general way reads it too, at several times the cost.
_USUAL = re.compile(r"(\d{4})/(\d\d?)/(\d\d?)(?: ([01]?\d|2[0-3]):(\d\d)(?::([0-5]\d))?)?")
_HALF = r"午前|午後|[ap]\.?m\.?"
_CLOCK = re.compile(
    rf"(?:(?P<before>{_HALF}) ?)?(?<!\d)(?P<hour>\d\d?)"
    r"(?: ?時 ?(?P<half_past>半)?|:(?=\d)|(?= ?[ap]\.?m\b))"
    r"(?:(?P<minute>\d\d?)(?:[:分] ?(?:(?P<second>\d\d?)(?:[.,]\d+)?秒?)?)?)?(?:頃|ごろ)?"
    rf" ?(?P<after>{_HALF})?"
    r" ?(?P<zone>z|utc|gmt|\(?(?:jst|日本(?:標準)?時間?|asia/tokyo)\)?)?"
    r" ?(?:(?P<sign>[-+])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?!\d)"
    r"(?: ?(?:\([^()]+\)|\[[^][]+\]|[a-z]{3,4}\b))?)?"
)
_BEFORE_CLOCK = re.compile(r"(?:(?<=\d)t|\bat|[-_,]) ?$")
_DIGITS = re.compile(r"\d+(?:\.\d+)?")
# 20260401093000, from the month down to the millisecond.
_COMPACT = re.compile(
    r"((?:19|20)\d\d)(\d\d)(?:(\d\d)(?:[-_ t]?(\d\d)(?:(\d\d)(?:(\d\d)(?:\.?\d{3})?)?)?)?)?(z)?"
    r"(?:\.0+)?"
)
_JAPAN = timezone(timedelta(hours=9))
_LATEST_HOUR = 29  # timetables count on past midnight
_EXCEL_EPOCH = datetime(1899, 12, 30)
_DAY_S = 86_400
_UNIX_DIGITS = range(9, 20)
# Outside these years a bare number is more likely an id, or a date with a slip in it.
_EARLIEST_YEAR, LATEST_YEAR = 1980, 2099


class Moment(NamedTuple):
    """When only a month or a year was given, `start` is its first instant.

    `ambiguity` is set when the value has another reading.
    """

    start: datetime
    unit: Unit = "day"
    ambiguity: Unread | None = None


@dataclass(frozen=True)
class TimeReader:
    """`zone` is that of the results, and of a time that names none."""

    zone: tzinfo
    format: TimeFormat | None = None
    earliest_year: int = _EARLIEST_YEAR

    @classmethod
    def of(cls, settings: TimeSettings) -> Self:
        return cls(ZoneInfo(settings.timezone), settings.time_format)

    def read(self, value: object) -> Moment | Unread:
        try:
            found = self._read(str(value))
            if isinstance(found, Unread):
                return found
            start, unit, ambiguity = found
            start = start.astimezone(self.zone) if start.tzinfo else start.replace(tzinfo=self.zone)
        except (ValueError, OverflowError, OSError):
            return NO_TIME
        return Moment(start, unit, ambiguity)

    def iso_day(self, value: object) -> int | None:
        """The ordinal of the day that `read` would find, more quickly, if it is in ISO 8601."""
        try:
            if not (isinstance(value, str) and "-" in value):
                return None
            start = datetime.fromisoformat(value)
            return (start.astimezone(self.zone) if start.tzinfo else start).toordinal()
        except (ValueError, OverflowError, OSError):
            return None

    def of_timestamp(self, milliseconds: int | None) -> Moment | Unread:
        """Kafka gives -1 for a record without one."""
        if milliseconds and milliseconds > 0:
            with suppress(ValueError, OverflowError, OSError):
                return Moment(datetime.fromtimestamp(milliseconds / 1000, self.zone))
        return NO_TIME

    def _read(self, text: str) -> Moment | Unread:
        if "-" in text:
            try:
                return Moment(datetime.fromisoformat(text))
            except ValueError:
                pass
        if usual := _USUAL.fullmatch(text):
            return Moment(datetime(*map(int, usual.groups("0"))))  # type: ignore[arg-type]
        if len(text) > LONGEST_VALUE:
            return NO_TIME
        text = in_digits(plain(text))
        if self.format != "unix" and (compact := _COMPACT.fullmatch(text)):
            with suppress(ValueError):
                return self._compact(compact)
        if _DIGITS.fullmatch(text):
            return self._number(text)
        return self._written(text.replace("正午", "12時"))

    def _compact(self, digits: re.Match[str]) -> Moment:
        year, month, day, *clock = digits.groups()[:6]
        hour, minute, second = (int(part or 0) for part in clock)
        start = datetime(int(year), int(month), int(day or 1), hour, minute, second)
        if not self.format and digits[0].partition(".")[0].isdigit() and clock[0] and not clock[1]:
            # As Unix time these are in the 2030s, which is likelier only than a date before 2000.
            if start.year < 2000:
                raise ValueError
            return Moment(start, ambiguity=DATE_OR_UNIX)
        return Moment(start.replace(tzinfo=UTC if digits[7] else None), "day" if day else "month")

    def _number(self, text: str) -> Moment | Unread:
        """Excel's days, or Unix time in seconds, milliseconds, microseconds or nanoseconds."""
        whole, number = len(text.partition(".")[0]), float(text)
        if whole == len("2026"):
            # 2026.1 is also what a spreadsheet makes of 2026.10.
            return NO_TIME if text.endswith(".1") else self._written(text.removesuffix(".0"))
        if whole == len("260401"):
            return self._written(f"{text[:2]}/{text[2:4]}/{text[4:]}")
        if whole == len("46113"):
            start = _EXCEL_EPOCH + timedelta(seconds=round(number * _DAY_S))
        elif whole in _UNIX_DIGITS:
            per_second = 1000 ** ((whole - 8) // 3)
            start = datetime.fromtimestamp(number / per_second, UTC)
        else:
            return NO_TIME
        return Moment(start) if self.earliest_year <= start.year <= LATEST_YEAR else NO_TIME

    def _written(self, text: str) -> Moment | Unread:
        if clock := _CLOCK.search(text):
            text = _BEFORE_CLOCK.sub("", text[: clock.start()]) + text[clock.end() :]
        found = read_date(text, self.format)
        if isinstance(found, Unread):
            return found
        midnight = datetime.combine(found.start, time(), _zone(clock) if clock else None)
        if not clock:
            return Moment(midnight, found.unit)
        return Moment(midnight + _since_midnight(clock)) if found.unit == "day" else NO_TIME


def _since_midnight(clock: re.Match[str]) -> timedelta:
    hour, second = int(clock["hour"]), int(clock["second"] or 0)
    minute = 30 if clock["half_past"] else int(clock["minute"] or 0)
    if hour > _LATEST_HOUR or minute > 59 or second > 60:
        raise ValueError
    if (half := clock["before"] or clock["after"]) and hour <= 12:
        hour = hour % 12 + 12 * half.startswith(("午後", "p"))
    return timedelta(0, (hour * 60 + minute) * 60 + min(second, 59))


def _zone(clock: re.Match[str]) -> tzinfo | None:
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        return timezone(offset if clock["sign"] == "+" else -offset)
    return (UTC if clock["zone"] in ("z", "utc", "gmt") else _JAPAN) if clock["zone"] else None
