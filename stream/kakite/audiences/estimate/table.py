"""Corrected sums, for any writers: a class, an audience, or a weighting of classes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kakite.arrays import Floats
from kakite.audiences.estimate.cells import margins, product, raked, spread
from kakite.audiences.estimate.sample import Sample
from kakite.audiences.estimate.selection import Selection

_TINY = 1e-9


@dataclass(frozen=True)
class Linear:
    """An estimate, and how far each independent source of error moves it.

    A difference of two subtracts their loadings, so what they have in common cancels.
    """

    value: Floats  # (groups,)
    loadings: Floats  # (groups, sources)

    def __sub__(self, other: "Linear") -> "Linear":
        return Linear(self.value - other.value, self.loadings - other.loadings)


@dataclass(frozen=True)
class Table:
    """Declared records as they are, plus plain averaging and what is `added` for the rest.

    `added` is (groups, axes). A sample that weighs its records has the table of their `counts`.
    """

    sample: Sample
    added: Floats
    counts: "Table | None" = None

    def mean(self, writers: Selection) -> Linear:
        """Over the known records. The sources of error are the axes."""
        if writers.inverted:
            return self.mean(writers.everyone) - self.mean(Selection(writers.weights))
        counts, axes, weights = self.counts or self, self.sample.axes, writers.weights
        layout, groups = axes.layout, len(self.added)
        gradient = np.zeros((groups, axes.to_mix.shape[1]))
        for at, own in weights.items():
            others = [counts._shares[each] @ weights[each] for each in weights if each != at]
            gradient[:, layout.spans[at]] = np.multiply.outer(np.prod(others, axis=0), own)
        if len(weights) == 1:
            [(at, own)] = weights.items()
            total, size = self._margins[at] @ own, counts.sample.known[:, at]
        else:
            parts = [weights.get(at, np.ones(k))[None] for at, k in enumerate(layout.shape)]
            gradient[:, layout.width :] = cells = product(parts).ravel()
            total, size = self._cells.reshape(groups, -1) @ cells, counts.sample.sums["known"]
        return Linear(total / np.maximum(size, 1), gradient @ axes.to_mix.T)

    @cached_property
    def _margins(self) -> list[Floats]:
        """(groups, classes) for each attribute."""
        sample, axes = self.sample, self.sample.axes
        width = axes.layout.width
        evidence = sample.sums["traits"][:, :width] - sample.sums["checked_evidence"]
        along = axes.predict(evidence, sample.guessed) + self.added
        guessed = axes.by_class(sample.guessed) * axes.mix + along @ axes.to_mix[:, :width]
        found = []
        for at, span in enumerate(axes.layout.spans):
            own = guessed[:, span]
            if self.counts is None:
                own = np.maximum(own, 0) + _TINY
                own *= sample.guessed[:, at, None] / own.sum(axis=1, keepdims=True)
            found.append(sample.sums["declared"][:, span] + own)
        return found

    @cached_property
    def _shares(self) -> list[Floats]:
        counts = [each + _TINY for each in self._margins]
        return [each / each.sum(axis=1, keepdims=True) for each in counts]

    @cached_property
    def _cells(self) -> Floats:
        return self.sample.table("declared_cells") + self._guessed_cells

    @cached_property
    def _guessed_cells(self) -> Floats:
        """The products of `p`, with the association that labels show, fitted to the margins."""
        sample, axes = self.sample, self.sample.axes
        wanted = []
        for at, declared in enumerate(margins(sample.table("declared_cells"))):
            # A record with no text and only other labels is taken to be like its group.
            silent = sample.sums["known"] - sample.known[:, at]
            total = self._margins[at] + silent[:, None] * (self.counts or self)._shares[at]
            wanted.append(total.reshape(declared.shape) - declared)
        products = sample.table("guessed_cells")
        table = products + (self.added @ axes.to_mix[:, axes.layout.width :]).reshape(
            products.shape
        )
        if self.counts:
            return spread(table, wanted, self.counts._guessed_cells)
        return raked(np.maximum(table, products / 10) + _TINY, wanted)
