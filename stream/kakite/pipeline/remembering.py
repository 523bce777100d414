"""A partition's tracker together with its memory of writers."""

import logging

from kakite.mix.state import UnusableStateError
from kakite.mix.tracker import Tracker
from kakite.writers import saved
from kakite.writers.memory import Memory

log = logging.getLogger(__name__)


class RememberingTracker(Tracker):
    """Knows writers by the serial numbers that the memory gives, which say nothing of their ids.

    `save` leaves the memory out.
    """

    memory: Memory

    def restore_memory(self, state: bytes, writer_field: str) -> None:
        """From what `saved.pack` gave. Writers that cannot be used are logged and left alone."""
        try:
            saved.unpack(state, self.memory, writer_field)
        except UnusableStateError as error:
            log.warning("writers set aside", extra={"stream": self.name, "reason": str(error)})
            self.forget_recent_writers()

    def forget_recent_writers(self) -> None:
        """For a restored tracker whose memory is new. It may hold unkeyed hashes of ids."""
        self._repeats.writers.hashes.clear()


def memory_of(tracker: Tracker) -> Memory | None:
    return tracker.memory if isinstance(tracker, RememberingTracker) else None
