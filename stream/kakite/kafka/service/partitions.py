"""Where the work on each input partition resumes, and with which prior."""

import logging
from collections.abc import Collection
from dataclasses import dataclass

from kafka import KafkaAdminClient, KafkaConsumer, OffsetAndMetadata, OffsetSpec, TopicPartition

from kakite.errors import KakiteError
from kakite.kafka.client.identity import TopicIds, is_another
from kakite.kafka.client.read import PATIENCE_S
from kakite.kafka.client.topics import list_offsets
from kakite.kafka.service.bounds import Bounds
from kakite.kafka.service.offset_metadata import OffsetMetadata
from kakite.kafka.service.settings import RunSettings
from kakite.kafka.service.state import State, load_states
from kakite.mix.tracker import Tracker
from kakite.pipeline.pipeline import Pipeline

log = logging.getLogger(__name__)


@dataclass
class PartitionProgress:
    """An input partition in our care."""

    tracker: Tracker
    start: int  # where we took it up
    offset: int  # of the next record to read
    committed: int | None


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
    topic_ids: TopicIds,
) -> dict[TopicPartition, PartitionProgress]:
    commits = {partition: fetch_committed(consumer, partition) for partition in sorted(partitions)}
    notes = {at: OffsetMetadata.decode(each.metadata) for at, each in commits.items() if each}
    for note in notes.values():
        _check_owner(settings, note)
    states = load_states(admin, settings, partitions)
    firsts = list_offsets(admin, partitions, OffsetSpec.EARLIEST)
    ends = list_offsets(admin, partitions, OffsetSpec.LATEST, "read_uncommitted")
    owned = {}
    for partition, commit in commits.items():
        name, first, state = label(partition), firsts[partition], states.get(partition)
        if commit is None:
            _check_never_read(settings, partition, state)
            start = max(first, bounds.starts.get(partition, first))
            owned[partition] = PartitionProgress(
                pipeline.tracker(name), start, start, committed=None
            )
            continue
        offset, note = commit.offset, notes[partition]
        recreated = is_another(topic_ids[partition.topic], note.input_topic_id)
        _check_in_log(settings, partition, offset, first, ends[partition], recreated)
        tracker = _restore(pipeline, name, state, offset)
        owned[partition] = PartitionProgress(tracker, offset, offset, offset)
    return owned


def _restore(pipeline: Pipeline, name: str, state: State | None, offset: int) -> Tracker:
    if state is not None and state.offset == offset:
        return pipeline.tracker(name, state.saved)
    reason = "none was saved" if state is None else "the group's offset was moved"
    log.warning("prior starts afresh", extra={"stream": name, "reason": reason})
    return pipeline.tracker(name)


def _check_owner(settings: RunSettings, note: OffsetMetadata) -> None:
    if note.output_topic not in (None, settings.output_topic):
        raise KakiteError(
            f"group {settings.group} belongs to the deployment that writes "
            f"{note.output_topic}: give this one its own --group-id, or leave that unset"
        )


def _check_never_read(
    settings: RunSettings, partition: TopicPartition, state: State | None
) -> None:
    if state is not None:
        raise KakiteError(
            f"group {settings.group} has no offset for {label(partition)}, though it had reached "
            f"{state.offset}: its offsets expired (offsets.retention.minutes) or were deleted, "
            "alone or with the topic. If the topic is the same, starting again could publish "
            "records twice: set the offsets, or begin at --start under a new --group-id. "
            f"If it was created again, {_reset_advice(settings, partition.topic)}"
        )


def _check_in_log(
    settings: RunSettings,
    partition: TopicPartition,
    offset: int,
    first: int,
    end: int,
    recreated: bool,
) -> None:
    name, scope = label(partition), partition.topic
    if recreated:
        cause = f"topic {partition.topic} was deleted and created again since offset {offset}"
    elif offset > end:
        cause = f"{name} ends at {end}, before the committed offset {offset}: was it recreated?"
        scope += f":{partition.partition}"
    elif offset < first:
        cause = f"offsets {offset} to {first - 1} of {name} were lost to retention or deleted"
        scope += f":{partition.partition}"
    else:
        return
    raise KakiteError(f"{cause} - {_reset_advice(settings, scope)}")


def _reset_advice(settings: RunSettings, scope: str) -> str:
    return (
        "to go on from its oldest record, stop the workers and run: "
        f"kafka-consumer-groups.sh --bootstrap-server {settings.bootstrap_servers} --group "
        f"{settings.group} --topic {scope} --reset-offsets --to-earliest --execute"
    )
