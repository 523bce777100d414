"""Keeping a board in step with its source, and knowing whether it is."""

import logging
import math
import time
from collections.abc import Iterator
from itertools import chain
from threading import Event
from typing import Literal

from kakite.audiences.read.entry import Entry
from kakite.audiences.read.source import read_entries
from kakite.bookmark import Bookmark
from kakite.dashboard.board import Board
from kakite.dashboard.cache import Cache
from kakite.dashboard.settings import DashboardSettings
from kakite.errors import KakiteError, SourceReplacedError

log = logging.getLogger(__name__)

# A source at its end says so at least every two seconds.
BEHIND_AFTER_S = 4
STALLED_AFTER_S = 6
RETRY_AFTER_S = 1
# How long words may be read before the source has its turn again.
WORDS_TURN_S = 1.5
# Within the ten seconds that Docker gives a process to stop.
LAST_SAVE_S = 8

# In `words`, the figures are current but the lists of words are not yet.
State = Literal["reading", "words", "live", "stalled", "ended"]
Batches = Iterator[list[Entry]]


class Feed:
    """`board` is replaced by an empty one when the source is."""

    def __init__(self, settings: DashboardSettings, cache: Cache | None) -> None:
        self.settings = settings
        self._cache = cache
        self._outcome: State | None = None
        self._closing, self._closed = False, Event()
        self._first = self._from_the_start()

    @property
    def state(self) -> State:
        if self._outcome:
            return self._outcome
        if time.monotonic() - self._waiting_since > STALLED_AFTER_S:
            return "stalled"
        if not self._keeps_up:
            return "reading"
        return "live" if self._has_all_words else "words"

    def run(self) -> None:
        """Until the source ends. A failure of the source as it first was is raised."""
        try:
            self._count(self._from_the_cache() or self._first)
        except SourceReplacedError:
            self._read_replacements()
        self._outcome = "words"
        self.board.read_words(math.inf)
        self._outcome = "ended"
        log.info("the input has ended", extra={"records": self.board.entries})

    def close(self) -> None:
        """Wait for the reading thread to give the cache all that has come."""
        self._closing = True
        if self._cache and self.state == "live":
            self._closed.wait(LAST_SAVE_S)

    @property
    def _keeps_up(self) -> bool:
        return self._idle or time.monotonic() - self._at_end < BEHIND_AFTER_S

    def _from_the_start(self) -> Batches:
        self._at_end = -math.inf  # when all that there was had last been counted
        self._idle = False  # whether nothing has come since
        self._has_all_words = False
        # A large workbook is silent while it opens, but a topic has no such reason.
        self._waiting_since = time.monotonic() if self.settings.topic else math.inf
        self.board, self._bookmark = Board(self.settings), Bookmark()
        return read_entries(self.settings, self._bookmark)

    def _from_the_cache(self) -> Batches | None:
        """The cached board is shown only once the source has taken its bookmark."""
        if not (self._cache and (cached := self._cache.load())):
            return None
        board, bookmark = cached
        batches = read_entries(self.settings, bookmark)
        try:
            first = next(batches)
        except SourceReplacedError:
            self._cache.ignore("the input was replaced, or cannot be read on from where it was")
            return None
        self.board, self._bookmark = board, bookmark
        log.info("reading on from the cache", extra={"records": board.entries})
        return chain([first], batches)

    def _read_replacements(self) -> None:
        """A replacement may be missing or half written for a while, so a failure is waited out."""
        said = None
        while True:
            try:
                return self._count(self._from_the_start())
            except SourceReplacedError:
                said = None
            except (KakiteError, OSError) as error:
                self._outcome = "stalled"
                if str(error) != said:
                    log.warning("waiting for the input", extra={"error": (said := str(error))})
                time.sleep(RETRY_AFTER_S)

    def _count(self, batches: Batches) -> None:
        for entries in batches:
            self._idle, self._waiting_since, self._outcome = not entries, math.inf, None
            if entries:
                self.board.add(entries)
            else:
                self._at_end = time.monotonic()
            # Words cost ten times as much as figures, and only the latest texts' are kept.
            if self._keeps_up:
                self._has_all_words = self.board.read_words(WORDS_TURN_S)
            if not entries and self._has_all_words:
                self._save()
            self._waiting_since = time.monotonic()

    def _save(self) -> None:
        last = self._closing and not self._closed.is_set()
        if self._cache and (last or (not self._closing and self._cache.is_due(self.board))):
            self._cache.save(self.board, self._bookmark)
        if last:
            self._closed.set()
