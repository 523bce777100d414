"""Reading a changelog: the keys and values of a great many small records, and nothing else.

On a slow stream each record is a batch of its own, with a marker after it. kafka-python's objects
for these would take most of a restore's time, so this module reads the fetched bytes itself.
"""

import struct
from typing import Any

from crc32c import crc32c
from kafka import KafkaConsumer, TopicPartition
from kafka.consumer.fetcher import Fetcher
from kafka.errors import CorruptRecordError
from kafka.record.default_records import DefaultRecordBatch as Batch
from kafka.record.util import decode_varint

from kakite.errors import KakiteError
from kakite.kafka.client.batches import sized, unpack
from kakite.records.record import Rejected

Change = tuple[bytes | None, bytes | None]  # a key, and a value or None

_HEADER = struct.Struct(">qiibIhi16xq6xi")
_BEFORE_LENGTH = 12
_FORMAT = 2
_ABORT = b"\0\0\0\0"


class ChangelogConsumer(KafkaConsumer):  # type: ignore[misc]
    """Passes over what was written in transactions to the partitions in `tailing`."""

    def __init__(self, **config: object) -> None:
        super().__init__(**config)
        self._fetcher.__class__ = _Fetcher
        self.tailing = self._fetcher.tailing = set[TopicPartition]()

    def poll(self, timeout_ms: int) -> dict[TopicPartition, list[Change]]:
        polled: dict[TopicPartition, list[Change]] = super().poll(timeout_ms)
        return polled


class _PartitionChanges(Fetcher.PartitionRecords):  # type: ignore[misc]
    tailing: bool

    def __init__(self, offset: int, source: TopicPartition, batches: Any, **options: Any) -> None:
        super().__init__(offset, source, batches, **options)
        self._fetched = bytes(batches._buffer)

    def take(self, _: int) -> list[Change]:
        """All of the fetch, whose last batch may be cut short."""
        data, changes, end = self._fetched, list[Change](), 0
        while (start := end) + _HEADER.size <= len(data):
            base, length, epoch, magic, crc, kind, last, producer, count = _HEADER.unpack_from(
                data, start
            )
            if (end := start + _BEFORE_LENGTH + length) > len(data):
                break
            self.leader_epoch, self.next_fetch_offset = epoch, base + last + 1
            if kind & Batch.TRANSACTIONAL_MASK:
                if self.tailing:
                    continue
                if self.aborted_transactions:
                    self._consume_aborted_transactions_up_to(base + last)
                if producer in self.aborted_producer_ids:
                    if kind & Batch.CONTROL_MASK and _is_abort(data, start + _HEADER.size, count):
                        self.aborted_producer_ids.remove(producer)
                    continue
            if kind & Batch.CONTROL_MASK:
                continue
            if magic != _FORMAT or crc != crc32c(data[start + Batch.ATTRIBUTES_OFFSET : end]):
                raise CorruptRecordError(f"a batch of {self.topic_partition.topic} is damaged")
            if kind & Batch.CODEC_MASK:
                _read(self._unpacked(data[start:end]), 0, count, changes)
            else:
                _read(data, start + _HEADER.size, count, changes)
        self.bytes_read = len(data)
        self.drain()
        return changes

    def _unpacked(self, batch: bytes) -> bytes:
        if isinstance(body := unpack(Batch(batch)), Rejected):
            raise KakiteError(f"cannot read topic {self.topic_partition.topic}: {body.message}")
        return body


class _Fetcher(Fetcher):  # type: ignore[misc]
    PartitionRecords = _PartitionChanges
    tailing: set[TopicPartition]

    def _append(self, drained: Any, part: _PartitionChanges, most: int, update: bool) -> int:
        part.tailing = part.topic_partition in self.tailing
        taken: int = super()._append(drained, part, most, update)
        return taken


def _is_abort(body: bytes, at: int, count: int) -> bool:
    """Compaction may have emptied the marker."""
    marker: list[Change] = []
    _read(body, at, count, marker)
    return any(key == _ABORT for key, _ in marker)


def _read(body: bytes, end: int, count: int, changes: list[Change]) -> None:
    for _ in range(count):
        size, at = decode_varint(body, end)
        end = at + size
        at += 1  # unused attributes; then the time and the offset, which are passed over
        while body[at] & 0x80:
            at += 1
        at += 1
        while body[at] & 0x80:
            at += 1
        key, at = sized(body, at + 1)
        changes.append((key, sized(body, at)[0]))
