"""All that has been counted: one thread adds records, and another takes views."""

import logging
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Lock

from kakite.audiences.layout import Layout, Saved
from kakite.audiences.periods import name_of
from kakite.audiences.read.entry import Entry
from kakite.audiences.tally.tally import Tally
from kakite.audiences.voices.mentions import Mentions, Scope
from kakite.audiences.voices.sample import Sample
from kakite.dashboard.changes import Changes
from kakite.dashboard.question import Question
from kakite.dashboard.rows import Json
from kakite.dashboard.settings import DashboardSettings
from kakite.dashboard.view import describe
from kakite.files import lines

log = logging.getLogger(__name__)

LOGGED_PROBLEMS = 20


class Board:
    def __init__(self, settings: DashboardSettings) -> None:
        self.settings = settings
        self.entries = 0
        self.version = _new_version()  # a view stays true for as long as this stands still
        self._problems = self._earlier_problems = 0
        self._tally = Tally(settings, "day", endless=True)
        self._mentions = Mentions(settings, live=True)
        self._changes = Changes()
        self._lock = Lock()

    def add(self, entries: Sequence[Entry]) -> None:
        reader = self._tally.reader
        with self._lock:
            batch = self._tally.add(entries)
            self._mentions.add(entries, batch, reader)
            if batch.entries:
                self._changes.add(batch, self._tally.horizon)
                reader.audiences  # noqa: B018  # a wrong --audience fails here, and not in a view
            logged = batch.problems[: max(LOGGED_PROBLEMS - self._problems, 0)]
            for problem in [*logged, *reader.unread.news()]:
                log.warning("bad record", extra={"problem": problem})
            reader.check.watch()
            self._problems += len(batch.problems)
            self.entries += len(entries)
            self.version = _new_version()

    def read_words(self, seconds: float) -> bool:
        """Find the terms of waiting texts for about this long, and say whether none is left."""
        deadline = time.monotonic() + seconds
        while True:
            with self._lock:
                if not self._mentions.waiting or time.monotonic() > deadline:
                    return not self._mentions.waiting
                self._mentions.read_some()
                self.version = _new_version()

    @contextmanager
    def saved(self) -> Iterator[Saved]:
        """It holds no text, and spells out only the words that the page might show."""
        with self._lock:
            mentions = self._mentions
            texts = mentions.within(Scope())
            spelt = Sample(texts, mentions.vocabulary).shared_keys() if texts else set()
            yield {
                "counts": [self.entries, self._unreadable],
                "tally": self._tally.saved(),
                "mentions": mentions.saved(spelt),
                "changes": self._changes.saved(),
            }

    def restore(self, saved: Saved) -> None:
        (self.entries, self._earlier_problems), reader = saved["counts"], self._tally.reader
        self._tally.restore(saved["tally"])
        layout = reader.layout if reader.annotations.classes else Layout({})
        self._mentions.restore(saved["mentions"], layout)
        self._changes.restore(saved["changes"])

    def view(self, question: Question) -> Json:
        settings, reader = self.settings, self._tally.reader
        # Reading waits meanwhile, so that it cannot slow the page down.
        with self._lock:
            missing = reader.check.missing(reader.check.asked) if reader.check.records else []
            about: Json = {
                "version": self.version,
                "entries": self.entries,
                "source": settings.topic or ", ".join(map(lines.name_of, settings.files)),
                "model": reader.annotations.model,
                "fields": settings.by,
                "mean_fields": settings.mean_field,
                "field_names": list(settings.field_names.items()),
                "min_size": settings.min_size,
                "problems": self._unreadable,
                "unseen": [(path, reader.check.suggestion(name, path)) for name, path in missing],
                "filtered_out": bool(reader.filter.problem),
                "horizon": name_of(self._tally.horizon, "day"),
            }
            if counted := self._tally.counted():
                about |= describe(counted, self._mentions, self._changes, settings, question)
            return about

    @property
    def _unreadable(self) -> int:
        """Records, and values in them."""
        return self._earlier_problems + self._problems + self._tally.reader.unread.counts.total()


def _new_version() -> str:
    return secrets.token_hex(8)
