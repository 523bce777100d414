"""Enriched records from files, standard input, a topic or memory, in batches."""

import logging
from collections.abc import Iterator
from itertools import islice, repeat

from kakite.audiences.read.entry import Entry
from kakite.audiences.settings import SourceSettings, TallySettings
from kakite.bookmark import Bookmark
from kakite.files.follow import follow_files
from kakite.files.json_lines import value_batches
from kakite.files.lines import name_of
from kakite.files.read import FileRow, sources
from kakite.records.record import Record
from kakite.records.registry.settings import REGISTRY_FORMATS

log = logging.getLogger(__name__)

_BATCH = 1000

_POLICY_UNKNOWN = (
    "without the DescribeConfigs permission kakite cannot tell whether the topic is compacted, "
    "so records that share a key all count until a tombstone removes them"
)


def read_entries(
    settings: TallySettings,
    follow: Bookmark | None = None,
    records: Iterator[FileRow[Record]] | None = None,
) -> Iterator[list[Entry]]:
    """With a bookmark to `follow` from, a topic or the last file is read on as it grows.

    An empty batch then says that all there is has just been read, and `SourceReplacedError` that
    what was read no longer stands. `records` are read in place of files.
    """
    if records:
        entries = _from_memory(records)
    elif settings.topic:
        entries = _from_topic(settings, settings.topic, follow)
    else:
        entries = _from_files(settings, list(sources(settings)), follow)
    if not (settings.envelope or settings.format in REGISTRY_FORMATS):
        return entries
    from kakite.audiences.read.unwrapping import unwrapped

    return unwrapped(entries, settings, patient=bool(follow))


def _from_memory(records: Iterator[FileRow[Record]]) -> Iterator[list[Entry]]:
    while batch := list(islice(records, _BATCH)):
        yield [Entry(row.source, row.line, row.value, row.source) for row in batch]


def _from_files(
    settings: SourceSettings, files: list[str], follow: Bookmark | None
) -> Iterator[list[Entry]]:
    if follow:
        for batch in follow_files(files, settings, follow):
            name = name_of(batch[0].source) if batch else ""
            yield [Entry(name, row.line, row.value, name) for row in batch]
        return
    for file in files:
        names = repeat(name_of(file))
        for lines, values in value_batches(file, settings):
            yield list(map(Entry, names, lines, values, names))


def _from_topic(
    settings: SourceSettings, topic: str, follow: Bookmark | None
) -> Iterator[list[Entry]]:
    from kakite.kafka.client.read import is_compacted, read_topic
    from kakite.kafka.headers import SOURCE
    from kakite.kafka.values import values_of

    compacted = is_compacted(settings, topic)
    unwarned = compacted is None and settings.envelope != "debezium"
    for records in read_topic(settings, topic, follow):
        if unwarned and any(record.key is not None for record in records):
            log.warning(_POLICY_UNKNOWN, extra={"topic": topic})
            unwarned = False
        entries = []
        for record, value in zip(records, values_of(records, settings.format), strict=True):
            headers, origin = dict(record.headers), f"{topic}[{record.partition}]"
            source = headers.get(SOURCE + "topic"), headers.get(SOURCE + "partition")
            stream = str(source) if all(source) else origin
            stamp = headers.get(SOURCE + "timestamp") or b""
            sent = int(stamp[:20]) if stamp.isdigit() else record.timestamp
            entries.append(Entry(origin, record.offset, value, stream, record.key, sent, compacted))
        yield entries
