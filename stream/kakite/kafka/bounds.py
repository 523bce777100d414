"""`--start` and `--stop-at-end` as offsets, fixed once when the process starts."""

from dataclasses import dataclass
from typing import Self

from kafka import KafkaAdminClient, OffsetSpec, TopicPartition

from kakite.kafka.settings import RunSettings
from kakite.kafka.topics import Offsets, list_offsets, readable_partitions


@dataclass(frozen=True)
class Bounds:
    """A partition that is added later begins at its first record, and is past the end."""

    starts: Offsets
    ends: Offsets
    stop_at_end: bool

    @classmethod
    def resolve(cls, admin: KafkaAdminClient, settings: RunSettings) -> Self:
        partitions = readable_partitions(admin, settings.input_topic)
        ends = list_offsets(admin, partitions, OffsetSpec.LATEST)
        if settings.start == "latest":
            return cls(ends, ends, settings.stop_at_end)
        at = OffsetSpec.EARLIEST if settings.start_ms is None else settings.start_ms
        found = list_offsets(admin, partitions, at)
        starts = ends | {partition: offset for partition, offset in found.items() if offset >= 0}
        return cls(starts, ends, settings.stop_at_end)

    @property
    def widest_topic(self) -> int:
        return 1 + int(max(partition.partition for partition in self.starts))

    def clip(self, partition: TopicPartition, offset: int) -> int:
        return min(offset, self.ends.get(partition, 0)) if self.stop_at_end else offset

    def reached(self, partition: TopicPartition, offset: int) -> bool:
        return self.stop_at_end and offset >= self.ends.get(partition, 0)
