"""Asking the brokers about topics and offsets."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from kafka import KafkaAdminClient, OffsetAndMetadata, OffsetSpec, TopicPartition, errors
from kafka.admin import ConfigResource, ConfigResourceType

from kakite.errors import KakiteError

Offsets = dict[TopicPartition, int]

MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS
UNLIMITED = 2**62
USUAL_TOMBSTONE_MS = 24 * HOUR_MS
# Under the limit of Kafka's default topic, and of Event Hubs.
SAFE_MESSAGE_BYTES = 1_000_000
_SET_ON_TOPIC = "DYNAMIC_TOPIC_CONFIG"


class MissingPermissionError(KakiteError):
    pass


@dataclass(frozen=True)
class Topic:
    name: str
    partitions: int
    replicas: int
    config: Mapping[str, str]  # a managed cluster reports only some settings, or none
    overrides: Collection[str]  # the settings that are not the cluster's defaults

    @property
    def size_limit(self) -> str:
        """The setting that bounds a record's size, which must also fit in one segment."""
        largest = int(self.config.get("max.message.bytes", SAFE_MESSAGE_BYTES))
        return "segment.bytes" if self._limit("segment.bytes") < largest else "max.message.bytes"

    @property
    def max_bytes(self) -> int:
        return int(self.config.get(self.size_limit, SAFE_MESSAGE_BYTES))

    @property
    def cleanup_policy(self) -> str:
        return self.config.get("cleanup.policy", "delete")

    @property
    def compacted(self) -> bool:
        return "compact" in self.cleanup_policy

    @property
    def retention_ms(self) -> int:
        return self._limit("retention.ms") if "delete" in self.cleanup_policy else UNLIMITED

    @property
    def tombstone_ms(self) -> int:
        """How long a reader may stay away and still see every tombstone."""
        kept = self.config.get("delete.retention.ms", USUAL_TOMBSTONE_MS)
        return int(kept) if self.compacted else UNLIMITED

    def partition_for(self, source_partition: int) -> TopicPartition:
        return TopicPartition(self.name, source_partition % self.partitions)

    def retained_timestamps(self, now: int) -> range:
        """The timestamps that the topic will neither refuse nor delete at once."""
        either_way = self._limit("message.timestamp.difference.max.ms")  # before Kafka 4
        behind = min(self._limit("message.timestamp.before.max.ms"), either_way)
        ahead = min(self._limit("message.timestamp.after.max.ms"), either_way)
        behind = min(behind, self.retention_ms)
        # The margins leave readers time, and allow for the broker's clock.
        behind -= min(behind // 10, HOUR_MS)
        ahead -= min(ahead // 10, MINUTE_MS)
        return range(max(0, now - behind), now + ahead + 1)

    def _limit(self, name: str) -> int:
        limit = int(self.config.get(name, -1))
        return UNLIMITED if limit < 0 else limit


def count_partitions(admin: KafkaAdminClient, topic: str, needs: Collection[str]) -> int:
    """Zero if the topic does not exist. `needs` are the permissions that must be held on it."""
    return len(_metadata(admin, topic, needs)["partitions"])


def readable_partitions(admin: KafkaAdminClient, topics: Iterable[str]) -> list[TopicPartition]:
    partitions: list[TopicPartition] = []
    for topic in sorted(set(topics)):
        if not (count := count_partitions(admin, topic, needs=["READ"])):
            raise KakiteError(f"topic {topic} does not exist: check its name, or create it")
        partitions += (TopicPartition(topic, number) for number in range(count))
    return partitions


def topic_id(admin: KafkaAdminClient, topic: str) -> str | None:
    """What tells it from an earlier topic of its name. Brokers before Kafka 2.8 give none."""
    found = _metadata(admin, topic, needs=[]).get("topic_id")
    return str(found) if found else None


def list_offsets(
    admin: KafkaAdminClient,
    partitions: Iterable[TopicPartition],
    at: OffsetSpec | int,
    isolation: str = "read_committed",
) -> Offsets:
    found = admin.list_partition_offsets(dict.fromkeys(partitions, at), isolation)
    return {partition: answer.offset for partition, answer in found.items()}


def group_offsets(admin: KafkaAdminClient, group: str) -> dict[TopicPartition, OffsetAndMetadata]:
    offsets: dict[TopicPartition, OffsetAndMetadata] = admin.list_group_offsets(group)[group]
    return offsets


def describe_if_allowed(admin: KafkaAdminClient, name: str) -> Topic | None:
    """None if its settings are kept from us. Reading a topic does not need DescribeConfigs."""
    try:
        topic = describe(admin, name, ["DESCRIBE_CONFIGS"])
    except MissingPermissionError:
        return None
    return topic if topic.config else None


def describe(admin: KafkaAdminClient, name: str, needs: Collection[str]) -> Topic:
    metadata = _metadata(admin, name, needs)
    partitions = metadata["partitions"]
    resource = ConfigResource(ConfigResourceType.TOPIC, name)
    entries = admin.describe_configs([resource], config_filter="all")["topic"][name]
    # A broker may not yet have heard of a new topic. If it tells no permissions, it may also
    # withhold the settings for good.
    if not partitions or (not entries and metadata.get("authorized_operations")):
        raise errors.UnknownTopicOrPartitionError(name)
    config = values_of(entries)
    return Topic(
        name,
        len(partitions),
        replicas=len(partitions[0]["replica_nodes"]),
        config=config,
        overrides={key for key in config if entries[key]["config_source"] == _SET_ON_TOPIC},
    )


def values_of(entries: Mapping[str, Any]) -> dict[str, str]:
    """The settings that a broker's answer gives a value for."""
    return {name: entry["value"] for name, entry in entries.items() if entry["value"] is not None}


def _metadata(admin: KafkaAdminClient, topic: str, needs: Collection[str]) -> Any:
    [metadata] = admin.describe_topics([topic])
    error = errors.for_code(metadata["error_code"])
    if error is errors.TopicAuthorizationFailedError:  # Kafka hides a topic from a stranger
        held: Collection[str] = ()
    elif error in (errors.NoError, errors.UnknownTopicOrPartitionError):
        # Metadata before version 8 tells no permissions. A missing one shows when it is used.
        held = (metadata["partitions"] and metadata.get("authorized_operations")) or needs
    else:
        raise error(topic)
    if missing := [need.title().replace("_", "") for need in needs if need not in held]:
        raise MissingPermissionError(
            f"missing permission: {' and '.join(missing)} on topic {topic}"
        )
    return metadata
