"""Reading committed records outside any consumer group, leaving no trace on the cluster."""

import time
from collections.abc import Iterator

from kafka import KafkaAdminClient, OffsetSpec, TopicPartition
from kafka.errors import KafkaError, KafkaTimeoutError

from kakite.bookmark import Bookmark
from kakite.errors import SourceReplacedError
from kakite.kafka.client.batches import ConsumedRecord
from kakite.kafka.client.clients import open_admin, open_consumer
from kakite.kafka.client.consumer import Consumer, Polled
from kakite.kafka.client.failures import PERMANENT, explained
from kakite.kafka.client.settings import ConnectionSettings
from kakite.kafka.client.topics import (
    USUAL_TOMBSTONE_MS,
    Offsets,
    describe_if_allowed,
    list_offsets,
    readable_partitions,
    topic_id,
)

POLL_MS = 200
# Long enough for the broker to abort the open transaction of a worker that died.
PATIENCE_S = 30
LOOK_EVERY_S = 1
LOOK_TIMEOUT_MS = 2000


def read_topic(
    settings: ConnectionSettings, topic: str, follow: Bookmark | None = None
) -> Iterator[list[ConsumedRecord]]:
    """Batches of a topic's records from its beginning, each partition's in order.

    Stops at the present end, unless it is to `follow` from a bookmark. An empty batch then says
    that it is at an end that the brokers have just confirmed, so none comes while they are down.
    """
    with explained(settings):
        with open_admin(settings) as admin:
            partitions = readable_partitions(admin, [topic])
            starts = list_offsets(admin, partitions, OffsetSpec.EARLIEST)
            ends = list_offsets(admin, partitions, OffsetSpec.LATEST)
            if follow:
                _claim(admin, topic, follow, starts, ends)
        polls = _follow(settings, topic, follow) if follow else read_between(settings, starts, ends)
        for polled in polls:
            yield [record for records in polled.values() for record in records]


def is_compacted(settings: ConnectionSettings, topic: str) -> bool | None:
    """None when Kafka does not say, as it does not without the DescribeConfigs permission."""
    with explained(settings), open_admin(settings) as admin:
        readable_partitions(admin, [topic])
        described = describe_if_allowed(admin, topic)
    return described.compacted if described else None


def read_between(settings: ConnectionSettings, starts: Offsets, ends: Offsets) -> Iterator[Polled]:
    """The records from `starts` up to `ends`, waiting for open transactions in between."""
    unread = {partition: at for partition, at in starts.items() if at < ends[partition]}
    if not unread:
        return
    with open_consumer(settings, auto_offset_reset="earliest") as consumer:
        consumer.assign(list(unread))
        for partition, offset in unread.items():
            consumer.seek(partition, offset)
        deadline = time.monotonic() + PATIENCE_S
        while unread:
            polled = consumer.poll(POLL_MS)
            if polled:
                yield before(polled, ends)
                deadline = time.monotonic() + PATIENCE_S
            elif time.monotonic() > deadline:
                raise KafkaTimeoutError(f"no records came from {next(iter(unread)).topic}")
            for partition in list(polled or unread):
                if (consumer.position(partition, POLL_MS) or 0) >= ends[partition]:
                    consumer.pause(partition)
                    del unread[partition]


def before(polled: Polled, ends: Offsets) -> Polled:
    return {
        partition: [record for record in records if record.offset < ends[partition]]
        for partition, records in polled.items()
        if records[0].offset < ends[partition]
    }


def _claim(
    admin: KafkaAdminClient, topic: str, bookmark: Bookmark, starts: Offsets, ends: Offsets
) -> None:
    """Make the bookmark this topic's, unless it is another's or records after it may be gone."""
    identity = topic_id(admin, topic)
    if bookmark.offsets:
        spans = {each.partition: range(starts[each], ends[each] + 1) for each in ends}
        inside = all(at in spans.get(number, ()) for number, at in bookmark.offsets.items())
        described = describe_if_allowed(admin, topic)
        age_ms = 1000 * (time.time() - bookmark.time)
        too_old = age_ms > (described.tombstone_ms if described else USUAL_TOMBSTONE_MS)
        if not identity or identity != bookmark.topic_id or not inside or too_old:
            raise SourceReplacedError
    bookmark.topic_id = identity


def _follow(settings: ConnectionSettings, topic: str, bookmark: Bookmark) -> Iterator[Polled]:
    with open_consumer(settings, auto_offset_reset="earliest") as consumer:
        consumer.subscribe([topic])
        if bookmark.offsets:
            _seek(consumer, {TopicPartition(topic, n): at for n, at in bookmark.offsets.items()})
        ends: Offsets = {}
        unreached, next_look = False, 0.0
        while True:
            if polled := consumer.poll(POLL_MS):
                yield polled
            if time.monotonic() >= next_look:
                latest = _ends(consumer)
                if any(end < ends.get(partition, 0) for partition, end in latest.items()):
                    raise SourceReplacedError
                ends, unreached = latest or ends, bool(latest)
                next_look = time.monotonic() + LOOK_EVERY_S
            if unreached and (offsets := _offsets_past(consumer, ends)):
                unreached, bookmark.offsets, bookmark.time = False, offsets, time.time()
                yield {}


def _ends(consumer: Consumer) -> Offsets:
    """None of them if the brokers do not answer."""
    try:
        ends: Offsets = consumer.end_offsets(list(consumer.assignment()), LOOK_TIMEOUT_MS)
    except PERMANENT:
        raise
    except KafkaError:
        return {}
    return ends


def _offsets_past(consumer: Consumer, ends: Offsets) -> dict[int, int]:
    """The next offset of each partition, or none of them while one is short of its end."""
    if consumer.assignment() != ends.keys():
        return {}
    offsets = {}
    for partition, end in ends.items():
        if (offset := consumer.position(partition, POLL_MS) or 0) < end:
            return {}
        offsets[partition.partition] = offset
    return offsets


def _seek(consumer: Consumer, offsets: Offsets) -> None:
    """Only a poll gets a subscriber its partitions. What it fetches meanwhile is fetched again."""
    while not consumer.assignment() >= offsets.keys():
        consumer.poll(POLL_MS, max_bytes=1)
    consumer.seek_to_beginning()
    for partition, offset in offsets.items():
        consumer.seek(partition, offset)
