import pytest
from kafka import TopicPartition

from benchmarks.traffic import reviews
from kakite.kafka.client.clients import open_consumer
from kakite.kafka.client.consumer import BACKLOG, MAX_POLL_BYTES
from tests.waiting import until

PATIENCE_MS = 30_000


@pytest.fixture
def consumer(deployment):
    deployment.send([])
    with open_consumer(deployment.settings(), auto_offset_reset="earliest") as opened:
        opened.assign([TopicPartition(deployment.input, 0)])
        yield opened


def offsets(polled):
    return [record.offset for records in polled.values() for record in records]


def test_a_poll_after_a_pause_has_the_records_that_came_during_it(
    deployment, consumer, monkeypatch
):
    monkeypatch.setattr("kakite.kafka.client.consumer.TOP_UP_MS", PATIENCE_MS)
    deployment.send(reviews(2))
    assert offsets(consumer.poll(PATIENCE_MS, max_records=1)) == [0]
    assert offsets(consumer.poll(PATIENCE_MS)) == [1]
    deployment.send(reviews(1))
    until(lambda: consumer._fetcher.send_fetches() == [] and consumer._fetcher._completed_fetches)
    deployment.send(reviews(1))
    assert offsets(consumer.poll_up_to_date(PATIENCE_MS, MAX_POLL_BYTES)) == [2, 3]


def test_a_backlog_is_what_is_left_to_poll(deployment, consumer):
    deployment.send(reviews(BACKLOG + 1))
    consumer.poll(PATIENCE_MS, max_records=1)
    assert consumer.has_backlog
    consumer.poll(PATIENCE_MS, max_records=1)
    assert not consumer.has_backlog
