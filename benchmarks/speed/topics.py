"""Filling and reading topics with librdkafka, so that no contestant checks its own work."""

import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from confluent_kafka import Consumer, Message, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic


class Topic:
    def __init__(self, servers: str, partitions: int) -> None:
        self.servers, self.partitions = servers, range(partitions)
        self.name = f"speed-{uuid.uuid4().hex[:8]}"
        self._options = {"bootstrap.servers": servers, "log_level": 3}
        self._admin = AdminClient(self._options)
        self._admin.create_topics([NewTopic(self.name, partitions)])[self.name].result()

    def delete(self) -> None:
        self._admin.delete_topics([self.name])[self.name].result()

    def producer(self) -> Producer:
        return Producer(self._options | {"enable.idempotence": True})

    def fill(self, values: Sequence[bytes]) -> None:
        """Deal the values out to the partitions in turn."""
        producer = self.producer()
        for index, value in enumerate(values):
            partition = index % len(self.partitions)
            producer.produce(self.name, value, str(partition), partition)
            if index % 50_000 == 0:
                producer.flush()
        producer.flush()

    @contextmanager
    def reader(self, group: str = "reader") -> Iterator[Consumer]:
        """A reader of committed records that joins no group."""
        options = {"group.id": group, "enable.auto.commit": False, "fetch.wait.max.ms": 100}
        with closing(Consumer(self._options | options)) as consumer:
            yield consumer

    def places(self, offset: int = 0) -> list[TopicPartition]:
        return [TopicPartition(self.name, partition, offset) for partition in self.partitions]

    def read(self, expected: int) -> list[Message]:
        """Every committed record, which must number exactly `expected`."""
        messages: list[Message] = []
        deadline = time.monotonic() + 120
        with self.reader() as consumer:
            consumer.assign(self.places())
            while time.monotonic() < deadline:
                batch = consumer.consume(10_000, 0.5)
                if not batch and len(messages) >= expected:
                    break
                messages += batch
        if len(messages) != expected:
            raise RuntimeError(f"{self.name} holds {len(messages)} records, not {expected}")
        return messages
