"""The terms that a model knows, and the column of each."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import groupby

import numpy as np

from kakite.arrays import Ints, Keys, Mask
from kakite.text.families import AnalysedTexts, Family
from kakite.text.tape import END, keys_of

_SLOTS_PER_TERM = 4
_SHARED_SLOT = -1
# Any odd factor keeps keys distinct, and a large one gives them new slots.
_STIR = np.uint64(0xD6E8FEB86659FD93)
_LEARNING_BATCH_CHARACTERS = 200_000


@cache
def salt(kind: str) -> np.uint64:
    """Added to keys, to keep the word 私 apart from the character 私."""
    return np.uint64(zlib.crc32(kind.encode()) * 0x1_0000_0001)


class Vocabulary:
    """Real strings by kind of term. Columns follow the order of `terms`."""

    def __init__(self, terms: Mapping[str, Sequence[str]]) -> None:
        self.terms = terms

    def __len__(self) -> int:
        return sum(map(len, self.terms.values()))

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """The kind and the term of each column."""
        return ((kind, term) for kind, terms in self.terms.items() for term in terms)

    def select(self, keep: Mask) -> "Vocabulary":
        kept: dict[str, list[str]] = {kind: [] for kind in self.terms}
        for (kind, term), wanted in zip(self, keep.tolist(), strict=True):
            if wanted:
                kept[kind].append(term)
        return Vocabulary(kept)

    def find(self, keys: Keys) -> tuple[Ints, Mask]:
        """The column of each salted key, and whether the key is known at all."""
        columns = self._table.candidates(keys)
        return columns, self._keys.take(columns) == keys

    @cached_property
    def _keys(self) -> Keys:
        return np.concatenate([keys_of(terms) + salt(kind) for kind, terms in self.terms.items()])

    @cached_property
    def _table(self) -> "_HashTable":
        return _HashTable(*np.unique(self._keys, return_index=True))


class _HashTable:
    """A hash table for arrays of distinct keys. Those that share a slot go to a smaller table."""

    def __init__(self, keys: Keys, columns: Ints) -> None:
        bits = (_SLOTS_PER_TERM * len(keys) + 1).bit_length()
        self._shift = np.uint64(64 - bits)
        slots = self._slots(keys)
        shared = np.bincount(slots)[slots] > 1
        self._columns = np.zeros(1 << bits, dtype=np.int32)
        self._columns[slots] = np.where(shared, _SHARED_SLOT, columns)
        self._overflow = _HashTable(keys[shared] * _STIR, columns[shared]) if shared.any() else None

    def _slots(self, keys: Keys) -> Ints:
        return (keys >> self._shift).view(np.int64)

    def candidates(self, keys: Keys) -> Ints:
        """The column of each key that the table holds, and some column for any other."""
        columns = self._columns.take(self._slots(keys))
        [shared] = (columns == _SHARED_SLOT).nonzero()
        if self._overflow and len(shared):
            columns[shared] = self._overflow.candidates(keys.take(shared) * _STIR)
        return columns


def learn_vocabulary(
    families: Sequence[Family], texts: Sequence[str], writers: Ints, min_writers: int
) -> Vocabulary:
    """The terms that at least `min_writers` writers use, sorted within each kind.

    `texts` are normalised, and `writers`, shape (texts,), numbers the writer of each.
    """
    tallies = {family: _WriterCounts() for family in families}
    for rows in _whole_writers(texts, writers):
        batch = AnalysedTexts([texts[row] for row in rows])
        for family, tally in tallies.items():
            tally.add(family, batch, writers[rows])
    return Vocabulary({family.kind: tally.terms(min_writers) for family, tally in tallies.items()})


def _whole_writers(texts: Sequence[str], writers: Ints) -> Iterator[list[int]]:
    """Rows in batches that never divide a writer, so that the batches' counts can be summed."""
    rows: list[int] = []
    characters = 0
    for _, group in groupby(np.argsort(writers, kind="stable").tolist(), key=writers.__getitem__):
        own = list(group)
        rows += own
        characters += sum(len(texts[row]) for row in own)
        if characters >= _LEARNING_BATCH_CHARACTERS:
            yield rows
            rows, characters = [], 0
    if rows:
        yield rows


class _WriterCounts:
    """How many writers use each key, and one place where its term is spelled out."""

    def __init__(self) -> None:
        self._tapes: list[str] = []
        self._keys: list[Keys] = []
        self._writers: list[Ints] = []
        self._places: list[Ints] = []

    def add(self, family: Family, batch: AnalysedTexts, writers: Ints) -> None:
        for spans in family.spans(batch):
            keys = spans.keys()
            _, once_a_writer = np.unique(keys + writers[spans.row].astype(np.uint64), True)
            unique, first, counts = np.unique(keys[once_a_writer], True, return_counts=True)
            start, stop = (bound[once_a_writer[first]] for bound in spans.bounds())
            tape = np.full(len(unique), len(self._tapes), dtype=np.int32)
            self._tapes.append(spans.tape.text)
            self._keys.append(unique)
            self._writers.append(counts.astype(np.int32))
            self._places.append(np.column_stack((tape, start, stop)))

    def terms(self, min_writers: int) -> list[str]:
        _, first, which = np.unique(np.concatenate(self._keys), True, True)
        common = np.bincount(which, np.concatenate(self._writers)) >= min_writers
        places = np.concatenate(self._places)[first[common]].tolist()
        terms = (self._tapes[tape][start:stop] for tape, start, stop in places)
        return sorted(term for term in terms if END not in term and term.strip())
