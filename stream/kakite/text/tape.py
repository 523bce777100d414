"""Many texts laid end to end as one array, so that any stretch of them is hashed without a loop.

Every feature is a string, and its key is a polynomial hash of that string modulo 2**64. Prefix
sums give the key of any span in two look-ups, wherever in a batch the span stands.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from kakite.arrays import Ints, Keys

# Ends each text on a tape. No normalised text holds it, so no term of a vocabulary spans two texts.
END = "\x03"

_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 2**64)

# Slices stand for evenly spaced positions, and spare NumPy a gather.
Positions = Ints | slice


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le"), dtype=np.uint32)


@cache
def _powers(base: int, count: int) -> Keys:
    """base**1 to base**count, modulo 2**64."""
    return np.full(count, base, dtype=np.uint64).cumprod()


class Tape:
    """Code points, shape (characters,)."""

    def __init__(self, codes: Ints) -> None:
        self.codes = codes
        size = 1 << len(codes).bit_length()
        self._prefix = np.zeros(len(codes) + 1, dtype=np.uint64)
        # One power ahead of the rewind, so that even a single character fills all 64 bits.
        np.add.accumulate(codes * _powers(_BASE, size)[1 : len(codes) + 1], out=self._prefix[1:])
        self._rewind = _powers(_INVERSE, size)

    @cached_property
    def text(self) -> str:
        return self.codes.astype("<u4").tobytes().decode("utf-32-le")

    def keys(self, start: Positions, stop: Positions) -> Keys:
        return (self._prefix[stop] - self._prefix[start]) * self._rewind[start]


@dataclass(frozen=True)
class Spans:
    """Stretches of one tape: the text that each is in, and where it starts and stops."""

    tape: Tape
    row: Ints
    start: Positions
    stop: Positions

    def keys(self) -> Keys:
        return self.tape.keys(self.start, self.stop)

    def bounds(self) -> tuple[Ints, Ints]:
        """`start` and `stop` as arrays."""
        positions = np.arange(len(self.tape.codes) + 1, dtype=np.int32)
        return positions[self.start], positions[self.stop]


def keys_of(terms: Sequence[str]) -> Keys:
    """The key that each term has wherever it stands on a tape."""
    lengths = np.fromiter(map(len, terms), dtype=np.int64, count=len(terms))
    stop = lengths.cumsum()
    return Tape(code_points("".join(terms))).keys(stop - lengths, stop)
