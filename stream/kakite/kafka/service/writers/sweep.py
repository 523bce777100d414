"""Deleting notes by the clock, whichever stream they belong to.

Retention alone will not do. It drops only whole segments, and compaction keeps joining the old
segments of a quiet topic to new ones.
"""

import time

from kafka import KafkaAdminClient, OffsetSpec, TopicPartition

from kakite.kafka.client.read import read_between
from kakite.kafka.client.topics import list_offsets
from kakite.kafka.service.settings import RunSettings
from kakite.kafka.service.writers.topic import KEY

EVERY_S = 600
# Only a write closes a segment, and only a closed segment is compacted.
NOBODY = bytes(KEY.size)


class Sweep:
    """Goes through one partition of the writers topic, `life_s` behind the present."""

    def __init__(self, settings: RunSettings, partition: TopicPartition, life_s: int) -> None:
        self._settings, self._partition, self._life_s = settings, partition, life_s
        self._offset, self._due = 0, 0.0

    def expired(self, admin: KafkaAdminClient) -> list[bytes]:
        """The next keys that need a tombstone, if it is time for any."""
        if time.monotonic() < self._due:
            return []
        at, oldest = self._partition, int((time.time() - self._life_s) * 1000)
        latest = list_offsets(admin, [at], OffsetSpec.LATEST)[at]
        end = list_offsets(admin, [at], max(oldest, 0))[at]
        end = latest if end < 0 else end
        for polled in read_between(self._settings, {at: self._offset}, {at: end}):
            if records := polled.get(at):
                self._offset = records[-1].offset + 1
                return [record.key for record in records if record.key and record.value]
        self._offset = max(self._offset, end)
        self._due = time.monotonic() + min(EVERY_S, self._life_s / 4)
        return [NOBODY]
