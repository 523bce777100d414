"""Each input partition's prior, saved in the state topic with the offset that it belongs to.

A record's key is `kakite/GROUP/TOPIC/PARTITION`. Its value is the format, offset and tracker.
Under that key and `/writers`, the checkpoint of its memory of writers takes the tracker's place.
"""

import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from kafka import KafkaAdminClient, OffsetSpec, TopicPartition

from kakite.errors import KakiteError
from kakite.kafka.client.read import read_between
from kakite.kafka.client.topics import count_partitions, list_offsets
from kakite.kafka.service.settings import RunSettings
from kakite.records.record import Rejected

FORMAT = 1
HEADER = struct.Struct(">Bq")
KEY_PREFIX = b"kakite/"
WRITERS = "/writers"
FIRST_SPAN = 2_000  # offsets
SPAN_GROWTH = 4


@dataclass(frozen=True)
class State:
    offset: int  # of the next input record
    saved: bytes

    def encode(self) -> bytes:
        return HEADER.pack(FORMAT, self.offset) + self.saved

    @classmethod
    def decode(cls, value: bytes) -> Self:
        if len(value) < HEADER.size or value[0] != FORMAT:
            raise ValueError(f"a record is not in format {FORMAT}: damaged, or from a later kakite")
        return cls(HEADER.unpack_from(value)[1], value[HEADER.size :])


def state_partition(settings: RunSettings) -> TopicPartition:
    return TopicPartition(settings.state, 0)


def state_key(settings: RunSettings, source: TopicPartition, kind: str = "") -> bytes:
    return KEY_PREFIX + f"{settings.group}/{source.topic}/{source.partition}{kind}".encode()


def load_states(
    admin: KafkaAdminClient,
    settings: RunSettings,
    sources: Iterable[TopicPartition],
    kind: str = "",
) -> dict[TopicPartition, State]:
    """The latest states. Fetch the committed offsets first: they wait for the last owner."""
    wanted = {state_key(settings, source, kind): source for source in sources}
    if not wanted or not count_partitions(admin, settings.state, needs=["READ"]):
        return {}
    partition = state_partition(settings)
    first = list_offsets(admin, [partition], OffsetSpec.EARLIEST)[partition]
    # Another worker's open transaction can hide our latest state from the read_committed end.
    end = list_offsets(admin, [partition], OffsetSpec.LATEST, "read_uncommitted")[partition]
    latest: dict[TopicPartition, bytes | None] = {}
    # From the end backwards, since some clusters leave a gigabyte of old states uncompacted.
    span = FIRST_SPAN
    while end > first and len(latest) < len(wanted):
        start = max(first, end - span)
        latest = _latest_between(settings, start, end, wanted) | latest
        end, span = start, span * SPAN_GROWTH
    try:
        return {source: State.decode(value) for source, value in latest.items() if value}
    except ValueError as error:
        raise _unusable(settings, str(error)) from None


def _latest_between(
    settings: RunSettings, start: int, end: int, wanted: Mapping[bytes, TopicPartition]
) -> dict[TopicPartition, bytes | None]:
    partition = state_partition(settings)
    latest = {}
    for polled in read_between(settings, {partition: start}, {partition: end}):
        for record in polled.get(partition, ()):
            if not (record.key or b"").startswith(KEY_PREFIX):
                raise _unusable(settings, "it holds another application's records")
            if isinstance(record.value, Rejected):
                raise _unusable(settings, record.value.message)
            if record.key and record.key in wanted:
                latest[wanted[record.key]] = record.value
    return latest


def _unusable(settings: RunSettings, reason: str) -> KakiteError:
    return KakiteError(
        f"cannot use state topic {settings.state}: {reason}. Name another --state-topic: "
        "no record is lost or doubled, and the priors are learnt again"
    )
