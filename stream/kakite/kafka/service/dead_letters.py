"""A dead letter: a bad record with its cause or, where it may not be copied, a pointer to it."""

from collections.abc import Sequence
from dataclasses import dataclass

import orjson
from kafka import TopicPartition

from kakite.kafka.client.batches import ConsumedRecord, Headers
from kakite.kafka.client.packing import Message, size_of
from kakite.kafka.headers import SOURCE, forwarded_headers, source_headers
from kakite.records.record import Rejected

CONNECT = "__connect.errors."
OMITTED = "kakite.omitted"
KEPT_FIELDS = "kakite.keep.fields"
OWN_HEADERS = (SOURCE, CONNECT, OMITTED, KEPT_FIELDS)

# Connect's name for a stage, and the part of kakite that does its work.
CONSUME = "KAFKA_CONSUME", "kakite.kafka"
HEADERS = "HEADER_CONVERTER", "kakite.kafka"
DECODE = "VALUE_CONVERTER", "kakite.records"
TRANSFORM = "TRANSFORMATION", "kakite.pipeline"
PRODUCE = "KAFKA_PRODUCE", "kakite.kafka"
# By cause. Each format has causes of its own, and all of those are failures to decode.
STAGES = {
    **dict.fromkeys(("bad_batch", "batch_too_large", "record_too_large"), CONSUME),
    **dict.fromkeys(("source_gone", "superseded", "pointer_not_followed"), CONSUME),
    "too_many_headers": HEADERS,
    **dict.fromkeys(("not_text", "text_too_long"), TRANSFORM),
    **dict.fromkeys(("no_key", "output_too_large"), PRODUCE),
}


@dataclass(frozen=True)
class Origin:
    """Where a dead letter's record is, and which of its fields may be published: by default all."""

    source: TopicPartition
    offset: int
    timestamp: int
    kept_fields: tuple[str, ...]
    omitted: bool  # whether the dead letter only points at it


def dead_letter(
    record: ConsumedRecord, why: Rejected, kept_fields: Sequence[str], max_bytes: int, now: int
) -> Message:
    stage, part = STAGES.get(why.cause, DECODE)
    cause = {
        "topic": record.topic,
        "partition": record.partition,
        "offset": record.offset,
        "connector.name": "kakite",
        "task.id": record.partition,  # workers have no numbers, and a partition is their task
        "stage": stage,
        "class.name": part,
        "exception.class.name": why.cause,
        "exception.message": why.message,
    }
    explanation: Headers = [(CONNECT + name, str(value).encode()) for name, value in cause.items()]
    if not (kept_fields or isinstance(record.value, Rejected)):
        headers = forwarded_headers(record, replacing=OWN_HEADERS)
        whole = now, record.key, record.value, headers + explanation
        if size_of(whole) <= max_bytes:
            return whole
    pointer = [*source_headers(record), *explanation, (OMITTED, b"key, value and headers")]
    if kept_fields:
        pointer.append((KEPT_FIELDS, orjson.dumps(kept_fields)))
    # The value is empty, not null, so that no reader can take it for a deletion.
    return now, None, b"", pointer


def is_pointer(letter: ConsumedRecord) -> bool:
    return any(name == OMITTED for name, _ in letter.headers)


def origin_of(letter: ConsumedRecord) -> Origin | None:
    """None for whatever else the topic holds."""
    headers = {name: value or b"" for name, value in letter.headers}
    try:
        partition, offset, timestamp = (
            int(headers[SOURCE + name]) for name in ("partition", "offset", "timestamp")
        )
        source = TopicPartition(headers[SOURCE + "topic"].decode(), partition)
        kept_fields = tuple(map(str, orjson.loads(headers.get(KEPT_FIELDS, b"[]"))))
    except (KeyError, ValueError, TypeError):
        return None
    return Origin(source, offset, timestamp, kept_fields, is_pointer(letter))
