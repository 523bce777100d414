"""One input partition's memory, and its records in the writers topic and the state topic."""

import logging
import struct
from itertools import islice

from kafka import TopicPartition

from kakite.kafka.client.packing import Message
from kakite.kafka.client.topics import Topic
from kakite.kafka.service.partitions import label
from kakite.kafka.service.settings import RunSettings
from kakite.kafka.service.state import State
from kakite.kafka.service.writers.topic import KEY, stream_of, value_prefix
from kakite.mix.state import UnusableStateError, require
from kakite.writers import saved
from kakite.writers.memory import Memory
from kakite.writers.notes import Notes

log = logging.getLogger(__name__)

TOMBSTONES_AT_ONCE = 5000
_HOME = struct.Struct(">I")


class Stream:
    """`offset` is where the input stands, and `state` the checkpoint that Kafka holds for it.

    `home` is its partition of the writers topic. That stays the same when partitions are added.
    """

    def __init__(
        self,
        settings: RunSettings,
        source: TopicPartition,
        topic: Topic,
        memory: Memory,
        offset: int,
        state: State | None,
    ) -> None:
        self.memory, self.offset, self.state = memory, offset, state
        self.id, self.home = stream_of(settings, source), topic.partition_for(source.partition)
        self._name, self._field = label(source), settings.writer_field or ""
        self._numbers = self._set_aside = range(0)
        self.why_afresh: str | None = None
        try:
            self._resume(topic)
        except UnusableStateError as error:
            self.why_afresh = str(error)

    @property
    def has_changes(self) -> bool:
        return bool(self.memory.changes or self._set_aside)

    def restore(self, number: int, note: bytes | None) -> None:
        if number in self._numbers:
            self.memory.notes.put(number, note)
        elif self.why_afresh:
            seen = self._set_aside or range(number, number)
            self._set_aside = range(min(seen.start, number), max(seen.stop, number + 1))

    def restored(self) -> None:
        memory = self.memory
        if not self.why_afresh:
            memory.notes.index(self._numbers.stop)
            memory.expire()
            log.info(
                "writers restored", extra={"stream": self._name, "writers": memory.notes.writers}
            )
        elif self._set_aside:
            memory.notes = Notes(memory.notes.layout, first=self._set_aside.stop)
            log.warning(
                "writers set aside", extra={"stream": self._name, "reason": self.why_afresh}
            )
        memory.changes = {}

    def forget(self, number: int) -> None:
        """With this note go its writer's others, which may be too new for `forget` to have seen."""
        if note := self.memory.notes.get(number):
            self.memory.forget(note.writer)
            log.info("writer forgotten", extra={"stream": self._name})

    def checkpoint(self, offset: int) -> State:
        """To be committed with the input's offset, and with `take_changes`."""
        checkpoint = _HOME.pack(self.home.partition) + saved.checkpoint(self.memory, self._field)
        self.offset, self.state = offset, State(offset, checkpoint)
        return self.state

    def take_changes(self, now: int) -> list[Message]:
        """The records that bring the writers topic up to date."""
        changes, self.memory.changes = self.memory.changes or {}, {}
        changes |= dict.fromkeys(islice(self._set_aside, TOMBSTONES_AT_ONCE))
        self._set_aside = self._set_aside[TOMBSTONES_AT_ONCE:]
        prefix = value_prefix(self.memory.hasher)
        return [
            (now, KEY.pack(self.id, number), note and prefix + note, [])
            for number, note in changes.items()
        ]

    def _resume(self, topic: Topic) -> None:
        if self.state is None:
            raise UnusableStateError("the state topic has no checkpoint of them")
        require(len(self.state.saved) > _HOME.size)
        self.home = topic.partition_for(*_HOME.unpack_from(self.state.saved))
        require(self.state.offset == self.offset, "the group's offset moved without them")
        self._numbers = saved.resume(self.memory, self._field, self.state.saved[_HOME.size :])
