"""Entries become rows: the few numbers that the estimate needs of each record."""

import zlib
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any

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
from kakite.records.fields import is_blank, lookup_each
from kakite.records.flat import columns_among, nest
from kakite.records.labels import youngest_first
from kakite.records.names import fold
from kakite.records.numbers import NumberReader
from kakite.records.record import KEY, Record, Rejected
from kakite.records.schema import AnnotationReader, Annotations
from kakite.records.times import Moment, TimeReader
from kakite.records.unread import Unread, UnreadCounts

Segment = tuple[str | None, ...]

# So many parsed annotations stay in the processor's cache until they have been read and let go.
_PARSED_AT_ONCE = 64


@dataclass
class ParsedRows:
    """`rows` still lack their segment. The lists up to `ids` are aligned with them.

    `left_out` has each entry that the filter kept out, with its id: it still replaces a row.
    `records` keep their annotations only if a setting names a field of them.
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
        self.annotations = AnnotationReader(youngest_first)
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
        paths = (path for each in self.check.asked.values() for path in each)
        self._names_an_estimate = any(fold(path).startswith(KEY) for path in paths)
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
        """A field at a time, since a loop over records would cost more than parsing them."""
        batch, settings = self._parse(entries), self.settings
        if batch.records:
            self.check.inspect(batch.records)
            if settings.where:
                self._keep_passing(batch)
        if not (records := batch.records):
            return batch
        rows = batch.rows
        columns = [_names(batch, path) for path in settings.by]
        batch.segments = list(zip(*columns, strict=True)) or [()] * len(rows)
        batch.ids = _names(batch, settings.id_field)
        batch.writers = _names(batch, settings.writer_field, identifier_at)
        rows["writer"] = list(map(_bucket, batch.writers)) if settings.writer_field else -1
        rows["profile"] = profile(self._texts(records))
        rows["day"] = self._days(batch, self.every) if self.every else UNDATED
        for at, path in enumerate(settings.mean_field):
            values = zip(batch.entries, lookup_each(records, path), strict=True)
            rows["value"][:, at] = [self._number(entry, path, value) for entry, value in values]
        timestamps = [entry.time for entry in batch.entries]
        rows["declared"], unread_labels = self._labels.read(records, timestamps)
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
        self.annotations.classes = {name: tuple(each) for name, each in saved["classes"]}
        (self.annotations.model,) = saved["model"]
        self.check.records, unseen = saved["checked"]
        self.check.unseen = set(unseen)
        self.filter.tested, self.filter.passed = saved["filtered"]

    def _parse(self, given: Sequence[Entry]) -> ParsedRows:
        """The sound entries, with their records and the annotations' part of their rows."""
        entries, batch = [entry for entry in given if entry.value is not None], ParsedRows()
        slices = (
            entries[at : at + _PARSED_AT_ONCE] for at in range(0, len(entries), _PARSED_AT_ONCE)
        )
        if parts := [part for each in slices for part in self._parse_some(each, batch)]:
            batch.rows = np.zeros(len(batch.entries), self.layout.row)
            for name, columns in zip(Annotations._fields, zip(*parts, strict=True), strict=True):
                batch.rows[name] = np.concatenate(columns)
        return batch

    def _parse_some(self, entries: Sequence[Entry], batch: ParsedRows) -> list[Annotations]:
        records: list[Any] = [
            parse(value) if isinstance(value := entry.value, bytes) else copy(value)
            for entry in entries
        ]
        rejected = {at: each for at, each in enumerate(records) if isinstance(each, Rejected)}
        for at in rejected:
            records[at] = {}
        notes = [each[KEY] if KEY in each else _nested(each) for each in records]
        for path in self._naming:
            for at, value in enumerate(lookup_each(records, path)):
                if isinstance(value, Rejected):
                    notes[at], rejected[at] = None, value
        annotations, unread = self.annotations.read(notes)
        batch.problems += (
            f"{entries[at].place}: {rejected.get(at, x).message}" for at, x in unread.items()
        )
        sound = [at not in unread for at in range(len(entries))]
        batch.entries += compress(entries, sound)
        batch.records += compress(records, sound)
        if not self._names_an_estimate:
            for record in records:
                record[KEY] = None
        return annotations

    def _keep_passing(self, batch: ParsedRows) -> None:
        passing = list(
            map(self.filter.passes, batch.entries, batch.records, map(_raw, batch.entries))
        )
        named = zip(batch.entries, _names(batch, self.settings.id_field), strict=True)
        batch.left_out = [each for each, passes in zip(named, passing, strict=True) if not passes]
        batch.rows = batch.rows[passing]
        batch.entries = list(compress(batch.entries, passing))
        batch.records = list(compress(batch.records, passing))

    def _texts(self, records: Sequence[Record]) -> list[str]:
        columns = [
            [text if isinstance(text, str) else "" for text in lookup_each(records, path)]
            for path in self.settings.text_field
        ]
        return list(map("".join, zip(*columns, strict=True)))

    def _days(self, batch: ParsedRows, every: Every) -> list[int]:
        if path := self.settings.time_field:
            days = [
                self._times.iso_day(value) or self._day(entry, path, value, every)
                for entry, value in zip(
                    batch.entries, lookup_each(batch.records, path), strict=True
                )
            ]
        else:
            sent = (self._times.of_timestamp(entry.time) for entry in batch.entries)
            days = [x.start.toordinal() if isinstance(x, Moment) else UNDATED for x in sent]
        starts = {day: start_of(day, every) for day in set(days)}
        return [starts[day] for day in days]

    def _day(self, entry: Entry, path: str, value: object, every: Every) -> int:
        if is_blank(value):
            return UNDATED
        moment = self._times.read(value)
        if isinstance(moment, Moment) and moment.ambiguity:
            self.check.unread.add(path, moment.ambiguity, entry.place)
        day = day_of(moment, every) if isinstance(moment, Moment) else moment
        if isinstance(day, Unread):
            self.unread.add(path, day, entry.place)
            return UNDATED
        return day

    def _number(self, entry: Entry, path: str, value: object) -> float:
        number = None if is_blank(value) else self._numbers.read(value)
        if isinstance(number, Unread):
            self.unread.add(path, number, entry.place)
        return number if isinstance(number, float) else np.nan


def _nested(record: Record) -> object:
    """The annotation of a record that has it as flat columns, which it then also keeps."""
    if columns := columns_among(record):
        record[KEY] = nest(record, columns)
    return record.get(KEY)


def _names(
    batch: ParsedRows,
    path: str | None,
    read: Callable[[Record, str, bytes | None], str | None] = category_at,
) -> list[str | None]:
    if not path:
        return [None] * len(batch.records)
    values = lookup_each(batch.records, path)
    known = {text: read({path: text}, path, None) for text in {x for x in values if type(x) is str}}
    return [
        known[value] if type(value) is str else read(record, path, _raw(entry))
        for value, record, entry in zip(values, batch.records, batch.entries, strict=True)
    ]


def _raw(entry: Entry) -> bytes | None:
    return entry.value if isinstance(entry.value, bytes) else None


def _bucket(writer: str | None) -> int:
    return -1 if writer is None else zlib.crc32(writer.encode()) % WRITERS
