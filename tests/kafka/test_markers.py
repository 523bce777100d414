import time
from contextlib import closing

import pytest
from kafka import ConsumerGroupMetadata, OffsetAndMetadata, TopicPartition
from kafka.errors import CommitFailedError

from benchmarks.traffic import Sent, reviews
from kakite.kafka.client import consumer
from kakite.kafka.client.clients import open_producer
from kakite.kafka.client.read import read_topic
from kakite.kafka.client.transactions import Transactions
from tests.waiting import until

EAGER = {
    "cleanup.policy": "compact",
    "segment.ms": "50",
    "delete.retention.ms": "0",
    "min.cleanable.dirty.ratio": "0",
}


def abort_before_writing(settings):
    """What a dropped worker leaves behind: a marker with no records, which Kafka keeps, emptied."""
    state = {
        TopicPartition(settings.state, 0): [(int(time.time() * 1000), b"kakite/zombie", b"", [])]
    }
    offsets = {TopicPartition(settings.input_topic[0], 0): OffsetAndMetadata(0, "", -1)}
    dropped = ConsumerGroupMetadata(settings.group, 1, "dropped-member")
    with closing(Transactions(open_producer(settings, settings.group))) as zombie:
        zombie.start([settings.state])
        with pytest.raises(CommitFailedError):
            zombie.commit(state, {settings.state: 1000}, offsets, dropped)
    with closing(Transactions(open_producer(settings, settings.group))) as successor:
        successor.start([])


def test_a_prior_is_restored_after_compaction_has_emptied_markers(deployment, client, monkeypatch):
    emptied = []
    holds_committed_records = consumer._PartitionRecords._holds_committed_records

    def watch(records, batch):
        emptied.append(batch.is_control_batch and batch.records_count == 0)
        return holds_committed_records(records, batch)

    def compact_some_more():
        client.send(deployment.defaults.state, [Sent(b"", key=b"kakite/filler")])
        list(read_topic(deployment.defaults, deployment.defaults.state))
        return any(emptied)

    monkeypatch.setattr(consumer._PartitionRecords, "_holds_committed_records", watch)
    client.create(deployment.defaults.state, 1, EAGER)
    deployment.send(reviews(400))
    deployment.drain()
    abort_before_writing(deployment.defaults)
    until(compact_some_more)
    deployment.send(reviews(400, seed=2))
    deployment.drain()
    deployment.assert_exactly_once()
