"""The one check that the fields which settings name are in the records.

It finds and words what is wrong. Each interface decides whether that is a reason to stop.
"""

import logging
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from kakite.records.census import Census, take_census
from kakite.records.names import Names
from kakite.records.record import KEY, Rejected
from kakite.records.unread import UnreadCounts
from kakite.settings import flag

log = logging.getLogger(__name__)

# So many records without a field are no accident.
ENOUGH = 20
WARN_EVERY_S = 60

TEXT, KEEP, LABEL, WRITER = "text_field", "keep_field", "label_field", "writer_field"
TIME, CONTEXT, KEY_FIELD = "time_field", "context_field", "key_field"
_FLAG = re.compile(r"(?<= )--([a-z-]+)")

# The paths that each setting names.
Asked = Mapping[str, Sequence[str]]


class FieldCheck:
    """`unseen` are the paths that no record has had yet. `spell` words a setting's name.

    The names in a `tabular` source all come from one row, which may be someone's answers. So they
    are never listed.
    """

    def __init__(
        self,
        asked: Asked,
        stream: str | None = None,
        spell: Callable[[str], str] = flag,
        tabular: bool = False,
    ) -> None:
        self.asked, self.stream, self.spell, self._tabular = asked, stream, spell, tabular
        # Every published record has the annotation, so it is never a slip to keep it.
        self.unseen = {path for paths in asked.values() for path in paths} - {KEY}
        self.records = self.unreadable = 0
        self.unread = UnreadCounts()
        self._unreadable_as = self._envelope = ""
        self._names = Names()
        self._warned_of: set[str] = set()
        self._without_text, self._names_without_text = 0, Names()
        self._next_warning = 0.0

    def inspect(
        self, records: Sequence[Mapping[str, Any]], rejected: Iterable[Rejected] = ()
    ) -> None:
        self.add(take_census(records, self.unseen, self.asked.get(TEXT, ()), rejected))

    def add(self, census: Census) -> None:
        self.unseen &= census.absent
        self.records += census.records
        self.unreadable += census.unreadable
        self._unreadable_as = self._unreadable_as or census.unreadable_as
        self.unread.counts.update(census.unread)
        self._envelope = self._envelope or census.envelope
        self._names.add(census.names)
        self._without_text += census.without_text
        self._names_without_text.add(census.names_without_text)

    @property
    def values(self) -> int:
        return self.records + self.unreadable

    def missing(self, settings: Iterable[str]) -> list[tuple[str, str]]:
        """Each of these settings that names an unseen path, with that path."""
        named = ((name, path) for name in settings for path in self.asked.get(name, ()))
        return [(name, path) for name, path in named if path in self.unseen]

    def suggestion(self, setting: str, path: str) -> str | None:
        return self._names.nearest(path, besides=self.asked[setting])

    def explain(self, missing: Sequence[tuple[str, str]]) -> str:
        findings = "; ".join(
            f"{self.spell(setting)}: no record has the field {path}"
            + _hint(self.suggestion(setting, path))
            for setting, path in missing
        )
        return findings + self._listing(self._names)

    @property
    def text_problem(self) -> str | None:
        """Why the stream cannot be read at all, if values came and none had a text field."""
        if not (self.values and self._has_none_of(TEXT)):
            return None
        paths = [path + _hint(self.suggestion(TEXT, path)) for path in self.asked[TEXT]]
        wrong_format = self.unreadable > self.records
        wrong_field = self._envelope or f"a wrong {self.spell(TEXT)}"
        cause = self._unreadable_as if wrong_format else wrong_field
        return (
            f"none of the first {self.values:,} records has the text field {' or '.join(paths)}. "
            f"Likely cause: {cause}{self._listing(self._names)}"
        )

    @property
    def keep_problem(self) -> str | None:
        """A kept field may be optional. It is a slip if nothing is kept, or if it has a twin."""
        slips = [
            each
            for each in self.missing([KEEP])
            if self._has_none_of(KEEP) or self.suggestion(*each)
        ]
        return self.explain(slips) if slips and self.records else None

    def watch(self) -> None:
        """Like `warn`, for a stream that goes on, where a sparse field may yet come."""
        if self.records >= ENOUGH or any(self.suggestion(*each) for each in self._unwarned()):
            self._warn_of_unseen()
        self._warn_of_lost_text()
        self._warn_of_unread()

    def warn(self) -> None:
        """Log each unseen field once, and records without a text field at most once a minute."""
        self._warn_of_unseen()
        self._warn_of_lost_text()
        self._warn_of_unread()

    def close(self) -> None:
        """Log all that is left to say."""
        self._next_warning = 0.0
        self._warn_of_unread(final=True)
        self.warn()

    def _warn_of_unread(self, final: bool = False) -> None:
        for line in self.unread.news(final):
            self._log(_FLAG.sub(lambda name: self.spell(name[1].replace("-", "_")), line))

    def _warn_of_unseen(self) -> None:
        if self._envelope and self._envelope not in self._warned_of:
            self._warned_of.add(self._envelope)
            self._log(f"the records look like {self._envelope}")
        if self.records and self.unseen and (missing := self._unwarned()):
            paths = [path for _, path in missing]
            self._warned_of.update(paths)
            self._log(self.explain(missing), fields=paths)

    def _warn_of_lost_text(self) -> None:
        if self._without_text and time.monotonic() >= self._next_warning:
            names, count = self._names_without_text, self._without_text
            paths = " or ".join(path + _hint(names.nearest(path)) for path in self.asked[TEXT])
            finding = f"{self.spell(TEXT)}: {count:,} records lack the field {paths}"
            self._log(finding + self._listing(names), records=count)
            self._without_text, self._names_without_text = 0, Names()
            self._next_warning = time.monotonic() + WARN_EVERY_S

    def _listing(self, names: Names) -> str:
        if self._tabular:
            return ". `kakite fields` lists a file's columns"
        return f". Fields seen: {', '.join(shared)}" if (shared := names.shared) else ""

    def _log(self, finding: str, **extra: object) -> None:
        log.warning(finding, extra=extra | ({"stream": self.stream} if self.stream else {}))

    def _unwarned(self) -> list[tuple[str, str]]:
        # With no text field at all, the count of records without one says the same.
        settings = [name for name in self.asked if name != TEXT or not self._has_none_of(TEXT)]
        return [each for each in self.missing(settings) if each[1] not in self._warned_of]

    def _has_none_of(self, setting: str) -> bool:
        paths = self.asked.get(setting, ())
        return bool(paths) and self.unseen.issuperset(paths)


def _hint(suggestion: str | None) -> str:
    return f" (did you mean {suggestion}?)" if suggestion else ""
