import signal
import time
from contextlib import closing

import pytest
from kafka import ConsumerGroupMetadata, OffsetAndMetadata, TopicPartition, errors

from benchmarks.traffic import reviews
from kakite.kafka.client.clients import open_producer
from kakite.kafka.client.transactions import Transactions

NOW = time.time_ns() // 10**6
GOOD = (NOW, b"key", b"value", [])


@pytest.fixture
def commit(deployment, client):
    """Publishes to a compacted topic, along with offset 1 of the input."""
    client.create(deployment.output, 2, {"cleanup.policy": "compact"})
    deployment.send([])
    settings = deployment.settings(client_setting="transaction_timeout_ms=3000")
    with closing(Transactions(open_producer(settings, deployment.name))) as transactions:
        transactions.start([deployment.output])

        def publish(*partitions, group=None):
            transactions.commit(
                {TopicPartition(deployment.output, n): each for n, each in enumerate(partitions)},
                {deployment.output: 1000},
                {TopicPartition(deployment.input, 0): OffsetAndMetadata(1, "", -1)},
                group or ConsumerGroupMetadata(settings.group),
            )

        yield publish


def test_records_that_take_many_batches_arrive_in_order(deployment, commit):
    values = [b"%d" % number for number in range(2000)]
    commit([(NOW, b"key", value, []) for value in values])
    assert [record.value for record in deployment.outputs(at_least=2000)] == values
    assert deployment.committed() == {0: 1}


def test_one_refused_record_fails_the_whole_transaction(deployment, commit):
    with pytest.raises(errors.KafkaError):
        commit([GOOD], [(NOW, None, b"no key", [])])
    assert deployment.outputs() == []
    assert deployment.committed() == {}


def test_a_worker_that_the_group_has_dropped_cannot_commit(deployment, commit):
    with deployment.running():
        zombie = ConsumerGroupMetadata(deployment.defaults.group, 1, "dropped-member")
        with pytest.raises(errors.CommitFailedError):
            commit([GOOD], group=zombie)
    assert deployment.outputs() == []


def test_a_commit_gives_up_on_a_broker_that_hangs(cluster, commit):
    commit([GOOD])
    cluster.send_signal(0, signal.SIGSTOP)
    try:
        with pytest.raises(errors.KafkaTimeoutError):
            commit([GOOD])
    finally:
        cluster.send_signal(0, signal.SIGCONT)


def test_batches_grow_under_a_backlog(deployment):
    deployment.send(reviews(5000))
    registry = deployment.drain().metrics.registry
    assert registry.get_sample_value("kakite_commit_seconds_count") <= 3
