"""The memories of a worker's partitions, kept the same as the writers topic."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from kafka import KafkaAdminClient, OffsetSpec, TopicPartition
from kafka.errors import KafkaTimeoutError

from kakite.kafka.client.changelog import Change, ChangelogConsumer
from kakite.kafka.client.clients import open_changelog
from kakite.kafka.client.packing import Message
from kakite.kafka.client.read import PATIENCE_S, POLL_MS
from kakite.kafka.client.topics import Offsets, Topic, list_offsets
from kakite.kafka.service.partitions import PartitionProgress
from kakite.kafka.service.settings import RunSettings
from kakite.kafka.service.state import WRITERS, load_states, state_key, state_partition
from kakite.kafka.service.writers.stream import Stream
from kakite.kafka.service.writers.sweep import Sweep
from kakite.kafka.service.writers.topic import read_change, value_prefix
from kakite.pipeline.remembering import RememberingTracker
from kakite.writers.memory import Hasher, Memory, life_s

Owned = Mapping[TopicPartition, PartitionProgress]

RESTORE_SLICE_S = 1
LISTEN_EVERY_S = 0.25


class Memories:
    """Lasts as long as the worker's clients, so a rebalance restores only partitions that are new.

    Any failed commit replaces those clients, and with them what it had taken in.
    """

    def __init__(
        self, settings: RunSettings, days: float, admin: KafkaAdminClient, reader: ChangelogConsumer
    ) -> None:
        self._settings, self._days, self._admin, self._reader = settings, days, admin, reader
        self._key = settings.read_writer_key()
        self._prefix = value_prefix(Hasher(self._key))
        self._streams: dict[TopicPartition, Stream] = {}
        # These three are by partition of the writers topic.
        self._ends: Offsets = {}
        self._sweeps: dict[TopicPartition, Sweep] = {}
        self._expired: dict[TopicPartition, list[bytes]] = {}
        self._heard_at = self._listened_at = 0.0

    @property
    def restoring(self) -> bool:
        return bool(self._ends)

    def take_up(self, owned: Owned, topic: Topic) -> None:
        """Give each tracker its memory, which is not to be used while `restoring`."""
        states = load_states(self._admin, self._settings, owned, WRITERS)
        trackers = {
            at: x.tracker for at, x in owned.items() if isinstance(x.tracker, RememberingTracker)
        }
        streams: dict[TopicPartition, Stream] = {}
        for at, tracker in trackers.items():
            memory = Memory(tracker.model, self._days, self._key)
            streams[at] = Stream(self._settings, at, topic, memory, owned[at].start, states.get(at))
        held = {(at, x.home, x.offset, x.state) for at, x in self._streams.items()}
        unread = {
            x.home for at, x in streams.items() if (at, x.home, x.offset, x.state) not in held
        }
        self._streams = {
            at: x if x.home in unread else self._streams[at] for at, x in streams.items()
        }
        for at, tracker in trackers.items():
            tracker.memory = self._streams[at].memory
            if streams[at].why_afresh:
                tracker.forget_recent_writers()
        self._assign({stream.home for stream in streams.values()}, unread)

    def restore_some(self) -> bool:
        """Read for a moment, and say whether that got anywhere."""
        began, before = time.monotonic(), self._positions()
        while self._ends and time.monotonic() < began + RESTORE_SLICE_S:
            for home, position in self._positions().items():
                if position >= self._ends[home]:
                    self._restored(home)
            self._read(POLL_MS if self._ends else 0)
        if moved := self._positions() != before:
            self._heard_at = time.monotonic()
        elif time.monotonic() > self._heard_at + PATIENCE_S:
            raise KafkaTimeoutError(f"no records came from {self._settings.writers}")
        return moved

    def tidy(self) -> set[TopicPartition]:
        """Forget and expire. Gives the input partitions that then have something to commit."""
        if time.monotonic() >= self._listened_at + LISTEN_EVERY_S:
            self._listened_at = time.monotonic()
            self._read(0)
        for home, sweep in self._sweeps.items():
            self._expired[home] = self._expired.get(home) or sweep.expired(self._admin)
        for stream in self._streams.values():
            stream.memory.expire()
        return {at for at, x in self._streams.items() if x.has_changes or self._expired[x.home]}

    def take_changes(self, moved: Owned, now: int) -> dict[TopicPartition, list[Message]]:
        """What must be committed with these partitions' offsets."""
        messages: dict[TopicPartition, list[Message]] = defaultdict(list)
        for source, progress in moved.items():
            stream = self._streams[source]
            expired = self._expired.pop(stream.home, ())
            messages[stream.home] += stream.take_changes(now)
            messages[stream.home] += [(now, key, None, []) for key in expired]
            key = state_key(self._settings, source, WRITERS)
            state = stream.checkpoint(progress.offset)
            messages[state_partition(self._settings)].append((now, key, state.encode(), []))
        return messages

    def _assign(self, homes: set[TopicPartition], unread: set[TopicPartition]) -> None:
        reader = self._reader
        going_on = {home: reader.position(home, PATIENCE_S * 1000) for home in homes - unread}
        ends: Offsets = {}
        firsts: Offsets = {}
        if unread:
            # Another worker's open transaction can hide the last owner's notes from read_committed.
            ends = list_offsets(self._admin, unread, OffsetSpec.LATEST, "read_uncommitted")
            firsts = list_offsets(self._admin, unread, OffsetSpec.EARLIEST)
        reader.assign(list(homes))
        for home, offset in (going_on | firsts).items():
            reader.seek(home, offset)
        reader.tailing &= homes - unread
        self._ends = {at: end for at, end in self._ends.items() if at in homes} | ends
        life = life_s(self._days)
        self._sweeps = {x: self._sweeps.get(x) or Sweep(self._settings, x, life) for x in homes}
        self._heard_at = time.monotonic()

    def _positions(self) -> Offsets:
        return {home: self._reader.position(home, POLL_MS) or 0 for home in self._ends}

    def _restored(self, home: TopicPartition) -> None:
        del self._ends[home]
        self._reader.tailing.add(home)
        for stream in self._streams_in(home).values():
            stream.restored()

    def _streams_in(self, home: TopicPartition) -> dict[bytes, Stream]:
        return {stream.id: stream for stream in self._streams.values() if stream.home == home}

    def _read(self, timeout_ms: int) -> None:
        if self._streams:
            for home, changes in self._reader.poll(timeout_ms).items():
                self._apply(home, changes)

    def _apply(self, home: TopicPartition, changes: list[Change]) -> None:
        """Once a partition is restored, only `forget` writes to it outside a transaction."""
        streams, prefix, restoring = self._streams_in(home), self._prefix, home in self._ends
        for change in changes:
            name, number, note = read_change(home.topic, change, prefix)
            if (stream := streams.get(name)) and restoring:
                stream.restore(number, note)
            elif stream and note is None:
                stream.forget(number)


@contextmanager
def open_memories(settings: RunSettings, admin: KafkaAdminClient) -> Iterator[Memories | None]:
    """None unless writers are remembered."""
    if not settings.remember_writers:
        yield None
        return
    with open_changelog(settings) as reader:
        yield Memories(settings, settings.remember_writers, admin, reader)
