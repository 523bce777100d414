"""Where the work on each input partition resumes, and with which prior."""

import logging
from collections.abc import Collection
from dataclasses import dataclass

from kafka import KafkaAdminClient, KafkaConsumer, OffsetAndMetadata, OffsetSpec, TopicPartition

from kakite.errors import KakiteError
from kakite.kafka.bounds import Bounds
from kakite.kafka.read import PATIENCE_S
from kakite.kafka.settings import RunSettings
from kakite.kafka.state import State, load_states
from kakite.kafka.topics import list_offsets
from kakite.pipeline.pipeline import Pipeline
from kakite.priors.tracker import Tracker

log = logging.getLogger(__name__)

OWNER = "kakite:"


@dataclass
class Claim:
    """An input partition in our care."""

    tracker: Tracker
    start: int  # where we took it up
    offset: int  # of the next record to read
    committed: int | None


def owner(settings: RunSettings) -> str:
    """Marks a group's members and offsets as those of the deployment with this output topic."""
    return OWNER + settings.output_topic


def label(partition: TopicPartition) -> str:
    return f"{partition.topic}/{partition.partition}"


def fetch_committed(consumer: KafkaConsumer, partition: TopicPartition) -> OffsetAndMetadata | None:
    """Waits while a transaction that holds this partition's offset is open."""
    return consumer.committed(partition, metadata=True, timeout_ms=PATIENCE_S * 1000)


def resume(
    admin: KafkaAdminClient,
    consumer: KafkaConsumer,
    settings: RunSettings,
    pipeline: Pipeline,
    partitions: Collection[TopicPartition],
    bounds: Bounds,
) -> dict[TopicPartition, Claim]:
    commits = {partition: fetch_committed(consumer, partition) for partition in sorted(partitions)}
    for commit in filter(None, commits.values()):
        _check_owner(settings, commit)
    states = load_states(admin, settings, partitions)
    firsts = list_offsets(admin, partitions, OffsetSpec.EARLIEST)
    ends = list_offsets(admin, partitions, OffsetSpec.LATEST, "read_uncommitted")
    claims = {}
    for partition, commit in commits.items():
        name, first, state = label(partition), firsts[partition], states.get(partition)
        if commit is None:
            _check_never_read(settings, name, state)
            start = max(first, bounds.starts.get(partition, first))
            claims[partition] = Claim(pipeline.tracker(name), start, start, committed=None)
        else:
            _check_in_log(settings, name, commit.offset, first, ends[partition])
            tracker = _restore(pipeline, name, state, commit.offset)
            claims[partition] = Claim(tracker, commit.offset, commit.offset, commit.offset)
    return claims


def _restore(pipeline: Pipeline, name: str, state: State | None, offset: int) -> Tracker:
    if state is not None and state.offset == offset:
        return pipeline.tracker(name, state.tracker)
    reason = "none was saved" if state is None else "the group's offset was moved"
    log.warning("prior starts afresh", extra={"stream": name, "reason": reason})
    return pipeline.tracker(name)


def _check_owner(settings: RunSettings, commit: OffsetAndMetadata) -> None:
    mark = commit.metadata or ""
    if mark.startswith(OWNER) and mark != owner(settings):
        raise KakiteError(
            f"group {settings.group} belongs to the deployment that writes "
            f"{mark.removeprefix(OWNER)}: give this one its own --group-id, or leave that unset"
        )


def _check_never_read(settings: RunSettings, name: str, state: State | None) -> None:
    if state is not None:
        raise KakiteError(
            f"group {settings.group} has no offset for {name}, though it had reached "
            f"{state.offset}: its offsets expired (offsets.retention.minutes) or were deleted, and "
            "starting again could publish records twice. Set the offsets with "
            "kafka-consumer-groups.sh --reset-offsets, or begin at --start under a new --group-id"
        )


def _check_in_log(settings: RunSettings, name: str, offset: int, first: int, end: int) -> None:
    if offset < first:
        cause = f"offsets {offset} to {first - 1} of {name} were lost to retention or deleted"
    elif offset > end:
        cause = f"{name} ends at {end}, before the committed offset {offset}: was it recreated?"
    else:
        return
    raise KakiteError(
        f"{cause} - to go on from the oldest record left, stop the workers and run: "
        f"kafka-consumer-groups.sh --bootstrap-server {settings.bootstrap_servers} --group "
        f"{settings.group} --topic {name.replace('/', ':')} --reset-offsets --to-earliest --execute"
    )
