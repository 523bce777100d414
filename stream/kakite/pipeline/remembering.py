"""A partition's tracker together with its memory of writers."""

from kakite.mix.tracker import Tracker
from kakite.writers.memory import Memory


class RememberingTracker(Tracker):
    """Knows writers by the serial numbers that the memory gives, which say nothing of their ids.

    `save` leaves the memory out.
    """

    memory: Memory

    def forget_recent_writers(self) -> None:
        """For a restored tracker whose memory is new. It may hold unkeyed hashes of ids."""
        self._repeats.writers.hashes.clear()


def memory_of(tracker: Tracker) -> Memory | None:
    return tracker.memory if isinstance(tracker, RememberingTracker) else None
