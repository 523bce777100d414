"""Made-up reviews, and a client to put them on Kafka and see what comes out.

The client is librdkafka, so that checks do not share a mistake with the library under test.
"""

import random
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import orjson
from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    IsolationLevel,
    KafkaError,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic, OffsetSpec
from kafka import KafkaAdminClient, errors
from kafka import TopicPartition as Partition
from kafka.protocol.admin import AlterClientQuotasRequest

from demo.reviews import stream_of
from kakite.kafka.client.clients import open_consumer
from kakite.kafka.client.settings import ConnectionSettings
from kakite.kafka.service.partitions import fetch_committed
from kakite.pipeline.enrichment import Enrichment
from kakite.pipeline.pipeline import Pipeline
from kakite.records.codecs.codec import Codec
from kakite.records.codecs.formats import codec_for
from kakite.records.record import Value
from kakite.records.settings import ValueFormat

PATIENCE_S = 60
FIRST_TIME = 1_750_000_000


class Sent(NamedTuple):
    value: bytes | None
    partition: int = 0
    key: bytes | None = None
    headers: Any = ()
    timestamp: int = 0  # the present


class Received(NamedTuple):
    value: bytes | None
    partition: int
    key: bytes | None
    headers: list[tuple[str, bytes | None]]
    timestamp: int
    offset: int

    def header(self, name: str) -> str:
        return (dict(self.headers)[name] or b"").decode()


def reviews(count: int, seed: int = 0, shift_every: int = 500) -> Iterator[bytes]:
    """Reviews with a declared `gender` whose mix keeps changing, so that the prior has to move."""
    chance = random.Random(seed)
    for number, review in enumerate(stream_of(count, seed)):
        women = 0.85 if number // shift_every % 2 else 0.15
        gender = "female" if chance.random() < women else "male"
        yield orjson.dumps({"id": number, "text": review["text"], "gender": gender})


def by_writers(values: Iterable[bytes], writers: int, seed: int = 0) -> Iterator[bytes]:
    """Each review gains a `writer` and a `time`, ten minutes on. One in ten keeps its `gender`."""
    chance = random.Random(seed)
    for number, review in enumerate(map(orjson.loads, values)):
        writer = f"{review['gender']}-{chance.randrange(writers // 2)}"
        review |= {"writer": writer, "time": FIRST_TIME + 600 * number}
        yield orjson.dumps(review if chance.random() < 0.1 else review | {"gender": ""})


def offline(
    pipeline: Pipeline,
    values: Iterable[Value],
    format: ValueFormat | Codec = "json",
    keys: Sequence[bytes | None] = (),
) -> list[Value]:
    """What one partition's values, and any keys of theirs, become with no Kafka in between."""
    codec = codec_for(format, pipeline.settings) if isinstance(format, str) else format
    enrichment = Enrichment(pipeline, codec)
    listed, tracker = list(values), pipeline.tracker("offline")
    return [
        output
        for part in (slice(start, start + 200) for start in range(0, len(listed), 200))
        for output in enrichment.enrich([(tracker, listed[part])], keys[part]).outputs[0]
    ]


class Client:
    def __init__(self, bootstrap_servers: str) -> None:
        self.config: dict[str, Any] = {
            "bootstrap.servers": bootstrap_servers,
            "log_level": 0,
            "reconnect.backoff.max.ms": 1000,
        }
        self.admin = AdminClient(self.config)

    @cached_property
    def _producer(self) -> Producer:
        return self.producer()

    def topics(self) -> dict[str, int]:
        """Each topic's number of partitions."""
        found = self.admin.list_topics(timeout=PATIENCE_S).topics
        return {name: len(topic.partitions) for name, topic in found.items()}

    def create(self, topic: str, partitions: int = 1, config: Mapping[str, str] = {}) -> None:
        self.admin.create_topics([NewTopic(topic, partitions, config=dict(config))])[topic].result()
        self._await_partitions(topic, partitions)

    def delete(self, topic: str) -> None:
        self.admin.delete_topics([topic])[topic].result()
        while topic in self.topics():
            time.sleep(0.02)

    def set_quota(self, client_id: str, bytes_per_s: int | None) -> None:
        """Throttle the producers that have this id, or with None stop doing so."""
        # Neither client has a call for this.
        request = AlterClientQuotasRequest(
            entries=[
                (
                    [("client-id", client_id)],
                    [("producer_byte_rate", float(bytes_per_s or 0), bytes_per_s is None)],
                )
            ]
        )
        with KafkaAdminClient(bootstrap_servers=self.config["bootstrap.servers"]) as admin:

            async def send() -> Any:
                return await admin._manager.send(request)

            [entry] = admin._manager.run(send).entries
        if entry.error_code:
            raise errors.for_code(entry.error_code)(entry.error_message)

    def grow(self, topic: str, partitions: int) -> None:
        self.admin.create_partitions([NewPartitions(topic, partitions)])[topic].result()
        self._await_partitions(topic, partitions)

    def producer(self, **config: object) -> Producer:
        lossless = {"enable.idempotence": True, "message.max.bytes": 20 << 20}
        return Producer(self.config | lossless | config)

    def send(self, topic: str, records: Iterable[Sent], producer: Producer | None = None) -> None:
        """Returns once every record is stored."""
        producer = self._producer if producer is None else producer
        producer.list_topics(topic, timeout=PATIENCE_S)  # it may have grown
        failures: list[KafkaError] = []

        def delivered(error: KafkaError | None, _: object) -> None:
            if error:
                failures.append(error)

        for number, record in enumerate(records, start=1):
            fields = record._asdict() | {"headers": list(record.headers)}
            producer.produce(topic, **fields, on_delivery=delivered)
            if number % 20_000 == 0:
                producer.flush()
        producer.flush()
        if failures:
            raise RuntimeError(f"{len(failures)} records were not stored: {failures[0]}")

    def read(self, topic: str, isolation: str = "read_committed") -> list[Received]:
        """All that is there now, by partition and then in order."""
        config = {
            "group.id": "reader",
            "enable.auto.commit": False,
            "enable.partition.eof": True,
            "isolation.level": isolation,
            "fetch.wait.max.ms": 10,
        }
        unread = set(range(self.topics().get(topic, 0)))
        received = []
        consumer = Consumer(self.config | config)
        consumer.list_topics(timeout=PATIENCE_S)  # or it waits to learn of the leaders
        consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in unread])
        while unread:
            message: Any = consumer.poll(PATIENCE_S)
            if message is None:
                raise TimeoutError(f"cannot read {topic}")
            if message.error() is None:
                place = message.value(), message.partition(), message.key()
                headers = message.headers() or []
                received.append(Received(*place, headers, message.timestamp()[1], message.offset()))
            elif message.error().code() == KafkaError._PARTITION_EOF:
                unread.discard(message.partition())
        consumer.close()
        return sorted(received, key=lambda record: record.partition)

    def committed(self, group: str, topic: str) -> dict[int, int]:
        # librdkafka's own requests about groups can crash it while a coordinator moves.
        settings = ConnectionSettings(bootstrap_servers=self.config["bootstrap.servers"])
        partitions = range(self.topics().get(topic, 0))
        with open_consumer(settings, group_id=group) as consumer:
            commits = {n: fetch_committed(consumer, Partition(topic, n)) for n in partitions}
        return {number: commit.offset for number, commit in commits.items() if commit}

    def ends(self, topic: str, committed: bool = True) -> dict[int, int]:
        """Each partition's end, as a read_committed reader sees it or as it is."""
        level = IsolationLevel.READ_COMMITTED if committed else IsolationLevel.READ_UNCOMMITTED
        asked = {TopicPartition(topic, n): OffsetSpec.latest() for n in range(self.topics()[topic])}
        answers = self.admin.list_offsets(asked, isolation_level=level, request_timeout=5)
        return {at.partition: answer.result().offset for at, answer in answers.items()}

    def leader(self, topic: str, partition: int = 0) -> list[int]:
        """The broker that leads a partition, if one does."""
        node = self.admin.list_topics(topic, timeout=5).topics[topic].partitions[partition].leader
        return [node] if node >= 0 else []

    def _await_partitions(self, topic: str, partitions: int) -> None:
        while self.topics().get(topic, 0) < partitions:
            time.sleep(0.02)
