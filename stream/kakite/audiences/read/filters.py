"""The records that meet all conditions of `--where`."""

import logging

from kakite.audiences.read.conditions import RECORD_TIME, Condition
from kakite.audiences.read.entry import Entry
from kakite.audiences.settings import TallySettings
from kakite.errors import KakiteError
from kakite.records.record import Record
from kakite.records.unread import Unread, UnreadCounts

log = logging.getLogger(__name__)

WHERE = "where"


class Filter:
    """A record passes if it meets every condition. A value that cannot be read meets none."""

    def __init__(self, settings: TallySettings, unread: UnreadCounts) -> None:
        self._conditions = [Condition(text, settings) for text in settings.where]
        self._unread = unread
        self.tested = self.passed = 0
        self.paths = list(dict.fromkeys(each.path for each in self._conditions if each.path))

    def passes(self, entry: Entry, record: Record, raw: bytes | None) -> bool:
        fails, causes = False, set[tuple[str, Unread]]()
        for condition in self._conditions:
            if isinstance(found := condition.test(entry, record, raw), Unread):
                causes.add((condition.path or RECORD_TIME, found))
            condition.met += found is True
            fails |= found is False
        # A record that another condition keeps out is no loss.
        for path, cause in () if fails else causes:
            self._unread.add(path, cause, entry.place)
        passes = not (fails or causes)
        self.tested += 1
        self.passed += passes
        return passes

    @property
    def problem(self) -> str | None:
        """Which conditions are to blame, if records came and none has passed."""
        if self.passed or not self.tested:
            return None
        unmet = [each for each in self._conditions if not each.met]
        named = (" or " if unmet else " and ").join(
            f"--where {each.text!r}" for each in unmet or self._conditions
        )
        return f"none of the {self.tested:,} records meets {named}"

    @property
    def unmatched(self) -> list[str]:
        """A line for each value that no record has had, since it may be misspelt."""
        return [
            f"--where {each.text!r}: no record has the value {value!r}"
            for each in self._conditions
            for value in each.unmatched
            if self.tested
        ]

    def close(self) -> None:
        if self.problem:
            raise KakiteError(self.problem)
        for line in self.unmatched:
            log.warning(line)
