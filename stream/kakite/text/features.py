"""The one featurizer, for training and for serving."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from kakite.arrays import Floats, Ints
from kakite.text.families import AnalysedTexts, Family
from kakite.text.sparse import row_sizes, with_values
from kakite.text.vocabulary import Vocabulary, salt

# Larger batches take more memory and are no faster.
_BATCH_CHARACTERS = 64_000
_TINY = np.finfo(np.float32).tiny


@dataclass(frozen=True)
class Recipe:
    """Which terms describe a text, and how a term's count becomes a value.

    Each kind of family appears at most once. `tf` is 1, the count, or 1 + its logarithm.
    """

    families: tuple[Family, ...]
    tf: Literal["binary", "raw", "log"] = "log"
    unit_length: bool = True


@dataclass(frozen=True)
class Featurizer:
    """`scale`, shape (terms,), multiplies each column before rows are given unit length."""

    recipe: Recipe
    vocabulary: Vocabulary
    scale: Floats

    def transform(self, texts: Sequence[str]) -> csr_array:
        """Normalised texts as float32 rows. A row depends on its own text alone, bit for bit."""
        return self.weigh(count_terms(self.recipe.families, self.vocabulary, texts))

    def weigh(self, counts: csr_array) -> csr_array:
        """Turn the result of `count_terms` into feature values."""
        values = self.scale.take(counts.indices).astype(np.float32, copy=False)
        if self.recipe.tf != "binary":
            [repeated] = (counts.data > 1).nonzero()
            times = counts.data[repeated]
            values[repeated] *= times if self.recipe.tf == "raw" else 1 + np.log(times)
        if self.recipe.unit_length:
            _to_unit_length(values, counts)
        return with_values(counts, values)


def count_terms(
    families: Sequence[Family], vocabulary: Vocabulary, texts: Sequence[str]
) -> csr_array:
    """How often each known term occurs in each normalised text, shape (texts, terms)."""
    column_bits = len(vocabulary).bit_length()
    # The leading zero starts `indptr`.
    parts: list[tuple[Ints, Ints, Ints]] = [
        (np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(1, np.int32))
    ]
    for batch in _batches(texts, most_rows=(1 << (31 - column_bits)) - 1):
        cells = _cells(families, vocabulary, batch, column_bits)
        parts.append(_count_cells(cells, len(batch.texts), column_bits))
    counts, columns, sizes = map(np.concatenate, zip(*parts, strict=True))
    indptr = sizes.cumsum(dtype=np.int32 if len(counts) < 2**31 else np.int64)
    return csr_array((counts, columns, indptr), shape=(len(texts), len(vocabulary)))


def _batches(texts: Sequence[str], most_rows: int) -> Iterator[AnalysedTexts]:
    start = characters = 0
    for stop, text in enumerate(texts, 1):
        characters += len(text)
        if characters >= _BATCH_CHARACTERS or stop - start == most_rows or stop == len(texts):
            yield AnalysedTexts(texts[start:stop])
            start, characters = stop, 0


def _cells(
    families: Sequence[Family], vocabulary: Vocabulary, batch: AnalysedTexts, bits: int
) -> Ints:
    """Each occurrence of a known term as one int32: its row, then `bits` bits of column."""
    found = [(salt(family.kind), spans) for family in families for spans in family.spans(batch)]
    columns, known = vocabulary.find(np.concatenate([spans.keys() + by for by, spans in found]))
    cells: Ints = np.concatenate([spans.row for _, spans in found])
    cells <<= bits
    cells |= columns
    return cells.compress(known)


def _count_cells(cells: Ints, rows: int, bits: int) -> tuple[Ints, Ints, Ints]:
    """The count and the column of each distinct cell, in order, and how many each row has."""
    cells.sort()
    is_edge = np.ones(len(cells) + 1, dtype=np.bool_)
    np.not_equal(cells[1:], cells[:-1], out=is_edge[1:-1])
    [edges] = is_edge.nonzero()
    distinct = cells.take(edges[:-1])
    row_ends = distinct.searchsorted(np.arange(rows + 1, dtype=np.int32) << bits)
    return (
        np.subtract(edges[1:], edges[:-1], dtype=np.int32),
        distinct & ((1 << bits) - 1),
        row_ends[1:] - row_ends[:-1],
    )


def _to_unit_length(values: Floats, cells: csr_array) -> None:
    sizes = row_sizes(cells)
    filled = sizes > 0
    lengths = np.sqrt(np.add.reduceat(values * values, cells.indptr[:-1][filled]))
    values /= np.maximum(lengths, _TINY).repeat(sizes[filled])
