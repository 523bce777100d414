"""Creating the topics that a deployment writes, to suit those that it reads."""

import logging
from collections.abc import Sequence

from kafka import KafkaAdminClient

from kakite.kafka.client.new_topics import NewTopic, amount, create
from kakite.kafka.client.topics import (
    HOUR_MS,
    MINUTE_MS,
    Topic,
    count_partitions,
    describe_if_allowed,
)
from kakite.kafka.service.destinations import WRITER_NEEDS
from kakite.kafka.service.settings import RunSettings
from kakite.kafka.service.writers.topic import new_topic

log = logging.getLogger(__name__)

Choices = dict[str, Sequence[str]]

# For the estimates and the source headers, or a dead letter's cause.
HEADROOM_BYTES = 64 << 10
# How many times larger a short, compressed record can be once it is enriched.
GROWTH = 32
DEAD_LETTER_BYTES = 2 << 20
STATE: Choices = {
    "cleanup.policy": ["compact"],
    # Restoring reads what is not yet compacted, commit markers included.
    "segment.bytes": [str(4 << 20), str(50 << 20)],  # the second is Confluent Cloud's least
    "delete.retention.ms": [str(MINUTE_MS), str(HOUR_MS)],
}
DEAD_LETTERS: Choices = {
    "cleanup.policy": ["delete"],
    "retention.ms": [str(7 * 24 * HOUR_MS)],
    "segment.ms": [str(24 * HOUR_MS)],  # only closed segments expire
}
# With less of these than its input has, the output would drop records that the input keeps.
KEEPING = ("retention.ms", "retention.bytes", "delete.retention.ms", "min.compaction.lag.ms")
# What says how long a record lives. Of several inputs, the output takes the longest.
LIFETIME = (*KEEPING, "segment.ms", "max.compaction.lag.ms", "min.cleanable.dirty.ratio")


def create_missing(admin: KafkaAdminClient, settings: RunSettings, partitions: int) -> list[str]:
    """Create those of the topics that a deployment writes that are missing, and name them."""
    names = settings.written_topics
    if not (missing := [name for name in names if not count_partitions(admin, name, WRITER_NEEDS)]):
        return []
    described = {name: describe_if_allowed(admin, name) for name in settings.input_topic}
    inputs = [topic for topic in described.values() if topic]
    if len(inputs) < len(described) and settings.output_topic in missing:
        log.warning(
            "the output cannot follow its input's retention, compaction and message size: "
            "grant DescribeConfigs on the input, or set them on the output yourself",
            extra={"inputs": [name for name, topic in described.items() if not topic]},
        )
    sizes = (topic.max_bytes for topic in inputs if "max.message.bytes" in topic.config)
    largest = max(sizes, default=0)
    replicas = max((topic.replicas for topic in inputs), default=0)
    output: Choices = {
        **_lifetime(inputs, alone=len(described) == 1),
        **(_taking(largest) if largest else {}),
        "message.timestamp.type": ["CreateTime"],  # or the broker replaces each record's time
    }
    output_needs = "cleanup.policy", "max.message.bytes", *KEEPING
    dead_letters = DEAD_LETTERS | _taking(largest, at_least=DEAD_LETTER_BYTES)
    for topic in (
        NewTopic(settings.output_topic, partitions, output, output_needs, replicas),
        NewTopic(settings.dead_letters, partitions, dead_letters, ["cleanup.policy"], replicas),
        NewTopic(settings.state, 1, STATE, ["cleanup.policy"], replicas),
        new_topic(settings.writers, settings.remember_writers or 0, partitions, replicas),
    ):
        if topic.name in missing:
            create(admin, topic)
    return missing


def _taking(largest: int, at_least: int = 0) -> Choices:
    # The input may already take the largest messages that the cluster's policy allows.
    sizes = max(largest + HEADROOM_BYTES, at_least), largest
    return {"max.message.bytes": [str(min(size, 2**31 - 1)) for size in sizes if size]}


def _lifetime(inputs: Sequence[Topic], alone: bool) -> Choices:
    """What the inputs set for themselves. The rest is the cluster's default, for the output too."""
    choices: Choices = {
        name: [max((topic.config[name] for topic in inputs if name in topic.config), key=amount)]
        for name in LIFETIME
        if any(name in topic.overrides for topic in inputs)
    }
    if "retention.bytes" in choices:
        size = sum(amount(topic.config.get("retention.bytes", "-1")) for topic in inputs) * GROWTH
        choices["retention.bytes"] = [str(int(size)) if size < 2**63 else "-1"]
    policies = {topic.cleanup_policy for topic in inputs}
    if alone and inputs:
        return choices | {"cleanup.policy": [policies.pop()]}
    # Two inputs may use one key for different records, and compaction would drop one of them.
    if "compact" in policies:
        choices |= {"retention.ms": ["-1"], "retention.bytes": ["-1"]}
    return choices | ({"cleanup.policy": ["delete"]} if inputs else {})
