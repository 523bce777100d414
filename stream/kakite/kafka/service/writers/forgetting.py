"""`kakite forget`: a tombstone for each note of some writers. Workers see it, and do likewise."""

import time
from collections import Counter
from collections.abc import Collection, Iterator

from kafka import OffsetSpec, TopicPartition
from kafka.errors import KafkaTimeoutError

from kakite.errors import KakiteError
from kakite.kafka.client.changelog import Change
from kakite.kafka.client.clients import open_admin, open_changelog, open_producer
from kakite.kafka.client.failures import explained
from kakite.kafka.client.read import PATIENCE_S, POLL_MS
from kakite.kafka.client.topics import count_partitions, list_offsets
from kakite.kafka.service.settings import ForgetSettings
from kakite.kafka.service.writers.topic import KEY, read_change, value_prefix
from kakite.writers.memory import Hasher
from kakite.writers.notes import writer_in


def forget(settings: ForgetSettings, ids: Collection[bytes]) -> list[int]:
    """How many texts were remembered of each id."""
    hasher = Hasher(settings.read_writer_key())
    prefix, writers = value_prefix(hasher), [hasher(each)[0] for each in ids]
    wanted = set(writers)
    found: dict[tuple[int, bytes], int] = {}
    with explained(settings):
        for partition, changes in _changes(settings):
            for change in changes:
                stream, number, note = read_change(settings.writers, change, prefix)
                place = partition, KEY.pack(stream, number)
                if note is None:
                    found.pop(place, None)
                elif (writer := writer_in(note)) in wanted:
                    found[place] = writer
        _delete(settings, found)
    texts = Counter(found.values())
    return [texts[writer] for writer in writers]


def _changes(settings: ForgetSettings) -> Iterator[tuple[int, list[Change]]]:
    """Up to the present end, waiting for the transactions that are open."""
    with open_admin(settings) as admin:
        if not (count := count_partitions(admin, settings.writers, needs=["READ", "WRITE"])):
            raise KakiteError(
                f"topic {settings.writers} does not exist, so no writer is remembered there: "
                "check --output-topic and --writers-topic"
            )
        partitions = [TopicPartition(settings.writers, number) for number in range(count)]
        ends = list_offsets(admin, partitions, OffsetSpec.LATEST, "read_uncommitted")
    with open_changelog(settings) as reader:
        reader.assign(partitions)
        positions: dict[TopicPartition, int] = {}
        while not positions or any(positions[each] < ends[each] for each in partitions):
            for partition, changes in reader.poll(POLL_MS).items():
                yield partition.partition, changes
            before = positions
            positions = {x: min(reader.position(x, POLL_MS) or 0, ends[x]) for x in partitions}
            if positions != before:
                deadline = time.monotonic() + PATIENCE_S
            elif time.monotonic() > deadline:
                raise KafkaTimeoutError(f"no records came from {settings.writers}")


def _delete(settings: ForgetSettings, keys: Collection[tuple[int, bytes]]) -> None:
    producer = open_producer(settings, transactional_id=None)
    try:
        sent = [producer.send(settings.writers, None, key, partition=at) for at, key in keys]
        for each in sent:
            each.get(timeout=PATIENCE_S)
    finally:
        producer.close(timeout=1)
