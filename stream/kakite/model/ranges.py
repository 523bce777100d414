"""Runs of adjacent classes that hold the truth often enough, and are as narrow as can be.

Each class in a range has a price, and a text gets the range whose probability most exceeds its
cost. For a given share of ranges that hold the truth, no rule has a smaller mean width.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from kakite.arrays import Floats, Ints, Mask

# Prices are found to one part in two to this power.
_HALVINGS = 10

_every_range = cache(np.triu_indices)


def best_ranges(p: Floats, price: Floats) -> tuple[Ints, Ints]:
    """The first and last class of each range. `p` is (texts, classes); `price` is (texts,)."""
    first, last = _every_range(p.shape[1])
    through = p.cumsum(axis=1)
    held = through.take(last, 1) - through.take(first, 1) + p.take(first, 1)
    best = (held - price[:, None] * (last - first)).argmax(axis=1)
    return first[best], last[best]


def evened(p: Floats, prior: Floats, evenness: Floats | float) -> Floats:
    """`p` under a prior moved this part of the way to equal shares."""
    weighted = p * (1 - evenness + evenness / (p.shape[1] * prior))
    even: Floats = weighted / weighted.sum(axis=1, keepdims=True)
    return even


def price_for(p: Floats, coverage: float) -> float:
    """The price at which ranges hold `coverage` of `p` on average, with no labels to go by."""
    held = [sums.max(axis=0) for sums in _sums_of_each_width(p)]
    gains = np.sort(np.diff(held, axis=0), axis=None)
    return float(gains[gains.cumsum() <= (1 - coverage) * len(p)].max(initial=0))


def highest_price(p: Floats, labels: Ints, weight: Floats, coverage: float) -> float:
    """The price at which texts worth `coverage` of the `weight` have their label in their range."""
    held, hit = _best_of_each_width(p, labels)
    widths = np.arange(len(held), dtype=held.dtype)[:, None]
    low, high = 0.0, 0.5
    for _ in range(_HALVINGS):
        price = (low + high) / 2
        merit = held - price * widths
        covered = (hit & (merit == merit.max(axis=0))).any(axis=0)
        low, high = (price, high) if (weight * covered).sum() >= coverage else (low, price)
    return low


def _best_of_each_width(p: Floats, labels: Ints) -> tuple[Floats, Mask]:
    """The most that a range of each width holds, and whether the label too: (widths, texts)."""
    held, hit = [], []
    for width, sums in enumerate(_sums_of_each_width(p), start=1):
        first = np.arange(len(sums), dtype=labels.dtype)[:, None]
        held.append(sums.max(axis=0))
        hit.append(((sums == held[-1]) & (first <= labels) & (labels < first + width)).any(axis=0))
    return np.array(held), np.array(hit)


def _sums_of_each_width(p: Floats) -> Iterator[Floats]:
    """What every range of a width holds, shape (ranges, texts), from the narrowest up."""
    columns = sums = np.ascontiguousarray(p.T)
    for width in range(1, len(columns) + 1):
        yield sums
        sums = sums[:-1] + columns[width:]
