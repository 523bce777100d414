"""The writers topic: its records, and the settings without which it would keep them too long.

A note is written once and never again, so a worker cannot bring back one that was deleted. Its
key is its stream and its number, so its tombstone says nothing of the writer.
"""

import hashlib
import logging
import struct
from collections.abc import Sequence

from kafka import TopicPartition

from kakite.errors import KakiteError
from kakite.kafka.client.changelog import Change
from kakite.kafka.client.new_topics import NewTopic, amount
from kakite.kafka.client.topics import HOUR_MS, Topic
from kakite.kafka.service.settings import RunSettings
from kakite.kafka.service.state import state_key
from kakite.writers.memory import DAY_S, Hasher, life_s

log = logging.getLogger(__name__)

KEY = struct.Struct(">8sQ")
FORMAT = b"\x01"
DAY_MS = DAY_S * 1000
# The later choices are the least that Confluent Cloud takes.
CLEANING: dict[str, Sequence[str]] = {
    "segment.ms": [str(HOUR_MS), str(4 * HOUR_MS)],
    "max.compaction.lag.ms": [str(HOUR_MS), str(6 * HOUR_MS), str(7 * DAY_MS)],
    "segment.bytes": [str(16 << 20), str(50 << 20)],
    "delete.retention.ms": [str(HOUR_MS)],  # longer than any restore, which must see tombstones
}
DELAYS = "segment.ms", "max.compaction.lag.ms", "min.compaction.lag.ms"


def stream_of(settings: RunSettings, source: TopicPartition) -> bytes:
    return hashlib.blake2b(state_key(settings, source), digest_size=8).digest()


def value_prefix(hasher: Hasher) -> bytes:
    """What comes before the note in each value."""
    return FORMAT + hasher.check


def read_change(topic: str, change: Change, prefix: bytes) -> tuple[bytes, int, bytes | None]:
    """A record's stream, its number, and its note unless it is a tombstone."""
    key, value = change
    if key and len(key) == KEY.size:
        stream, number = KEY.unpack(key)
        if value is None:
            return stream, number, None
        if value.startswith(prefix):
            return stream, number, value[len(prefix) :]
        if value.startswith(FORMAT):
            raise KakiteError(
                f"the writers in topic {topic} were stored under another KAKITE_WRITER_KEY. Use "
                "that key, or to forget everyone and go on with this one, delete the topic"
            )
    raise KakiteError(
        f"writers topic {topic} holds records of another application, or of a later kakite: "
        "name another --writers-topic"
    )


def new_topic(name: str, days: float, partitions: int, replicas: int) -> NewTopic:
    needed = {name: [value] for name, value in _needed(days).items()}
    choices = needed | {"retention.bytes": ["-1"]} | CLEANING
    return NewTopic(name, partitions, choices, list(needed), replicas)


def check_topic(topic: Topic, days: float, servers: str) -> None:
    """It may have been made by hand, or for another number of days."""
    config, needed = topic.config, _needed(days)
    policy = config.get("cleanup.policy", needed["cleanup.policy"])
    retention = amount(config.get("retention.ms", needed["retention.ms"]))
    if not ("compact" in policy and "delete" in policy):
        fault = f"cleanup.policy={policy}, so it would not forget writers when it should"
    elif not days * DAY_MS <= retention <= (days + 1) * DAY_MS:
        fault = f"retention.ms={config['retention.ms']}, which is not --remember-writers {days:g}"
    else:
        return
    raise KakiteError(
        f"writers topic {topic.name} has {fault}. To mend it, run: kafka-configs.sh "
        f"--bootstrap-server {servers} --alter --topic {topic.name} --add-config "
        f"'cleanup.policy=[compact,delete],retention.ms={needed['retention.ms']}'"
    )


def warn_of_slow_cleaning(topic: Topic) -> None:
    config = topic.config
    slow = [name for name in DELAYS if amount(config.get(name, "0")) > DAY_MS]
    unknown = [
        name for name in ("cleanup.policy", "retention.ms", *DELAYS[:2]) if name not in config
    ]
    if slow or unknown:
        details = {"topic": topic.name, "over_a_day": slow, "not_reported": unknown}
        log.warning("forgotten writers may stay long on the brokers' disks", extra=details)
    if amount(config.get("retention.bytes", "-1")) < float("inf"):
        details = {"topic": topic.name, "advice": "set its retention.bytes to -1"}
        log.warning("writers may be forgotten early", extra=details)


def _needed(days: float) -> dict[str, str]:
    return {"cleanup.policy": "compact,delete", "retention.ms": str(life_s(days) * 1000)}
