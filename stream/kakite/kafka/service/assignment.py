"""The work on the partitions of one generation of the group. This module owns the commit."""

import logging
import time
from collections import Counter, defaultdict
from itertools import chain

from kafka import ConsumerGroupMetadata, OffsetAndMetadata, OffsetSpec, TopicPartition

from kakite.kafka.client.consumer import Polled, weight
from kakite.kafka.client.identity import check_unchanged
from kakite.kafka.client.packing import Message
from kakite.kafka.client.read import before
from kakite.kafka.client.topics import list_offsets
from kakite.kafka.service.connection import Connection
from kakite.kafka.service.destinations import describe_destinations
from kakite.kafka.service.job import Job
from kakite.kafka.service.messages import Routed, enrich, route
from kakite.kafka.service.offset_metadata import UNCHECKED, OffsetMetadata, fields_checksum
from kakite.kafka.service.partitions import PartitionProgress, fetch_committed, label, resume
from kakite.kafka.service.startup_check import StartupCheck
from kakite.kafka.service.state import State, state_key, state_partition
from kakite.kafka.service.writers.memories import Memories
from kakite.pipeline.enrichment import Enriched

log = logging.getLogger(__name__)


class Assignment:
    """Begins from what Kafka holds as committed, and is thrown away whenever that is in doubt."""

    def __init__(self, job: Job, connection: Connection, group: ConsumerGroupMetadata) -> None:
        self.group = group
        self._job, self._settings, self._bounds = job, job.settings, job.bounds
        self._admin, self._consumer = connection.admin, connection.consumer
        self._transactions = connection.transactions
        self._memories: Memories | None = None
        check_unchanged(self._admin, job.topic_ids)
        self._to = describe_destinations(self._admin, job.settings)
        self._owned = resume(
            *(self._admin, self._consumer, job.settings, job.enrichment.pipeline),
            *(self._consumer.assignment(), job.bounds, job.topic_ids),
        )
        self._check = StartupCheck(job.settings, job.enrichment, self._admin)
        self._rewind()
        self._save_starts()
        if connection.memories and self._to.writers:
            self._memories = connection.memories
            self._memories.take_up(self._owned, self._to.writers)
            if self._memories.restoring:
                self._consumer.pause(*self._owned)
        offsets = {label(partition): progress.offset for partition, progress in self._owned.items()}
        log.info("assigned", extra={"generation": group.generation_id, "offsets": offsets})

    def process(self, polled: Polled) -> bool:
        """Deal with one poll's records, and say whether anything was committed or restored."""
        if self._memories and self._memories.restoring:
            return self._restore(self._memories)
        untidy = self._memories.tidy() if self._memories else set()
        if self._check.passed:
            return self._publish_batch(self._take(polled), untidy)
        held_back = self._has_read()
        records = self._take(polled)
        self._check.inspect_poll(records)
        if self._check.failed or (self._has_read() and self._read_to_end()):
            self._check.conclude()
        if self._check.passed and held_back:
            self._rewind()
            return False
        return self._check.passed and self._publish_batch(records, untidy)

    def measure_lag(self) -> int:
        """The lag, as the brokers tell it. A worker with no partitions asks too, to hear them."""
        check_unchanged(self._admin, self._job.topic_ids)
        asked = self._owned or [min(self._bounds.ends)]
        ends = list_offsets(self._admin, asked, OffsetSpec.LATEST)
        lags = {
            partition: max(0, self._bounds.clip(partition, ends[partition]) - progress.offset)
            for partition, progress in self._owned.items()
        }
        trackers = {partition: progress.tracker for partition, progress in self._owned.items()}
        self._job.metrics.lag_measured(lags, trackers)
        return sum(lags.values())

    def group_is_done(self) -> bool:
        """Whether every partition is at the end, so that none is left to a worker that may die."""
        if not self._read_to_end():
            return False
        for partition in self._bounds.ends.keys() - self._owned.keys():
            commit = fetch_committed(self._consumer, partition)
            offset = commit.offset if commit else self._bounds.firsts[partition]
            if not self._bounds.reached(partition, offset):
                return False
        return True

    def _save_starts(self) -> None:
        """`--start latest` would mean another offset to the next process."""
        unsaved = {
            partition: progress
            for partition, progress in self._owned.items()
            if progress.committed is None and partition in self._bounds.starts
        }
        if unsaved:
            self._commit({}, unsaved, int(time.time() * 1000))

    def _restore(self, memories: Memories) -> bool:
        """A little at a time, between polls of the paused input, which keep us in the group."""
        moved = memories.restore_some()
        if not memories.restoring:
            self._rewind()
        return moved

    def _publish_batch(self, polled: Polled, untidy: set[TopicPartition]) -> bool:
        moved = {
            at: progress
            for at, progress in self._owned.items()
            if progress.offset != progress.committed or at in untidy
        }
        if not moved:
            return False
        # A fetch goes by name, so only now is it known which topic the records came from.
        check_unchanged(self._admin, {at.topic: self._job.topic_ids[at.topic] for at in moved})
        batches = [(self._owned[source].tracker, records) for source, records in polled.items()]
        enriched = enrich(self._job.enrichment, batches, self._settings.format)

        began = time.time()
        now = int(began * 1000)
        routes = {
            source: route(records, outcomes, self._to, self._settings, now)
            for (source, records), outcomes in zip(polled.items(), enriched.outputs, strict=True)
        }
        with self._job.batch_size.trying(sum(map(weight, chain(*polled.values())))):
            self._commit(routes, moved, now)

        oldest = min((records[0].timestamp for records in polled.values()), default=now) / 1000
        self._job.metrics.committed(enriched, time.time() - began, time.time() - oldest)
        self._report(enriched, routes)
        return True

    def _report(self, enriched: Enriched, routes: dict[TopicPartition, Routed]) -> None:
        self._job.field_check.add(enriched.census)
        self._job.field_check.watch()
        for source, routed in routes.items():
            self._job.metrics.routed(
                sum(map(len, routed.output.values())), routed.tombstones, routed.causes
            )
            if causes := Counter(routed.causes):
                log.warning("dead letters", extra={"stream": label(source), "causes": causes})

    def _commit(
        self,
        routes: dict[TopicPartition, Routed],
        moved: dict[TopicPartition, PartitionProgress],
        now: int,
    ) -> None:
        """The results, the priors, the writers and the offsets, in one transaction."""
        settings, topic_ids = self._settings, self._job.topic_ids
        checked = fields_checksum(settings) if self._check.passed else UNCHECKED
        notes = {
            topic: OffsetMetadata(settings.output_topic, topic_ids[topic], checked).encode()
            for topic in settings.input_topic
        }
        offsets = {
            at: OffsetAndMetadata(progress.offset, notes[at.topic], -1)
            for at, progress in moved.items()
        }
        messages = self._address(routes, moved, now)
        self._transactions.commit(messages, self._to.max_bytes, offsets, self.group)
        for progress in moved.values():
            progress.committed = progress.offset

    def _address(
        self,
        routes: dict[TopicPartition, Routed],
        moved: dict[TopicPartition, PartitionProgress],
        now: int,
    ) -> dict[TopicPartition, list[Message]]:
        messages: dict[TopicPartition, list[Message]] = defaultdict(list)
        for source, routed in routes.items():
            for number, output in routed.output.items():
                messages[self._to.output.partition_for(number)] += output
            messages[self._to.dead_letters.partition_for(source.partition)] += routed.dead_letters
        for source, progress in moved.items():
            key, state = (
                state_key(self._settings, source),
                State(progress.offset, progress.tracker.save()),
            )
            messages[state_partition(self._settings)].append((now, key, state.encode(), []))
        if self._memories:
            for partition, changes in self._memories.take_changes(moved, now).items():
                messages[partition] += changes
        return messages

    def _take(self, polled: Polled) -> Polled:
        """Move past the polled records, and give those that are within bounds."""
        for partition, records in polled.items():
            self._advance(partition, records[-1].offset + 1)
        for partition in self._owned.keys() - polled.keys():
            self._pass_markers(partition)
        return before(polled, self._bounds.ends) if self._bounds.stop_at_end else polled

    def _pass_markers(self, partition: TopicPartition) -> None:
        """Transactions' markers and aborted records take up offsets, but are never polled."""
        if (self._consumer.highwater(partition) or 0) > self._owned[partition].offset:
            self._advance(partition, self._consumer.position(partition, timeout_ms=0) or 0)

    def _advance(self, partition: TopicPartition, offset: int) -> None:
        progress = self._owned[partition]
        progress.offset = max(progress.offset, self._bounds.clip(partition, offset))
        if self._bounds.reached(partition, progress.offset):
            self._consumer.pause(partition)

    def _rewind(self) -> None:
        for partition, progress in self._owned.items():
            progress.offset = progress.start
            self._consumer.resume(partition)
            self._consumer.seek(partition, progress.start)
            self._advance(partition, progress.start)

    def _has_read(self) -> bool:
        return any(progress.offset != progress.start for progress in self._owned.values())

    def _read_to_end(self) -> bool:
        return self._bounds.stop_at_end and all(
            self._bounds.reached(at, progress.offset) for at, progress in self._owned.items()
        )
