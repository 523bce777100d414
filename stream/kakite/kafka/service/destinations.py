"""The topics that a deployment writes, and what it needs of each."""

import logging
from dataclasses import dataclass

from kafka import KafkaAdminClient

from kakite.errors import KakiteError
from kakite.kafka.client.topics import Topic, describe, describe_if_allowed, group_offsets
from kakite.kafka.service.settings import RunSettings
from kakite.kafka.service.writers.topic import check_topic, warn_of_slow_cleaning

log = logging.getLogger(__name__)

LARGE_SEGMENT_BYTES = 128 << 20
WRITER_NEEDS = ("WRITE", "DESCRIBE_CONFIGS")


@dataclass(frozen=True)
class Destinations:
    output: Topic
    dead_letters: Topic
    state: Topic
    writers: Topic | None = None

    @property
    def max_bytes(self) -> dict[str, int]:
        topics = self.output, self.dead_letters, self.state, self.writers
        return {each.name: each.max_bytes for each in topics if each}


def describe_destinations(admin: KafkaAdminClient, settings: RunSettings) -> Destinations:
    output = describe(admin, settings.output_topic, WRITER_NEEDS)
    dead_letters = describe(admin, settings.dead_letters, WRITER_NEEDS)
    state = describe(admin, settings.state, (*WRITER_NEEDS, "READ"))
    if state.config.get("cleanup.policy", "compact") != "compact":
        raise KakiteError(
            f"state topic {state.name} has cleanup.policy={state.cleanup_policy}, so it "
            "would forget the priors: set cleanup.policy=compact, or name another --state-topic"
        )
    if int(state.config.get("segment.bytes", 0)) > LARGE_SEGMENT_BYTES:
        advice = "hand-overs may be slow: lower its segment.bytes, if the cluster allows that"
        log.warning("state is seldom compacted", extra={"topic": state.name, "advice": advice})
    if dead_letters.compacted:
        raise KakiteError(
            f"dead-letter topic {dead_letters.name} is compacted, so it would refuse or drop "
            "records: set cleanup.policy=delete, or name another --dead-letter-topic"
        )
    return Destinations(output, dead_letters, state, describe_writers(admin, settings))


def describe_writers(admin: KafkaAdminClient, settings: RunSettings) -> Topic | None:
    """None unless writers are remembered."""
    if not settings.remember_writers:
        return None
    writers = describe(admin, settings.writers, (*WRITER_NEEDS, "READ"))
    check_topic(writers, settings.remember_writers, settings.bootstrap_servers)
    warn_of_slow_cleaning(writers)
    return writers


def check_output_suits(admin: KafkaAdminClient, settings: RunSettings) -> None:
    """An output that is already there may have been made for other inputs."""
    output = describe(admin, settings.output_topic, WRITER_NEEDS)
    inputs = set(settings.input_topic) - set(settings.replayed_topics)
    begun = {partition.topic for partition in group_offsets(admin, settings.group)}
    if output.compacted and begun & inputs and (added := inputs - begun):
        raise KakiteError(
            f"output topic {output.name} is compacted, so a record of the new input {min(added)} "
            "would replace another input's record that has the same key. Give it an output of its "
            "own, or set cleanup.policy=delete. If keys never repeat between the inputs, set the "
            "group's offsets for it with kafka-consumer-groups.sh --reset-offsets"
        )
    for source in filter(None, (describe_if_allowed(admin, name) for name in sorted(inputs))):
        if output.retention_ms < source.retention_ms:
            details = {"input": source.name, "advice": "raise its retention.ms, or compact it"}
            log.warning("the output drops records sooner than its input", extra=details)
