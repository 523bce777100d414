"""From probabilities and a prior to a label, a reason to abstain, and a range.

Decisions are taken on the rounded numbers that a record shows, so a reader can check them.
Only a writer's history makes them more cautious than those.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kakite.arrays import Floats, Ints, Mask
from kakite.model.attribute import Attribute
from kakite.model.ranges import best_ranges, evened, highest_price
from kakite.records.estimates import LOW_CONFIDENCE, TOO_LITTLE_EVIDENCE, UNITS, Decisions

EVIDENCE_ODDS = 1.25
RANGE_COVERAGE = 0.8
# Held-out writers must beat a promise by this many standard errors.
_LABEL_MARGIN = 1.0
_RANGE_MARGIN = 2.0
_FEWEST_TEXTS = 20
# Probabilities that were calibrated on few writers are uncertain too, unless by less than this.
_NEGLIGIBLE_ERROR = 0.01
# No stream is quite the training data, and a point of coverage costs under a tenth of a decade.
_RANGE_AIM = RANGE_COVERAGE + 0.01


@dataclass(frozen=True)
class Rule:
    """What keeps an attribute's promises under one prior.

    A class whose target cannot be met has an infinite threshold, and is never given as a label.
    Ranges are chosen under a prior that is moved by `evenness`, from 0 to 1, to equal shares.
    """

    prior: tuple[float, ...]
    thresholds: tuple[float, ...]
    range_price: float
    evenness: float = 0.0


def adjust(p: Floats, trained: Floats, prior: Floats) -> Floats:
    """Move probabilities from the prior that they were `trained` under to another."""
    weighted = p * (prior / trained)
    adjusted: Floats = weighted / weighted.sum(axis=1, keepdims=True)
    return adjusted


@lru_cache(maxsize=4096)
def rule_for(attribute: Attribute, prior: tuple[float, ...], targets: tuple[float, ...]) -> Rule:
    """The loosest rule that meets each class's target on held-out writers mixed as `prior`."""
    labels, mix = attribute.held_out_labels, np.array(prior)
    # Column by column, NumPy reduces these short rows several times faster.
    p = adjust(np.asfortranarray(attribute.held_out_p), np.array(attribute.prior), mix)
    rows_by_class = np.maximum(np.bincount(labels, minlength=len(mix)), 1)
    weight = (mix / rows_by_class)[labels]
    weight /= weight.sum()
    variance = (
        weight**2 * (rows_by_class / np.maximum(attribute.held_out_effective_sizes, 1))[labels]
    )

    confidence = p.max(axis=1)
    thresholds = []
    for index, target in enumerate(targets):
        rows = np.flatnonzero((p[:, index] == confidence) & has_evidence(confidence, mix[index]))
        rows = rows[np.argsort(-confidence[rows], kind="stable")]
        right = labels[rows] == index
        standard_error = math.sqrt(target * (1 - target) * variance.sum())
        calibration_margin = 2 * max(standard_error - _NEGLIGIBLE_ERROR, 0)
        ranked = confidence[rows], right, weight[rows], variance[rows]
        thresholds.append(_threshold(*ranked, target, calibration_margin))

    price = 0.0
    if attribute.decades and len(labels):
        error = math.sqrt(RANGE_COVERAGE * (1 - RANGE_COVERAGE) * variance.sum())
        price = highest_price(p, labels, weight, _RANGE_AIM + _RANGE_MARGIN * error)
    return Rule(prior, tuple(thresholds), price)


def _threshold(
    confidence: Floats,
    right: Mask,
    weight: Floats,
    variance: Floats,
    target: float,
    calibration_margin: float,
) -> float:
    """The lowest of the falling `confidence` above which labels are right often enough.

    They must also be many, and on average confident of the target with `calibration_margin`
    to spare, or a lucky run would pass for precision.
    """
    margin = _LABEL_MARGIN * np.sqrt(target * (1 - target) * variance.cumsum())
    precise = np.cumsum(weight * (right - target)) >= margin
    confident = np.cumsum(weight * (confidence - target - calibration_margin)) >= 0
    many = weight.cumsum() ** 2 >= _FEWEST_TEXTS * variance.cumsum()
    # A threshold cannot part equal texts.
    met = np.flatnonzero(precise & confident & many & (np.diff(confidence, append=0) < 0))
    if not len(met):
        return math.inf
    lowest = float(confidence[met[-1]])
    # Where every text with evidence passes, what the others lack is evidence, not confidence.
    return min(lowest, target) if met[-1] == len(confidence) - 1 else lowest


def decide(
    attribute: Attribute, p: Floats, known: Mask, rules: Sequence[Rule], runs: Sequence[int]
) -> Decisions:
    """Decide consecutive runs of rows, each under its rule. Only `known` rows can get a label."""
    own = np.arange(len(rules)).repeat(np.array(runs, dtype=np.int64))
    prior = np.reshape([rule.prior for rule in rules], (-1, p.shape[1]))[own]
    adjusted = adjust(p, np.array(attribute.prior), prior)
    return decide_adjusted(attribute, adjusted, prior, known, rules, own)


def decide_adjusted(
    attribute: Attribute,
    p: Floats,
    prior: Floats,
    known: Mask,
    rules: Sequence[Rule],
    own: Ints,
    cautious: Floats | None = None,
    enough: Floats | float = math.inf,
) -> Decisions:
    """The same for `p` that is already adjusted. A label needs evidence against the row's `prior`.

    `own` indexes the rules. They are applied to a `cautious` version of `p`, if there is one.
    No threshold is above `enough`. Both are (rows, classes).
    """
    classes = p.shape[1]
    table = np.array([(*x.thresholds, *x.prior, x.range_price, x.evenness) for x in rules])
    table = table.reshape(-1, 2 * classes + 2).take(own, axis=0)
    thresholds = np.minimum(table[:, :classes], enough)
    units = _to_units(p)
    judged = (units if cautious is None else _to_units(cautious)) / UNITS
    rows, best = np.arange(len(p)), units.argmax(axis=1)
    confidence = judged[rows, best]
    verdict = np.where(has_evidence(confidence, prior[rows, best]), best, TOO_LITTLE_EVIDENCE)
    verdict[confidence < thresholds[rows, best]] = LOW_CONFIDENCE
    verdict[~known] = TOO_LITTLE_EVIDENCE
    first = last = best
    if attribute.decades:
        mix, price, evenness = table[:, classes:-2], table[:, -2], table[:, -1:]
        first, last = best_ranges(evened(judged, mix, evenness), price)
    return Decisions(units, verdict, first, last)


def has_evidence(p: Floats, prior: Floats) -> Mask:
    return p * (1 - prior) >= EVIDENCE_ODDS * prior * (1 - p)


def _to_units(p: Floats) -> Ints:
    """Round so that each row still sums to exactly one."""
    units: Ints = np.rint(p * UNITS).astype(np.int64)
    units[np.arange(len(p)), units.argmax(axis=1)] += UNITS - units.sum(axis=1)
    return units
