"""Shares and means with their errors, for each group of a level and against its parent."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kakite.arrays import Floats, Ints
from kakite.audiences.estimate.level import Fit, Level
from kakite.audiences.estimate.sample import Sample
from kakite.audiences.estimate.selection import Selection
from kakite.audiences.estimate.table import Linear, Table

Z = 1.645  # 90% intervals
Z_CHANCE = 2.326  # a report has many rows, so chance may put a ▲ on only one in a hundred


@dataclass(frozen=True)
class Errors:
    """The variance of each source: (groups, sources).

    A figure is about the texts that were written, and `doubt` is what is not known of them.
    `chance` is how far what is known would differ, had other writers come from the same audience.
    """

    doubt: Floats
    chance: Floats

    def __add__(self, other: "Errors") -> "Errors":
        """The sources of both."""
        return Errors(np.c_[self.doubt, other.doubt], np.c_[self.chance, other.chance])

    def margin(self, estimate: Linear) -> Floats:
        """Half the width of its interval."""
        return np.asarray(Z * np.sqrt((estimate.loadings**2 * self.doubt).sum(axis=1)))

    def sign(self, difference: Linear) -> Ints:
        """1 or -1 where a difference is more than doubt and chance together explain, or else 0."""
        variance = Z**2 * self.doubt + Z_CHANCE**2 * self.chance
        least = np.sqrt((difference.loadings**2 * variance).sum(axis=1)) + 1e-4
        return np.asarray((difference.value > least) * 1 - (difference.value < -least))


class Shares:
    """`alone` are the errors of a group's own figures, and `apart` of those less its parent's."""

    def __init__(self, level: Level, field: int | None = None) -> None:
        """With a mean `field`, only of the records that have a number in it."""
        self.sample = level.sample if field is None else level.scores[field].valued
        self.above: Shares | None = Shares(level.above, field) if level.above else None
        self.parent = level.parent
        self.table = Table(self.sample, _guessed(self.sample) * level.mix.total.mean)
        self._level = level

    def of(self, writers: Selection) -> Linear:
        return self.table.mean(writers)

    def gap(self, writers: Selection) -> Linear | None:
        return _gap(self, writers)

    @cached_property
    def alone(self) -> Errors:
        return _errors(self.sample, self._level.mix, None, self.parent)

    @cached_property
    def apart(self) -> Errors:
        return _errors(
            self.sample, self._level.mix, self.above.sample if self.above else None, self.parent
        )


class Means:
    """Of the mean field `at`. Errors are in the shares, the covariances and the group's centre."""

    def __init__(self, level: Level, at: int) -> None:
        self.above: Means | None = Means(level.above, at) if level.above else None
        self.parent = level.parent
        self._scores, self._fit = level.scores[at], level.covariances[at]
        valued, weighted = self._scores.valued, self._scores.standardised
        self.shares = Shares(level, at)
        added = _guessed(valued) * self._fit.total.mean + _guessed(weighted) * level.mix.total.mean
        self._table = Table(weighted, added, self.shares.table)

    def of(self, writers: Selection) -> Linear:
        share, product = self.shares.of(writers), self._table.mean(writers)
        centre, deviation = self._scores.centre, self._scores.deviation
        part = np.maximum(share.value, 1e-9)
        lead = deviation * product.value / part
        by_share, by_product = (
            share.loadings.T * -lead / part,
            product.loadings.T * deviation / part,
        )
        return Linear(centre + lead, np.vstack([by_share, by_product, deviation]).T)

    def gap(self, writers: Selection) -> Linear | None:
        return _gap(self, writers)

    @cached_property
    def alone(self) -> Errors:
        return self.shares.alone + self._errors(None)

    @cached_property
    def apart(self) -> Errors:
        return self.shares.apart + self._errors(self.above.shares.sample if self.above else None)

    def _errors(self, parents: Sample | None) -> Errors:
        sample = self.shares.sample
        size = np.maximum(sample.sums["known"], 1)[:, None]
        inside = size / np.maximum(parents.sums["known"][self.parent, None], 1) if parents else 0
        centre = Errors(0 * size, sample.design_effect * (1 - inside) / size)
        return _errors(sample, self._fit, parents, self.parent) + centre


def _gap(figures: Shares | Means, writers: Selection) -> Linear | None:
    if figures.above is None:
        return None
    own = figures.of(writers)
    return Linear(own.value - figures.above.of(writers).value[figures.parent], own.loadings)


def _guessed(sample: Sample) -> Floats:
    return sample.guessed[:, sample.axes.effect]


def _errors(sample: Sample, fit: Fit, parents: Sample | None, parent: Ints) -> Errors:
    """Of each group's mean along the axes, or of that less its parent's, which includes it."""
    axes = sample.axes
    known, guessed = sample.known[:, axes.effect], _guessed(sample)
    # What a record of the group, and one of its parent, weighs in the figure.
    inner, outer = 1 / np.maximum(known, 1), 0 * known
    other_known = other_guessed = 0 * known
    if parents:
        all_known = parents.known[:, axes.effect][parent]
        outer = 1 / np.maximum(all_known, 1)
        other_known, other_guessed = all_known - known, _guessed(parents)[parent] - guessed
    net = inner - outer
    sampling = sample.design_effect * (known * net**2 + other_known * outer**2)
    hidden = (
        sample.design_effect * (guessed * net**2 + other_guessed * outer**2) * (1 - axes.rho**2)
    )
    inherited = (guessed * net - other_guessed * outer) ** 2 * (
        fit.total.variance - fit.own_variance
    )
    doubt = (guessed * inner) ** 2 * fit.own_variance + inherited + hidden
    return Errors(np.maximum(doubt, 0), np.maximum(sampling - hidden, 0))
