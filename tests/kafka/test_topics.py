import pytest

from benchmarks.traffic import reviews
from kakite.errors import KakiteError


def test_a_missing_input_is_named_and_nothing_is_created(deployment, client):
    with pytest.raises(KakiteError, match=f"topic {deployment.input} does not exist"):
        deployment.drain()
    assert not [topic for topic in client.topics() if topic.startswith(deployment.name)]


def test_missing_topics_are_created_to_match_the_input(deployment, client):
    deployment.send(reviews(1), partitions=5)
    deployment.drain()
    names = deployment.output, deployment.defaults.dead_letters, deployment.defaults.state
    assert [client.topics()[name] for name in names] == [5, 5, 1]
    state = deployment.config(deployment.defaults.state)
    assert state["cleanup.policy"] == "compact"
    assert int(state["segment.bytes"]) <= 16 << 20


@pytest.mark.parametrize(
    ("role", "policy", "expected"),
    [
        ("state", "delete", "state topic .* set cleanup.policy=compact"),
        ("state", "compact,delete", "state topic .* set cleanup.policy=compact"),
        ("dead_letters", "compact", "dead-letter topic .* is compacted"),
    ],
)
def test_a_topic_that_would_lose_records_is_refused(deployment, client, role, policy, expected):
    deployment.send(reviews(1))
    client.create(getattr(deployment.defaults, role), 1, {"cleanup.policy": policy})
    with pytest.raises(KakiteError, match=expected):
        deployment.drain()
    assert deployment.committed() == {}
