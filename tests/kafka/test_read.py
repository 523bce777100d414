from contextlib import closing

import pytest

from benchmarks.traffic import Sent
from kakite.bookmark import Bookmark
from kakite.errors import KakiteError, SourceReplacedError
from kakite.kafka.client.read import read_topic


def values(batches):
    return sorted(record.value for batch in batches for record in batch)


def test_a_topic_is_read_to_its_end_without_aborted_records(deployment, client):
    deployment.send([b"a", b"b"], partitions=3)
    producer = client.producer(**{"transactional.id": deployment.name})
    producer.init_transactions()
    producer.begin_transaction()
    client.send(deployment.input, [Sent(b"aborted")], producer)
    producer.abort_transaction()
    assert values(read_topic(deployment.defaults, deployment.input)) == [b"a", b"b"]


def test_following_gives_what_comes_later(deployment):
    deployment.send([b"a"])
    with closing(read_topic(deployment.defaults, deployment.input, follow=Bookmark())) as batches:
        assert values([next(filter(None, batches))]) == [b"a"]
        assert next(batches) == []
        deployment.send([b"b"])
        assert values([next(filter(None, batches))]) == [b"b"]


def test_following_tells_the_end_only_after_the_last_record(deployment, client):
    deployment.send([b"a"] * 3000, partitions=3)
    producer = client.producer(**{"transactional.id": deployment.name})
    producer.init_transactions()
    producer.begin_transaction()
    client.send(deployment.input, [Sent(b"not committed yet")], producer)
    with closing(read_topic(deployment.defaults, deployment.input, follow=Bookmark())) as batches:
        assert values(iter(batches.__next__, [])) == [b"a"] * 3000
    producer.abort_transaction()


def test_following_notices_a_topic_that_is_made_anew(deployment, client):
    deployment.send([b"a", b"b"])
    with closing(read_topic(deployment.defaults, deployment.input, follow=Bookmark())) as batches:
        assert values(iter(batches.__next__, [])) == [b"a", b"b"]
        client.delete(deployment.input)
        client.create(deployment.input)
        with pytest.raises(SourceReplacedError):
            next(filter(None, batches))


def test_a_missing_topic_is_named(deployment):
    with pytest.raises(KakiteError, match="does not exist"):
        next(read_topic(deployment.defaults, deployment.input))


def read_on(deployment, bookmark):
    with closing(read_topic(deployment.defaults, deployment.input, bookmark)) as batches:
        return values(iter(batches.__next__, []))


def test_a_bookmark_gives_only_what_came_after_it_and_only_in_its_own_topic(deployment, client):
    deployment.send([b"a"] * 7, partitions=3)
    bookmark = Bookmark()
    assert read_on(deployment, bookmark) == [b"a"] * 7
    client.send(deployment.input, [Sent(b"b", 0), Sent(b"c", 2)])
    assert read_on(deployment, bookmark) == [b"b", b"c"]
    client.delete(deployment.input)
    deployment.send([b"d"] * 30, partitions=3)
    with pytest.raises(SourceReplacedError):
        read_on(deployment, bookmark)


def test_a_bookmark_is_refused_once_a_tombstone_after_it_may_be_gone(deployment, client):
    client.create(deployment.input, 1, {"cleanup.policy": "compact"})
    client.send(deployment.input, [Sent(b"a", 0, b"key")])
    bookmark = Bookmark()
    assert read_on(deployment, bookmark) == [b"a"]
    bookmark.time -= 25 * 3600
    with pytest.raises(SourceReplacedError):
        read_on(deployment, bookmark)
