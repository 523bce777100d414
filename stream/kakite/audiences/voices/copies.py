"""Repeats and near-copies of a text, found by MinHash over pairs of letters."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kakite.arrays import Floats, Ints
from kakite.text.tape import Tape, code_points

Signatures = NDArray[np.uint8]  # (texts, HASHES)

HASHES = 32
# Texts with so large a part of their pairs in common are one text.
COPY = 0.75
# Two copies of one text can differ from each other by twice as much.
KIN = 2 * COPY - 1

_NO_LETTERS = re.compile(r"[\W\d_]+")
_MULTIPLIERS = np.random.default_rng(0).integers(2**32, size=HASHES, dtype=np.uint32) | 1


def signatures_of(texts: Sequence[str]) -> Signatures:
    """Digits and marks are left out, since a copy often differs only in those."""
    letters = [f" {_NO_LETTERS.sub('', text)} " for text in texts]
    lengths = np.array([len(each) for each in letters])
    tape, stops = Tape(code_points("".join(letters) + " ")), lengths.cumsum()
    keys = tape.keys(slice(0, stops[-1]), slice(2, None))
    keys[stops - 1] = keys[stops - 2]  # no pair spans two texts
    pairs = (keys >> 32 ^ keys).astype(np.uint32)
    least = [np.minimum.reduceat(pairs * each, stops - lengths) for each in _MULTIPLIERS]
    return np.asarray(np.column_stack(least) >> 8).astype(np.uint8)


def likeness(these: Signatures, those: Signatures) -> Floats:
    """Estimates the part of their pairs of letters that texts share, row by row."""
    return np.asarray(np.count_nonzero(these == those, axis=-1) / HASHES)


def originals(signatures: Signatures) -> Ints:
    """For each text, the place of the one that it copies, or its own.

    A text is compared with the first that agrees with it in a band of four hashes. Copies then
    drop out, so that a long chain of small changes does not make all texts one.
    """
    original = np.arange(len(signatures))
    for band in np.ascontiguousarray(signatures).view(np.uint32).T:
        left = np.flatnonzero(original == np.arange(len(original)))
        _, first, bucket = np.unique(band[left], return_index=True, return_inverse=True)
        earlier = left[first][bucket]
        left, earlier = left[left != earlier], earlier[left != earlier]
        alike = likeness(signatures[left], signatures[earlier]) >= COPY
        original[left[alike]] = earlier[alike]
        original = original[original]
    return original
