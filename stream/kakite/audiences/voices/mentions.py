"""The terms of each text, beside what is known of its writer. Any question can be asked of them."""

import hashlib
from collections import deque
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kakite.arrays import Ints
from kakite.audiences.layout import UNDATED, Layout, Saved, StructuredArray
from kakite.audiences.read.entry import Entry
from kakite.audiences.read.rows import ParsedRows, RowReader, Segment
from kakite.audiences.settings import TallySettings
from kakite.audiences.tally.ledger import Ledger
from kakite.audiences.voices.copies import HASHES
from kakite.audiences.voices.said import Said, said_in
from kakite.audiences.voices.vocabulary import Vocabulary
from kakite.errors import KakiteError
from kakite.records.fields import text_of
from kakite.text.terms import KEYS

MAX_TEXTS = 3_000_000
LIVE_TEXTS = 200_000
# A long text counts towards those limits once for every so many terms.
TERMS_PER_TEXT = 40

_LETTERS_PER_TERM = 8  # more than most texts have
_READ_AT_ONCE = 1000

ANONYMOUS = 0
_SERIALS = 2**31  # what a row's `segment` can hold

Spread = Callable[..., Iterable[Said]]  # `map`, or that of a pool


@dataclass(frozen=True)
class Scope:
    """Texts with these values of `--by` fields, in these days, and with at most this number."""

    segment: Mapping[str, str | None] = field(default_factory=dict)
    days: tuple[int, int] | None = None  # the ordinals of the first and the last
    at_most: tuple[str, float] | None = None  # a `--mean-field`, and its limit


@dataclass(frozen=True)
class Texts:
    """`terms` is (texts, KEYS). `wording` has the texts themselves, or else None for each."""

    rows: StructuredArray
    terms: sparse.csr_array
    wording: NDArray[np.object_]

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.rows for part in parts]),
            sparse.vstack([part.terms for part in parts], format="csr"),
            np.concatenate([part.wording for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, places: Ints) -> "Texts":
        """`places` ascend, so all of them are the texts as they stand."""
        if len(places) == len(self):
            return self
        return Texts(self.rows[places], self.terms[places], self.wording[places])

    @property
    def size(self) -> int:
        return int(self.rows["size"].sum())


class Mentions:
    """Past its limit it refuses or, if `live`, forgets the texts that came first.

    Texts are `waiting` until their terms are read. So several processes can share that work, and
    texts that a long backlog pushes out cost almost nothing.
    """

    def __init__(
        self, settings: TallySettings, live: bool = False, keeps_wording: bool = False
    ) -> None:
        self.settings = settings
        self.layout = Layout({})
        self.vocabulary = Vocabulary()
        self.segments: dict[Segment, int] = {}
        self.forgotten = self.with_text = self.without_text = 0  # of the records that were scored
        self._live, self._keeps_wording = live, keeps_wording
        self._room = TERMS_PER_TEXT * (LIVE_TEXTS if live else MAX_TEXTS)
        self._ledger = Ledger(bool(settings.id_field), len(settings.mean_field))
        self._parts: list[Texts] = []
        self.waiting: deque[Texts] = deque()
        self._taken_back: list[int] = []
        self._serial = self._size = 0

    def add(self, entries: Sequence[Entry], batch: ParsedRows, reader: RowReader) -> None:
        """`batch` is what `reader` made of the entries."""
        if len(rows := batch.rows.copy()):
            self.layout = reader.layout
            # The ledger gives back whole rows, so each carries its number through it.
            rows["segment"] = (self._serial + np.arange(len(rows))) % _SERIALS
            self._serial += len(rows)
        batch = replace(batch, rows=rows)
        if len(rows) and len(scored := np.flatnonzero(rows["p"].any(axis=1))):
            self.waiting.append(self._unread(batch, scored))
            self._size += self.waiting[-1].size
        if undone := self._ledger.enter(entries, batch)[1]:
            self._taken_back += np.frombuffer(undone, self.layout.row)["segment"].tolist()
        # Some slack, or a full store would be copied for every batch.
        if max(self._size, TERMS_PER_TEXT * len(self._taken_back)) > 1.1 * self._room:
            self._settle()

    def read_some(self) -> None:
        self._take(said_in(self.waiting[0].wording))

    def read_all(self, spread: Spread = map) -> None:
        for said in spread(said_in, [texts.wording for texts in self.waiting]):
            self._take(said)

    def within(self, scope: Scope) -> Texts | None:
        self._settle()
        if not self._parts:
            return None
        (texts,) = self._parts
        rows, inside = texts.rows, np.ones(len(texts), bool)
        for path, value in scope.segment.items():
            at = self.settings.by.index(path)
            inside &= np.array([each[at] == value for each in self.segments])[rows["segment"]]
        if scope.days:
            first, last = max(scope.days[0], UNDATED + 1), scope.days[1]
            inside &= (first <= rows["day"]) & (rows["day"] <= last)
        if scope.at_most:
            field, most = scope.at_most
            inside &= rows["value"][:, self.settings.mean_field.index(field)] <= np.float32(most)
        return texts[np.flatnonzero(inside)] if inside.any() else None

    def saved(self, spelt: Container[int]) -> Saved:
        """No text may be waiting. Only the terms whose keys are in `spelt` can be read back."""
        self._settle()
        saved: Saved = {
            "counts": [self.forgotten, self._serial],
            "segments": list(self.segments),
            "vocabulary": self.vocabulary.saved(spelt),
            "ledger": self._ledger.saved(),
        }
        for texts in self._parts:
            saved |= {"rows": texts.rows, "keys": texts.terms.indices, "stops": texts.terms.indptr}
        return saved

    def restore(self, saved: Saved, layout: Layout) -> None:
        self.layout, (self.forgotten, self._serial) = layout, saved["counts"]
        self.segments = {tuple(each): at for at, each in enumerate(saved["segments"])}
        self.vocabulary.restore(saved["vocabulary"])
        self._ledger.restore(saved["ledger"])
        if (rows := saved.get("rows")) is not None:
            terms = _terms(saved["keys"], saved["stops"])
            self._parts = [Texts(rows, terms, np.full(len(rows), None))]
            self._size = self._parts[0].size

    def _unread(self, batch: ParsedRows, places: Ints) -> Texts:
        """With no terms yet, and with their wording as it was given."""
        given = (text_of(batch.records[at], self.settings.text_field) for at in places)
        wording = [each if isinstance(each, str) else "" for each in given]
        read, known = batch.rows[places], self.segments
        rows = np.zeros(len(places), _row(read.dtype))
        for name in ("day", "p", "declared", "value"):
            rows[name] = read[name]
        rows["serial"] = read["segment"]
        rows["size"] = [max(len(each) // _LETTERS_PER_TERM, TERMS_PER_TEXT) for each in wording]
        rows["writer"] = [_hashed(batch.writers[at]) for at in places]
        rows["segment"] = [known.setdefault(batch.segments[at], len(known)) for at in places]
        return Texts(
            rows, sparse.csr_array((len(rows), KEYS), dtype=bool), np.array(wording, object)
        )

    def _take(self, said: Said) -> None:
        """`said` is of the first texts that wait."""
        unread = self.waiting.popleft()
        self.vocabulary.add(said.uses)
        rows = unread.rows.copy()
        rows["signature"] = said.signatures
        rows["size"] = np.maximum(np.diff(said.stops), TERMS_PER_TEXT)
        kept = np.array(said.wording if self._keeps_wording else [None] * len(rows), object)
        # A record whose text was dropped says nothing of any term.
        worded = np.flatnonzero([*map(bool, said.wording)])
        texts = Texts(rows, _terms(said.keys, said.stops), kept)[worded]
        self._parts.append(texts)
        self._size += texts.size - unread.size
        self.with_text += len(texts)
        self.without_text += len(rows) - len(texts)

    def _settle(self) -> None:
        """Keep the texts that stand and fit, and make one part of those that have been read."""
        parts, read = [*self._parts, *self.waiting], sum(map(len, self._parts))
        if not parts or (len(self._parts) <= 1 and not self._taken_back and self._fits):
            self._taken_back.clear()
            return
        texts, self._parts = Texts.joined(parts), []
        del parts
        standing = np.flatnonzero(~np.isin(texts.rows["serial"], self._taken_back))
        fits = texts.rows["size"][standing][::-1].cumsum()[::-1] <= self._room
        if not (self._live or fits.all()):
            raise KakiteError(
                f"there are more than {MAX_TEXTS:,} texts, or more than {self._room:,} terms in "
                "them; choose fewer with --where"
            )
        self.forgotten += int(np.sum(~fits))
        texts, read = texts[standing[fits]], int(np.sum(standing[fits] < read))
        used, texts.rows["segment"] = np.unique(texts.rows["segment"], return_inverse=True)
        names = list(self.segments)
        self.segments = {names[old]: new for new, old in enumerate(used.tolist())}
        done, *waiting = np.split(np.arange(len(texts)), range(read, len(texts), _READ_AT_ONCE))
        self._parts, self.waiting = [texts[done]], deque(texts[each] for each in waiting)
        self._taken_back, self._size = [], texts.size

    @property
    def _fits(self) -> bool:
        return self._size <= self._room


def _row(read: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype(
        [
            *((name, read[name]) for name in ("segment", "day", "p", "declared")),
            ("value", "f4", read["value"].shape),
            ("serial", "i4"),
            ("size", "i4"),  # what it counts towards the limit
            ("writer", "u8"),
            ("signature", "u1", (HASHES,)),
        ]
    )


def _terms(keys: Ints, stops: Ints) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(keys), bool), keys, stops), (len(stops) - 1, KEYS))


def _hashed(writer: str | None) -> int:
    if writer is None:
        return ANONYMOUS
    return int.from_bytes(hashlib.blake2b(writer.encode(errors="replace"), digest_size=8).digest())
