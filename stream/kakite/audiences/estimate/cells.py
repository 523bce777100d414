"""Tables that cross all attributes, one for each group: (groups, *classes of each attribute)."""

from collections.abc import Sequence

import numpy as np

from kakite.arrays import Floats

_PASSES = 200
_CLOSE = 1e-7
_NOTHING = 1e-300


def product(parts: Sequence[Floats]) -> Floats:
    """The table of independent attributes, from a (groups, classes) part for each."""
    table = parts[0]
    for part in parts[1:]:
        table = np.einsum("g...,gk->g...k", table, part)
    return table


def margins(table: Floats) -> list[Floats]:
    """Each attribute's totals, with as many dimensions as the table."""
    return [_margin(table, axis) for axis in range(1, table.ndim)]


def spread(table: Floats, wanted: Sequence[Floats], like: Floats) -> Floats:
    """The table with the `wanted` margins. What a class lacks is shared out as it is in `like`."""
    for axis, margin in enumerate(wanted, 1):
        lacking = margin - _margin(table, axis)
        table = table + lacking * (like / np.maximum(_margin(like, axis), _NOTHING))
    return table


def raked(table: Floats, wanted: Sequence[Floats]) -> Floats:
    """A positive table scaled to the `wanted` margins, by iterative proportional fitting."""
    for _ in range(_PASSES):
        table, before = np.maximum(spread(table, wanted, table), 0), table
        if np.abs(table - before).max() < _CLOSE:
            break
    return table


def association(weighted: Floats, counts: Floats) -> Floats:
    """What a table holds beyond its margins, for each of the records in `counts`."""
    rows = len(counts)
    size = np.maximum(counts.reshape(rows, -1).sum(axis=1), 1)
    independent = product([each.reshape(rows, -1) for each in margins(counts)])
    beyond = weighted - spread(0 * weighted, margins(weighted), independent)
    return np.asarray(beyond.reshape(rows, -1) / size[:, None])


def _margin(table: Floats, axis: int) -> Floats:
    others = tuple(each for each in range(1, table.ndim) if each != axis)
    return np.asarray(table.sum(axis=others, keepdims=True))
