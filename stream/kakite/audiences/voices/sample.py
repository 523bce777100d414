"""The texts of one question: who wrote them, and the terms that enough of those writers used."""

from functools import cached_property

import numpy as np
from scipy import sparse

from kakite.arrays import Floats, Ints, Mask
from kakite.audiences.voices.copies import KIN, likeness, originals
from kakite.audiences.voices.mentions import ANONYMOUS, Texts
from kakite.audiences.voices.vocabulary import Known, Vocabulary

FEWEST_WRITERS = 5
# A term with so large a part of its uses inside one longer term is only a piece of that.
PIECE = 2 / 3

_BLOCK = 1_000_000  # uses of terms


class Sample:
    """`terms` is (texts, terms), with a column for each of `keys` and `known`.

    `writer` numbers each text's writer. Texts that name none have the same if they are copies.
    """

    def __init__(self, texts: Texts, vocabulary: Vocabulary) -> None:
        self.texts = texts
        keys, uses = np.unique(texts.terms.indices, return_counts=True)
        common = [key for key in keys[uses >= FEWEST_WRITERS].tolist() if key in vocabulary.known]
        self.keys = np.array(common, np.int32)
        self.known: list[Known] = [vocabulary.known[key] for key in common]
        self.terms = _only(texts.terms, self.keys)
        self._anonymous = texts.rows["writer"] == ANONYMOUS
        self.writer = np.unique(texts.rows["writer"], return_inverse=True)[1]
        copied = originals(texts.rows["signature"][self._anonymous])
        self.writer[self._anonymous] = self.writer.max() + 1 + copied

    def mass(self, later: Mask | bool = False) -> Floats:
        """A writer's texts add up to one. Those that are `later` add up to one more."""
        groups = 2 * self.writer + later
        return np.asarray(1 / np.bincount(groups)[groups])

    def users(self, term: int) -> Ints:
        """The texts that have the term."""
        start, stop = self._by_term.indptr[term : term + 2]
        return np.asarray(self._by_term.indices[start:stop])

    def writers(self, texts: Ints | slice = slice(None)) -> int:
        return len(np.unique(self.writer[texts]))

    def shared_keys(self) -> set[int]:
        """Of the terms that so many writers used that they might be shown."""
        texts = np.arange(len(self.writer))
        by_writer = sparse.csr_array((np.ones(len(texts), bool), (self.writer, texts))) @ self.terms
        writers = np.bincount(by_writer.indices, minlength=len(self.keys))
        return set(self.keys[writers >= FEWEST_WRITERS].tolist())

    def has_enough_writers(self, texts: Ints) -> bool:
        """Stricter than `writers`: a text that names no writer must be unlike all the others."""
        signatures = self.texts.rows["signature"]
        for _ in range(FEWEST_WRITERS):
            if not len(texts):
                return False
            unsure = self._anonymous[texts] | self._anonymous[texts[0]]
            akin = unsure & (likeness(signatures[texts], signatures[texts[0]]) >= KIN)
            texts = texts[~akin & (self.writer[texts] != self.writer[texts[0]])]
        return True

    def is_piece(self, term: int) -> bool:
        """As 道 is, where most texts that have it are about a 道の駅."""
        users, words = self.users(term), set(self.known[term].words)
        beside, uses = np.unique(self.terms[users].indices, return_counts=True)
        return any(words < set(self.known[x].words) for x in beside[uses >= PIECE * len(users)])

    @cached_property
    def _by_term(self) -> sparse.csc_array:
        return self.terms.tocsc()


def _only(terms: sparse.csr_array, keys: Ints) -> sparse.csr_array:
    """The columns of these sorted keys."""
    columns, kept = np.zeros_like(terms.indices), np.zeros(terms.nnz, bool)
    for start in range(0, terms.nnz if len(keys) else 0, _BLOCK):
        part = slice(start, start + _BLOCK)
        columns[part] = np.searchsorted(keys[:-1], terms.indices[part])
        kept[part] = keys[columns[part]] == terms.indices[part]
    shape = terms.shape[0], max(len(keys), 1)
    only = sparse.csr_array((kept, columns, terms.indptr.copy()), shape)
    only.eliminate_zeros()
    return only if len(keys) else only[:, :0]
