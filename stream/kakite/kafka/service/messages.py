"""What an input record is published as: an enriched record, a tombstone or a dead letter."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from kakite.kafka.client.batches import ConsumedRecord
from kakite.kafka.client.packing import Message, size_of
from kakite.kafka.headers import forwarded_headers
from kakite.kafka.service.dead_letters import dead_letter, is_pointer
from kakite.kafka.service.destinations import Destinations
from kakite.kafka.service.replay import Replayed
from kakite.kafka.service.settings import RunSettings
from kakite.kafka.values import as_it_came, values_of
from kakite.mix.tracker import Tracker
from kakite.pipeline.enrichment import Enriched, Enrichment
from kakite.records.record import Rejected, Value

# More than our own headers and a batch's framing can add, so most records need no exact sizing.
FRAMING_BYTES = 1_000
NO_KEY = Rejected("no_key", "the output topic is compacted, and takes no record without a key")
NOT_REPLAYED = Rejected(
    "pointer_not_followed",
    "the record is a dead letter that points at its source; "
    "read its topic again with --replay, under a new --group-id",
)


@dataclass
class Routed:
    """The messages for the records of one input partition, in their order.

    `output` is by the partition that each first came from, which in a replay may be another.
    """

    output: defaultdict[int, list[Message]] = field(default_factory=lambda: defaultdict(list))
    dead_letters: list[Message] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    tombstones: int = 0


def enrich(
    enrichment: Enrichment, batches: Sequence[tuple[Tracker, Sequence[ConsumedRecord]]], format: str
) -> Enriched:
    records = [record for _, each in batches for record in each]
    sent = [each.original if isinstance(each, Replayed) else each for each in records]
    timestamps, keys = [each.timestamp for each in sent], [each.key for each in sent]
    prepared = enrichment.prepare(values_of(records, format), timestamps, keys)
    bodies = prepared.bodies
    for at, record in enumerate(records):
        if record.value == b"" and is_pointer(record):
            bodies[at] = NOT_REPLAYED
        elif (
            isinstance(record, Replayed)
            and record.kept_fields
            and not isinstance(bodies[at], Rejected | None)
        ):
            # It publishes no more of a record than the deployment that rejected it would have.
            bodies[at] = enrichment.codec.keep_only(bodies[at], record.kept_fields)
    return enrichment.finish(prepared, [(tracker, len(each)) for tracker, each in batches])


def route(
    records: Sequence[ConsumedRecord],
    results: Iterable[Value],
    to: Destinations,
    settings: RunSettings,
    now: int,
) -> Routed:
    routed = Routed()
    retained = to.output.retained_timestamps(now)
    max_bytes, needs_key = to.output.max_bytes, to.output.compacted
    kept_fields = settings.keep_field
    for record, result in zip(records, results, strict=True):
        kept = kept_fields
        if isinstance(record, Replayed):
            kept = record.kept_fields or kept_fields
            record = record.original
        if needs_key and record.key is None and not isinstance(result, Rejected):
            result = NO_KEY
        if not isinstance(result, Rejected):
            timestamp = record.timestamp if record.timestamp in retained else now
            headers = forwarded_headers(record)
            if record.headers and result is not None:
                result, headers = as_it_came(result, headers, settings.format)
            message = timestamp, record.key, result, headers
            if _surely_fits(record, result, max_bytes) or size_of(message) <= max_bytes:
                routed.output[record.partition].append(message)
                routed.tombstones += result is None
                continue
            result = Rejected(
                "output_too_large",
                f"the enriched record takes {size_of(message)} bytes, and the output topic's "
                f"{to.output.size_limit} is {max_bytes}",
            )
        routed.dead_letters.append(
            dead_letter(record, result, kept, to.dead_letters.max_bytes, now)
        )
        routed.causes.append(result.cause)
    return routed


def _surely_fits(record: ConsumedRecord, value: bytes | None, max_bytes: int) -> bool:
    # A byte of a header's name that is not UTF-8 has become three.
    return 3 * record.size + len(value or b"") + FRAMING_BYTES <= max_bytes
