"""Entries become rows: the few numbers that the estimate needs of each record."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kakite.audiences.layout import UNDATED, WRITERS, Layout, Saved, StructuredArray
from kakite.audiences.periods import day_of, start_of
from kakite.audiences.read.entry import Entry
from kakite.audiences.read.filters import WHERE, Filter
from kakite.audiences.read.wording import profile
from kakite.audiences.settings import Every, TallySettings
from kakite.audiences.specs import Audience, read_audiences
from kakite.records.categories import category_at, identifier_at
from kakite.records.codecs.parsing import parse
from kakite.records.declared import LabelReader
from kakite.records.field_check import LABEL, TEXT, FieldCheck
from kakite.records.fields import ambiguity, is_blank, lookup
from kakite.records.flat import columns_among, nest
from kakite.records.numbers import NumberReader
from kakite.records.record import Record, Rejected
from kakite.records.schema import KEY, Annotation, AnnotationReader
from kakite.records.times import Moment, TimeReader
from kakite.records.unread import Unread, UnreadCounts

Segment = tuple[str | None, ...]


class ParsedEntry(NamedTuple):
    entry: Entry
    raw: bytes | None
    record: Record
    annotation: Annotation


@dataclass
class ParsedRows:
    """`rows` still lack their segment. The lists up to `ids` are aligned with them.

    `left_out` has each entry that the filter kept out, with its id: it still replaces a row.
    """

    rows: StructuredArray = field(default_factory=lambda: np.zeros(0))
    entries: list[Entry] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    writers: list[str | None] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    ids: list[str | None] = field(default_factory=list)
    left_out: list[tuple[Entry, str | None]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class RowReader:
    """A time or number that cannot be read is counted in `unread`, and its record has none."""

    def __init__(self, settings: TallySettings, every: Every | None) -> None:
        self.settings = settings
        self.every = every
        self.annotations = AnnotationReader()
        self.unread = UnreadCounts()
        self.filter = Filter(settings, self.unread)
        single = ("time_field", "id_field", "writer_field")
        self.check = FieldCheck(
            {TEXT: settings.text_field, LABEL: [*settings.label_paths.values()]}
            | {"by": settings.by, "mean_field": settings.mean_field, WHERE: self.filter.paths}
            | {name: [path] for name in single if (path := getattr(settings, name))}
        )
        self._naming = [*settings.by, *filter(None, (settings.id_field, settings.writer_field))]
        self._naming += self.filter.paths
        self._times, self._numbers = TimeReader.of(settings), NumberReader(settings.mean_map)

    @cached_property
    def layout(self) -> Layout:
        """Known once a record has been read."""
        counts_writers = self.settings.writer_field is not None
        return Layout(self.annotations.classes, counts_writers, len(self.settings.mean_field))

    @cached_property
    def audiences(self) -> list[Audience]:
        return read_audiences(self.settings.audience, self.layout.classes)

    @cached_property
    def _labels(self) -> LabelReader:
        return LabelReader(self.settings, self.layout.classes)

    def read(self, entries: Sequence[Entry]) -> ParsedRows:
        batch, settings = ParsedRows(), self.settings
        if not (parsed := self._parse(entries, batch.problems)):
            return batch
        self.check.inspect([each.record for each in parsed])
        if settings.where and not (parsed := self._passing(parsed, batch)):
            return batch
        batch.entries = [each.entry for each in parsed]
        columns = [_names(parsed, path) for path in settings.by]
        batch.segments = list(zip(*columns, strict=True)) or [()] * len(parsed)
        batch.ids = _names(parsed, settings.id_field)

        rows = batch.rows = np.zeros(len(parsed), self.layout.row)
        annotations = zip(*(each.annotation for each in parsed), strict=True)
        for name, column in zip(Annotation._fields, annotations, strict=True):
            rows[name] = column
        rows["profile"] = profile([self._text(each.record) for each in parsed])
        batch.writers = _names(parsed, settings.writer_field, identifier_at)
        rows["writer"] = [_bucket(writer) for writer in batch.writers]
        rows["day"] = [self._day(each, self.every) for each in parsed] if self.every else UNDATED
        for at, path in enumerate(settings.mean_field):
            rows["value"][:, at] = [self._number(each, path) for each in parsed]
        batch.records, timestamps = [x.record for x in parsed], [x.time for x in batch.entries]
        rows["declared"], unread_labels = self._labels.read(batch.records, timestamps)
        self.check.unread.counts.update(unread_labels)
        return batch

    def saved(self) -> Saved:
        return {
            "classes": list(self.annotations.classes.items()),
            "model": [self.annotations.model],
            "checked": [self.check.records, sorted(self.check.unseen)],
            "filtered": [self.filter.tested, self.filter.passed],
        }

    def restore(self, saved: Saved) -> None:
        self.annotations.expect({name: tuple(each) for name, each in saved["classes"]})
        (self.annotations.model,) = saved["model"]
        self.check.records, unseen = saved["checked"]
        self.check.unseen = set(unseen)
        self.filter.tested, self.filter.passed = saved["filtered"]

    def _parse(self, entries: Sequence[Entry], problems: list[str]) -> list[ParsedEntry]:
        parsed = []
        for entry in entries:
            if (value := entry.value) is None:
                continue
            raw, record = (value, parse(value)) if isinstance(value, bytes) else (None, value)
            found = record if isinstance(record, Rejected) else self._annotation(record)
            if isinstance(found, Rejected):
                problems.append(f"{entry.place}: {found.message}")
            elif isinstance(record, dict):
                parsed.append(ParsedEntry(entry, raw, record, found))
        return parsed

    def _passing(self, parsed: list[ParsedEntry], batch: ParsedRows) -> list[ParsedEntry]:
        passing = []
        for each, name in zip(parsed, _names(parsed, self.settings.id_field), strict=True):
            if self.filter.passes(each.entry, each.record, each.raw):
                passing.append(each)
            else:
                batch.left_out.append((each.entry, name))
        return passing

    def _annotation(self, record: Record) -> Annotation | Rejected:
        if KEY not in record and (columns := columns_among(record)):
            record[KEY] = nest(record, columns)
        return ambiguity(record, self._naming) or self.annotations.read(record)

    def _text(self, record: Record) -> str:
        texts = [lookup(record, path) for path in self.settings.text_field]
        return "".join([text for text in texts if isinstance(text, str)])

    def _day(self, parsed: ParsedEntry, every: Every) -> int:
        if not (path := self.settings.time_field):
            sent = self._times.of_timestamp(parsed.entry.time)
            return start_of(sent.start.toordinal(), every) if isinstance(sent, Moment) else UNDATED
        if is_blank(value := lookup(parsed.record, path)):
            return UNDATED
        moment = self._times.read(value)
        if isinstance(moment, Moment) and moment.ambiguity:
            self.check.unread.add(path, moment.ambiguity, parsed.entry.place)
        day = day_of(moment, every) if isinstance(moment, Moment) else moment
        if isinstance(day, Unread):
            self.unread.add(path, day, parsed.entry.place)
            return UNDATED
        return start_of(day, every)

    def _number(self, parsed: ParsedEntry, path: str) -> float:
        value = lookup(parsed.record, path)
        number = None if is_blank(value) else self._numbers.read(value)
        if isinstance(number, Unread):
            self.unread.add(path, number, parsed.entry.place)
        return number if isinstance(number, float) else np.nan


def _names(
    parsed: list[ParsedEntry],
    path: str | None,
    read: Callable[[Record, str, bytes | None], str | None] = category_at,
) -> list[str | None]:
    return [read(each.record, path, each.raw) for each in parsed] if path else [None] * len(parsed)


def _bucket(writer: str | None) -> int:
    return -1 if writer is None else zlib.crc32(writer.encode()) % WRITERS
