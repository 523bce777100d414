"""Finds a field that identifies writers, in a corpus that was read without one.

One person's texts share their labels. So a field is a writer id when it has many values, and texts
that share a value agree on every label, far more than chance or the field's own meaning explains.
"""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from kakite.arrays import Floats, Ints
from kakite.corpus.corpus import Corpus, Labels, number
from kakite.records.labels import GENDER_CLASSES
from kakite.records.names import fold, walk
from kakite.records.record import KEY

_MANY_VALUES = 20
_MANY_REPEATED = 10
# Cohen's kappa. It is below 1 because people grow older, slip, and share accounts.
_AGREEMENT = 0.8
# Neighbouring numbers that agree this well are a quantity of which the label is a band.
_BANDED = 0.5
_CHANCE = 1e-6

_QUANTITY = re.compile(r"(-?\d{1,9}(?:\.\d+)?)(?:[歳才]|年生?)?")
_TIME = re.compile(r"\d{4}[-/年]\d\d?[-/月]\d\d?(?!\d)|\d\d?/\d\d?/\d{4}")


class OtherFields:
    """A number for each filled cell outside the `known` paths: 12 bytes, however long it is."""

    def __init__(self, known: Iterable[str]) -> None:
        self._known = set(known)
        self._columns: defaultdict[str, tuple[array[int], array[float]]] = defaultdict(
            lambda: (array("I"), array("d"))
        )

    def add(self, row: int, record: Mapping[str, Any]) -> None:
        for path, value in walk({key: record[key] for key in record if key != KEY}):
            if path not in self._known and (code := _code(value)) is not None:
                rows, codes = self._columns[path]
                rows.append(row)
                codes.append(code)

    def writer_ids(self, corpus: Corpus, source_rows: Ints) -> list[str]:
        """The likeliest first. `source_rows`, shape (texts,), ascends: each text's row in `add`."""
        # Copies of a text agree whoever wrote them, so only the first counts.
        firsts = np.sort(np.unique(number(corpus.normalised), return_index=True)[1])
        repeats = {}
        for path, (rows, all_codes) in self._columns.items():
            if len(rows) <= _MANY_VALUES or fold(path) in map(fold, self._known):
                continue
            _, texts, cells = np.intersect1d(source_rows[firsts], rows, True, True)
            codes = np.asarray(all_codes)[cells]
            if _identifies(codes, [labels.take(firsts[texts]) for labels in corpus.labels]):
                repeats[path] = len(codes) - len(np.unique(codes))
        return sorted(repeats, key=lambda path: -repeats[path])


def _code(value: object) -> float | None:
    """A quantity stands for itself, and anything else for its hash. Blanks and times have none."""
    if not isinstance(value, str | int | float) or not (text := str(value).strip()):
        return None
    if quantity := _QUANTITY.fullmatch(text):
        return float(quantity[1])
    return None if _TIME.match(text) else float(hash(text))


def _identifies(codes: Floats, attributes: list[Labels]) -> bool:
    """`codes`, shape (texts,), holds one field's values."""
    distinct, value = np.unique(codes, return_inverse=True)
    # A field with about as many values as there are sets of labels is a code for them.
    label_sets = np.unique([labels.values for labels in attributes], axis=1).shape[1]
    if len(distinct) < max(_MANY_VALUES, 2 * label_sets):
        return False
    log_chance = 0.0
    for labels in attributes:
        counts = np.zeros((len(distinct), len(labels.classes)))
        np.add.at(counts, (value[labels.known], labels.values[labels.known]), 1)
        repeated = counts[counts.sum(axis=1) > 1]
        if not len(repeated) or (mix := labels.mix).max() == 1:
            continue
        sizes = repeated.sum(axis=1)
        alike = (repeated * (repeated - 1)).sum(axis=1) / (sizes * (sizes - 1))
        if _kappa(alike.mean(), mix) < _AGREEMENT:
            return False
        if len(repeated) >= _MANY_REPEATED and not _is_banded(counts, labels):
            # An upper bound on the chance that so many texts would each match the first.
            log_chance = min(log_chance, (sizes - 1)[alike == 1].sum() * math.log(mix.max()))
    return log_chance < math.log(_CHANCE)


def _is_banded(counts: Floats, labels: Labels) -> bool:
    """Whether the label follows from the size of the value, as a decade does from a birth year.

    `counts` has shape (values in order, classes). Ids may be dealt by gender, which is no band.
    """
    commonest = counts[counts.any(axis=1)].argmax(axis=1)
    if labels.classes[:2] == GENDER_CLASSES or len(commonest) < 2:
        return False
    return _kappa((commonest[1:] == commonest[:-1]).mean(), labels.mix) > _BANDED


def _kappa(agreement: float, mix: Floats) -> float:
    by_chance = float(mix @ mix)
    return (agreement - by_chance) / (1 - by_chance)
