"""Telling whether two texts are versions of one, from 64 bits of each.

A sketch is a b-bit MinHash (Li and König, 2010) of a text's pairs of characters: 16 hashes of
4 bits. Two sketches agree in about as many of them as the texts share of their pairs.
"""

from collections.abc import Sequence

import numpy as np

from kakite.arrays import Keys
from kakite.text.tape import END, code_points

HASHES = 16
ALIKE = 10
"""So many agree nearly always if texts share 80% of their pairs, and hardly ever at 15%."""

_BITS = 4
_LOWEST_BITS = 0x1111_1111_1111_1111
_STIR = np.uint32(0x9E3779B1)
_FACTORS = np.full(HASHES, 0x2C1B3C6D, np.uint32).cumprod(dtype=np.uint32)


def sketch(texts: Sequence[str]) -> Keys:
    """Of normalised texts. Each depends on its own text alone."""
    sketches = np.zeros(len(texts), np.uint64)
    if not texts:
        return sketches
    codes = code_points(END + END.join(texts) + END)
    starts = np.flatnonzero(codes[:-1] == ord(END))
    pairs = (codes[:-1] * _STIR + codes[1:]) * _STIR
    pairs ^= pairs >> 15
    for factor in _FACTORS:
        least = np.minimum.reduceat(pairs * factor, starts)
        sketches <<= _BITS
        sketches |= (least * _STIR) >> (32 - _BITS)
    return sketches


def agreement(one: int, other: int) -> int:
    """In how many hashes two sketches agree. Masking both alike does not change it."""
    different = one ^ other
    different |= different >> 2
    return HASHES - ((different | different >> 1) & _LOWEST_BITS).bit_count()
