"""One condition of `--where`: how it is written, and whether a record meets it."""

import math
import re
from datetime import datetime, time, timedelta
from typing import NamedTuple

from kakite.audiences.read.entry import Entry
from kakite.audiences.settings import TallySettings
from kakite.errors import KakiteError
from kakite.records.categories import category_at
from kakite.records.fields import is_blank, lookup
from kakite.records.names import fold
from kakite.records.numbers import NO_NUMBER, NumberReader
from kakite.records.numerals import plain
from kakite.records.record import Record
from kakite.records.times import Moment, TimeReader
from kakite.records.unread import Unread

RECORD_TIME = "@time"

TOO_COARSE = Unread("is a month or a year that lies only partly within the dates of --where")

_CONDITION = re.compile(
    r"(?s)\s*(.+?)\s*([!<>=！＜＞＝][=＝]|[=＝][<>＜＞]|<>|[<>=＜＞＝≠≤≥≦≧])\s*(.*?)\s*"
)
_SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "=<": "<=", "=>": ">="}
_SPELLINGS |= {"≤": "<=", "≦": "<=", "≥": ">=", "≧": ">="}
_COMMA = re.compile("[,，、]")
_BARE_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")
_QUARTER = re.compile(r"(\d{4})-?q([1-4])")


class Span(NamedTuple):
    """Numbers, or times in Unix seconds, from `start` up to but not including `stop`."""

    start: float
    stop: float


EVERYTHING = Span(-math.inf, math.inf)


class Option(NamedTuple):
    """One way to meet a condition: to have this name, or to lie within one of these spans."""

    typed: str
    name: str | None
    numbers: Span | None
    times: Span | None


class Condition:
    """`met` counts the records that met it. `unmatched` are its values that no record has had."""

    def __init__(self, text: str, settings: TallySettings) -> None:
        if not (parts := _CONDITION.fullmatch(text)):
            raise KakiteError(
                f"--where {text!r} is no condition; write one such as area=A,B or 'rating<=2', "
                "in quotes if it has < or >"
            )
        path, operator, operand = parts.groups()
        operator = _SPELLINGS.get(plain(operator), plain(operator))
        self.text, self.met = text.strip(), 0
        self.path = settings.time_field if plain(path) == RECORD_TIME else path
        if not (self.path or settings.topic):
            raise KakiteError(
                f"--where {RECORD_TIME} needs --time-field, since a file has no Kafka timestamps"
            )
        self._is_time, self._negated = self.path == settings.time_field, operator == "!="
        self._times, self._numbers = TimeReader.of(settings), NumberReader(settings.mean_map)
        if operator in ("=", "!="):
            # A name may have a comma of its own, and so may a range, as in 1,000..2,000.
            whole = self._range(operand) or Option(operand, fold(operand), None, None)
            typed = [operand] if whole.name is None else _COMMA.split(operand)
            options = [self._equal_to(each.strip()) for each in typed]
            self._options = options if len(typed) == 1 else [whole, *options]
            self.unmatched = dict.fromkeys(each.typed for each in options)
        else:
            self._options, self.unmatched = [self._compared(operator, operand)], {}

    def test(self, entry: Entry, record: Record, raw: bytes | None) -> bool | Unread:
        value = lookup(record, self.path) if self.path else entry.time
        if isinstance(value, list):
            items = [(item, category_at({"": item}, "")) for item in value] or [(None, None)]
        else:
            items = [(value, category_at(record, self.path, raw) if self.path else None)]
        met, unread = False, None
        for item, name in items:
            for option in self._options:
                if isinstance(found := self._fits(item, name, option), Unread):
                    unread = found
                elif found:
                    met = True
                    self._seen(option)
        return unread if unread and not met else met != self._negated

    def _seen(self, option: Option) -> None:
        for typed in (option.typed, *_COMMA.split(option.typed)) if self.unmatched else ():
            self.unmatched.pop(typed.strip(), None)

    def _fits(self, value: object, name: str | None, option: Option) -> bool | Unread:
        if option.name is not None and self.path and option.name == fold(name or ""):
            return True
        if is_blank(value) or not (option.numbers or option.times):
            return False
        unread = NO_NUMBER
        if option.numbers and not isinstance(number := self._numbers.read(value), Unread):
            return number is not None and option.numbers.start <= number < option.numbers.stop
        if option.times:
            moment = self._moment(value)
            if isinstance(moment, Moment):
                return _within(_span_of(moment, whole_day=False), option.times)
            unread = NO_NUMBER if option.numbers else moment
        # What is no number or time is simply not equal to one.
        return unread if option.name is None or self._is_time else False

    def _moment(self, value: object) -> Moment | Unread:
        if self.path:
            return self._times.read(value)
        return self._times.of_timestamp(value if isinstance(value, int) else None)

    def _range(self, typed: str) -> Option | None:
        """Both ends belong to it, and either may be left out."""
        first, dots, last = plain(typed).partition("..")
        if not (dots and (first + last).strip(". ")):
            return None
        ends = zip(self._spans(first.strip()), self._spans(last.strip()), strict=True)
        numbers, times = (low and high and Span(low.start, high.stop) for low, high in ends)
        return Option(typed, None, numbers, times) if numbers or times else None

    def _equal_to(self, typed: str) -> Option:
        if found := self._range(typed):
            return found
        numbers, times = self._spans(typed) if typed else (None, None)
        # 本館(1) has a number in it, but is a name.
        if numbers and not _BARE_NUMBER.fullmatch(plain(typed)):
            numbers = times = None
        if self._is_time and typed and not times:
            raise KakiteError(f"--where {self.text!r}: {typed!r} is no time; write 2026-04-01")
        return Option(typed, fold(typed), numbers, times)

    def _compared(self, operator: str, typed: str) -> Option:
        numbers, times = (
            span
            and {
                "<": Span(-math.inf, span.start),
                "<=": Span(-math.inf, span.stop),
                ">": Span(span.stop, math.inf),
                ">=": Span(span.start, math.inf),
            }[operator]
            for span in self._spans(typed)
        )
        if not (typed and (numbers or times)):
            kinds = "time" if self._is_time else "number, time or word of --mean-map"
            raise KakiteError(f"--where {self.text!r}: {typed!r} is no {kinds}")
        return Option(typed, None, numbers, times)

    def _spans(self, typed: str) -> tuple[Span | None, Span | None]:
        """What a bound covers as a number, and as a time. 2025 is both."""
        if not typed:
            return None if self._is_time else EVERYTHING, EVERYTHING
        number = None if self._is_time else self._numbers.read(typed)
        numbers = None
        if isinstance(number, float):
            numbers = Span(number, math.nextafter(number, math.inf))
        if quarter := _QUARTER.fullmatch(plain(typed)):
            start = datetime(
                int(quarter[1]) or 1, 3 * int(quarter[2]) - 2, 1, tzinfo=self._times.zone
            )
            return None, _months_from(start, 3)
        moment = self._times.read(typed)
        if isinstance(moment, Unread):
            return numbers, None
        return numbers, _span_of(moment, moment.start.time() == time() and ":" not in plain(typed))


def _span_of(moment: Moment, whole_day: bool) -> Span:
    if moment.unit != "day":
        return _months_from(moment.start, 1 if moment.unit == "month" else 12)
    start = moment.start.timestamp()
    if whole_day and moment.start.date() < datetime.max.date():
        return Span(start, (moment.start + timedelta(days=1)).timestamp())
    return Span(start, math.nextafter(start, math.inf))


def _months_from(start: datetime, months: int) -> Span:
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    if year > datetime.max.year:
        return Span(start.timestamp(), math.inf)
    return Span(start.timestamp(), start.replace(year=year, month=month + 1).timestamp())


def _within(inner: Span, outer: Span) -> bool | Unread:
    if outer.start <= inner.start and inner.stop <= outer.stop:
        return True
    return TOO_COARSE if inner.start < outer.stop and outer.start < inner.stop else False
