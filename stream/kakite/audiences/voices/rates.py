"""How often each of two sides uses each term, when it is uncertain who is on which side."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from kakite.arrays import Floats, Mask
from kakite.audiences.estimate.figures import Z
from kakite.audiences.layout import Layout, StructuredArray
from kakite.audiences.specs import Audience

# How far the model is typically off, in log-odds, about the writers who use one term.
MODEL_ERROR = 0.25
# How far terms are assumed to lean before their uses are counted, in log-odds.
SPREAD = 0.7
# Thousands of terms are tried. Of those that are marked, at most this part should be chance.
FALSE_DISCOVERIES = 0.1

_BLOCK = 50_000  # texts; a product copies its terms as floats
_TINY = 1e-9


@dataclass(frozen=True)
class Side:
    """For each text, the probability that it is on this side.

    `surprise` is how far declared labels moved that probability from the model's, and
    `information` is the variance that the model expects of such a move.
    """

    weight: Floats
    surprise: Floats
    information: Floats

    @classmethod
    def of(cls, audience: Audience | None, rows: StructuredArray, layout: Layout) -> "Side":
        """No audience is everyone. Attributes are taken as independent, given the text."""
        weight, model, square = np.ones((3, len(rows)))
        for at, (name, span) in enumerate(zip(layout.classes, layout.spans, strict=True)):
            if audience and name in audience.classes:
                members, declared = audience.members(layout.classes)[span], rows["declared"][:, at]
                p = rows["p"][:, span].astype(float)
                p = p[:, members].sum(axis=1) / np.maximum(p.sum(axis=1), _TINY)
                weight *= np.where(declared >= 0, members[declared], p)
                square *= np.where(declared >= 0, p, p * p)
                model *= p
        return cls(weight, weight - model, square - model * model)

    def rest(self) -> "Side":
        return Side(1 - self.weight, -self.surprise, self.information)

    def among(self, texts: Mask) -> "Side":
        return Side(self.weight * texts, self.surprise * texts, self.information * texts)


@dataclass(frozen=True)
class Uses:
    """A side's `size` in writers and, for each term, its `count` and the model's `error` in it."""

    size: float
    count: Floats
    error: Floats

    @property
    def rate(self) -> Floats:
        """Each term's rate, and the ends of its interval: (3, terms)."""
        rate = self.count / self.size
        return _wilson(rate, _effective(self.size, rate, self.error / self.size))


@dataclass(frozen=True)
class Contrast:
    """The two sides' rates and their ratio, each with the ends of its interval: (3, terms)."""

    rate: Floats
    versus_rate: Floats
    ratio: Floats
    clear: Mask


def contrast(
    sides: tuple[Side, Side], mass: Floats, terms: sparse.csr_array, errs_alike: bool
) -> Contrast:
    """Each text counts by its `mass`. Both sides must have some weight.

    A term's uses are split between the sides as a binomial, whose odds give the ratio. The model
    `errs_alike` about one audience in two periods, but what it wrongly gives to one of two
    audiences it may take from the other.
    """
    first, second = (_uses(side, mass, terms) for side in sides)
    even = first.size / (first.size + second.size)
    used = first.count + second.count
    unused = np.maximum(1 - used / (first.size + second.size), _TINY)

    # Without this prior, the top of a list would be the terms that had the most luck.
    total = used + 1 / (SPREAD**2 * even * (1 - even))
    share = (first.count + even * (total - used)) / total
    error = (first.error * (1 - share) + (-1 if errs_alike else 1) * second.error * share) / total
    split = _wilson(share, _effective(total / unused, share, error))
    ratio = split / np.maximum(1 - split, _TINY) * (1 - even) / even

    # Probabilities vary less by chance than the labels that they stand for.
    difference = sides[0].weight / first.size - sides[1].weight / second.size
    steadiness = (1 / first.size + 1 / second.size) / max(float(mass @ difference**2), _TINY**2)
    trials = steadiness / unused
    chance = special.betainc(trials * first.count + even, trials * second.count + 1 - even, even)
    return Contrast(first.rate, second.rate, ratio, discoveries(chance) & (ratio[1] > 1))


def discoveries(chance: Floats) -> Mask:
    """Benjamini and Hochberg's rule. SciPy's is in a module that takes a second to import."""
    ranked = np.sort(chance)
    passing = ranked[ranked <= FALSE_DISCOVERIES * np.arange(1, len(ranked) + 1) / len(ranked)]
    return np.asarray(chance <= passing.max(initial=-1))


def _uses(side: Side, mass: Floats, terms: sparse.csr_array) -> Uses:
    """The model may be off about a term's users, by an offset in log-odds.

    Those who declared show the offset, by one Newton step from a normal prior. It corrects others.
    """
    # What all who declare have in common says nothing about a term.
    common = mass @ side.surprise / max(float(mass @ side.information), _TINY)
    doubt, surprise = side.weight * (1 - side.weight), side.surprise - common * side.information
    columns = (
        mass[:, None] * np.c_[np.ones(len(mass)), side.weight, doubt, surprise, side.information]
    )
    sums = np.zeros((terms.shape[1], columns.shape[1]))
    for start in range(0, len(mass), _BLOCK):
        sums += terms[start : start + _BLOCK].T @ columns[start : start + _BLOCK]
    used, count, doubt, surprise, information = sums.T
    size, precision = float(mass @ side.weight), MODEL_ERROR**-2 + information
    count = np.clip(count + doubt * surprise / precision, 0, np.minimum(used, size))
    return Uses(size, count, doubt / np.sqrt(precision))


def _effective(trials: Floats | float, share: Floats, error: Floats) -> Floats:
    """The number of trials whose binomial variance has the error in it too."""
    return np.asarray(1 / (1 / trials + error**2 / np.maximum(share * (1 - share), _TINY)))


def _wilson(share: Floats, trials: Floats) -> Floats:
    pull = Z**2 / trials
    centre, spread = share + pull / 2, np.sqrt(pull * (share * (1 - share) + pull / 4))
    low, high = (centre - spread) / (1 + pull), (centre + spread) / (1 + pull)
    return np.array([share, np.clip(low, 0, share), np.clip(high, share, 1)])
