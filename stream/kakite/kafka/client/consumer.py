"""kafka-python's consumer, with a poll that is bounded by what its records unpack to.

The library bounds only the compressed size of a fetch. It also raises at a transaction's marker
that compaction has emptied, so that a compacted topic that is written in transactions, as the
state topic is, sooner or later cannot be read at all.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from kafka import ConsumerGroupMetadata, KafkaConsumer, TopicPartition
from kafka.consumer.fetcher import Fetcher
from kafka.errors import CorruptRecordError
from kafka.record.default_records import DefaultRecordBatch
from kafka.structs import MemberState

from kakite.kafka.client.batches import ConsumedRecord, records_of

Polled = dict[TopicPartition, list[ConsumedRecord]]

MAX_POLL_BYTES = 4 << 20
# A record takes far more to parse, score and publish than it took on the wire.
WEIGHT_OF_A_BYTE = 4
WEIGHT_OF_A_RECORD = 700
WEIGHT_OF_A_HEADER = 100
BACKLOG = 1_000
"""So many records are worth a transaction of their own."""
TOP_UP_MS = 20


def weight(record: ConsumedRecord) -> int:
    """What a record counts for against the bytes of a poll."""
    headers = WEIGHT_OF_A_HEADER * len(record.headers)
    return WEIGHT_OF_A_BYTE * record.size + WEIGHT_OF_A_RECORD + headers


class Consumer(KafkaConsumer):  # type: ignore[misc]
    def __init__(self, **config: object) -> None:
        super().__init__(**config)
        self._fetcher.__class__ = _Fetcher

    @property
    def has_backlog(self) -> bool:
        """Whether, as of the last fetches, many records are still to be polled."""
        with self._subscription._lock:
            states = [
                each for each in self._subscription.assignment.values() if each.is_fetchable()
            ]
            lag: int = sum(max((each.highwater or 0) - each.position.offset, 0) for each in states)
        return lag >= BACKLOG

    def poll(
        self, timeout_ms: int, max_bytes: int = MAX_POLL_BYTES, max_records: int | None = None
    ) -> Polled:
        """Records up to the first that reaches `max_bytes` of `weight`. The rest wait, packed."""
        self._fetcher.bytes_left = max_bytes
        polled: Polled = super().poll(timeout_ms, max_records)
        # Each paused partition would hold on to an unpacked batch. It can be fetched again.
        self._fetcher._paused_partition_records.clear()
        return polled

    def poll_up_to_date(self, timeout_ms: int, max_bytes: int) -> Polled:
        """The same for a caller that pauses between polls. After an error, it must seek.

        The library fetches ahead, and then gives only what it had before the pause. Each record
        would wait out two pauses, unless those that came since are asked for too.
        """
        fetched_ahead = bool(self._fetcher._completed_fetches)
        polled = self.poll(timeout_ms, max_bytes)
        bytes_left = self._fetcher.bytes_left
        records_left = self.config["max_poll_records"] - sum(map(len, polled.values()))
        if polled and fetched_ahead and min(bytes_left, records_left) > 0 and not self.has_backlog:
            for partition, records in self.poll(TOP_UP_MS, bytes_left, records_left).items():
                polled.setdefault(partition, []).extend(records)
        return polled

    def membership(self) -> ConsumerGroupMetadata | None:
        """None outside the group and while it rebalances, when a commit would not be fenced."""
        group = self.group_metadata()
        return group if group.state == MemberState.STABLE and group.generation_id >= 0 else None


class _PartitionRecords(Fetcher.PartitionRecords):  # type: ignore[misc]
    """What one fetch brought of one partition."""

    bytes_left: int

    def take(self, most: int) -> list[ConsumedRecord]:
        taken = []
        for record in self.record_iterator:
            taken.append(record)
            self.next_fetch_offset = record.offset + 1
            self.bytes_left -= weight(record)
            if self.bytes_left <= 0 or len(taken) == most:
                break
        return taken

    def _unpack_records(
        self, source: TopicPartition, batches: Iterable[DefaultRecordBatch], *_: object
    ) -> Iterator[ConsumedRecord]:
        for batch in batches:
            if batch.magic < 2:
                yield from records_of(batch, source)
                continue
            if not batch.validate_crc():
                raise CorruptRecordError(
                    f"the batch at offset {batch.base_offset} of {source.topic}/{source.partition} "
                    "does not match its checksum"
                )
            self.leader_epoch = batch.leader_epoch
            self.bytes_read += batch.size_in_bytes  # the library takes turns among those it read
            if self._holds_committed_records(batch):
                yield from records_of(batch, source)
            self.next_fetch_offset = batch.next_offset
        self.drain()

    def _holds_committed_records(self, batch: DefaultRecordBatch) -> bool:
        self._consume_aborted_transactions_up_to(batch.last_offset)
        if not batch.is_control_batch:
            return not self._is_batch_aborted(batch)
        if batch.records_count and next(batch).abort:
            self.aborted_producer_ids.discard(batch.producer_id)
        return False


class _Fetcher(Fetcher):  # type: ignore[misc]
    PartitionRecords = _PartitionRecords
    bytes_left: int

    def _append(self, drained: Any, part: _PartitionRecords, most: int, update: bool) -> int:
        part.bytes_left = self.bytes_left
        taken: int = super()._append(drained, part, most, update)
        self.bytes_left = part.bytes_left
        # The library stops once it believes that it has all the records that it asked for.
        return taken if self.bytes_left > 0 else most
