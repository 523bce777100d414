"""What an input record is published as: an enriched record, a tombstone or a dead letter."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from kafka.consumer.fetcher import ConsumerRecord
from kafka.record.default_records import DefaultRecordBatchBuilder

from kakite.kafka.topics import Destinations
from kakite.pipeline.pipeline import Enriched, Pipeline
from kakite.pipeline.records import Rejected
from kakite.priors.tracker import Tracker

Headers = list[tuple[str, bytes | None]]
Message = tuple[int, bytes | None, bytes | None, Headers]  # timestamp, key, value, headers
Result = bytes | Rejected | None  # a tombstone stays one

SOURCE = "kakite.source."
CONNECT = "__connect.errors."
OURS = (SOURCE, CONNECT, "kakite.omitted")
# More than our own headers and a batch's framing can add, so most records need no exact sizing.
FRAMING_BYTES = 1_000
HEADER_FRAMING_BYTES = 10
NO_KEY = Rejected("no_key", "the output topic is compacted, and takes no record without a key")


@dataclass
class Routed:
    """The messages for the records of one input partition, in their order."""

    output: list[Message] = field(default_factory=list)
    dead_letters: list[Message] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    tombstones: int = 0


def enrich(
    pipeline: Pipeline, batches: Sequence[tuple[Tracker, Sequence[ConsumerRecord]]], format: str
) -> tuple[list[list[Result]], Enriched]:
    """A result for each record of each batch, and the pipeline's own report."""
    values = [
        (tracker, [record.value for record in records if record.value is not None])
        for tracker, records in batches
    ]
    enriched = pipeline.enrich(values, plain_text=format == "text")
    results = [
        [None if record.value is None else next(outputs) for record in records]
        for (_, records), outputs in zip(batches, map(iter, enriched.outputs), strict=True)
    ]
    return results, enriched


def route(
    records: Sequence[ConsumerRecord],
    results: Iterable[Result],
    to: Destinations,
    now: int,
) -> Routed:
    routed = Routed()
    lasting = to.output.lasting_timestamps(now)
    max_bytes, needs_key = to.output.max_bytes, to.output.compacted
    for record, result in zip(records, results, strict=True):
        if needs_key and record.key is None:
            result = NO_KEY
        if not isinstance(result, Rejected):
            timestamp = record.timestamp if record.timestamp in lasting else now
            message = timestamp, record.key, result, _headers(record, replacing=SOURCE)
            if _surely_fits(record, result, max_bytes) or _size(message) <= max_bytes:
                routed.output.append(message)
                routed.tombstones += result is None
                continue
            result = Rejected(
                "output_too_large",
                f"the enriched record takes {_size(message)} bytes, and the output topic's "
                f"max.message.bytes is {max_bytes}",
            )
        routed.dead_letters.append(_dead_letter(record, result, to.dead_letters.max_bytes, now))
        routed.causes.append(result.cause)
    return routed


def _dead_letter(record: ConsumerRecord, why: Rejected, max_bytes: int, now: int) -> Message:
    cause = {
        "topic": record.topic,
        "partition": record.partition,
        "offset": record.offset,
        "connector.name": "kakite",
        "stage": "TRANSFORMATION",
        "exception.class.name": why.cause,
        "exception.message": why.message,
    }
    explanation: Headers = [(CONNECT + name, str(value).encode()) for name, value in cause.items()]
    whole = now, record.key, record.value, _headers(record, replacing=OURS) + explanation
    if _size(whole) <= max_bytes:
        return whole
    # The value is empty, not null, so that a replay cannot take it for a deletion.
    pointer = [*_source(record), *explanation, ("kakite.omitted", b"key, value and headers")]
    return now, None, b"", pointer


def _headers(record: ConsumerRecord, replacing: str | tuple[str, ...]) -> Headers:
    if not record.headers:
        return _source(record)
    return [pair for pair in record.headers if not pair[0].startswith(replacing)] + _source(record)


def _source(record: ConsumerRecord) -> Headers:
    return [
        ("kakite.source.topic", record.topic.encode()),
        ("kakite.source.partition", b"%d" % record.partition),
        ("kakite.source.offset", b"%d" % record.offset),
        ("kakite.source.timestamp", b"%d" % record.timestamp),
    ]


def _surely_fits(record: ConsumerRecord, value: bytes | None, max_bytes: int) -> bool:
    carried: int = record.serialized_key_size + record.serialized_header_size
    framing = FRAMING_BYTES + HEADER_FRAMING_BYTES * len(record.headers)
    return carried + len(value or b"") + framing <= max_bytes


def _size(message: Message) -> int:
    size: int = DefaultRecordBatchBuilder.estimate_size_in_bytes(*message[1:])
    return size
