"""From probabilities and a prior to a label, a reason to abstain, and a range.

Decisions are taken on the rounded numbers that a record shows, so a reader can check them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kakite.arrays import Floats, Ints, Mask
from kakite.model.attribute import Attribute

# Probabilities are published in whole parts of this many.
UNITS = 10_000
EVIDENCE_ODDS = 1.25
RANGE_COVERAGE = 0.8

# A verdict is a class's index or one of these.
LOW_CONFIDENCE = -1
TOO_LITTLE_EVIDENCE = -2


@dataclass(frozen=True)
class Rule:
    """What keeps an attribute's promises under one prior."""

    prior: tuple[float, ...]
    thresholds: tuple[float, ...]
    range_mass: float


@dataclass(frozen=True)
class Decisions:
    """`units` is `p` in UNITS, shape (texts, classes); `first` and `last` are a range's classes."""

    units: Ints
    verdict: Ints
    first: Ints
    last: Ints


def adjust(p: Floats, trained: Floats, prior: Floats) -> Floats:
    """Move probabilities from the prior that they were `trained` under to another."""
    weighted = p * (prior / trained)
    adjusted: Floats = weighted / weighted.sum(axis=1, keepdims=True)
    return adjusted


@lru_cache(maxsize=4096)
def rule_for(attribute: Attribute, prior: tuple[float, ...], targets: tuple[float, ...]) -> Rule:
    """The loosest rule that meets each class's target on held-out writers mixed as `prior`."""
    labels, mix = attribute.held_out_labels, np.array(prior)
    p = adjust(attribute.held_out_p, np.array(attribute.prior), mix)
    weight = mix[labels] / np.bincount(labels, minlength=len(mix))[labels]
    best, confidence = p.argmax(axis=1), p.max(axis=1)
    evident = _has_evidence(confidence, mix[best])
    thresholds = []
    for index, target in enumerate(targets):
        rows = np.flatnonzero(evident & (best == index))
        rows = rows[np.argsort(-confidence[rows], kind="stable")]
        precision = np.cumsum(weight[rows] * (labels[rows] == index)) / np.cumsum(weight[rows])
        met = np.flatnonzero(precision >= target)
        thresholds.append(float(confidence[rows[met[-1]]]) if len(met) else target)
    return Rule(prior, tuple(thresholds), RANGE_COVERAGE)


def decide(
    attribute: Attribute, p: Floats, known: Mask, rules: Sequence[Rule], runs: Sequence[int]
) -> Decisions:
    """Decide consecutive runs of rows, each under its rule. `known` rows have some known term."""
    prior = np.repeat([rule.prior for rule in rules], runs, axis=0)
    thresholds = np.repeat([rule.thresholds for rule in rules], runs, axis=0)
    units = _to_units(adjust(p, np.array(attribute.prior), prior))
    rows, best = np.arange(len(p)), units.argmax(axis=1)
    confidence = units[rows, best] / UNITS
    verdict = np.where(_has_evidence(confidence, prior[rows, best]), best, TOO_LITTLE_EVIDENCE)
    verdict[confidence < thresholds[rows, best]] = LOW_CONFIDENCE
    verdict[~known] = TOO_LITTLE_EVIDENCE
    first = last = best
    if attribute.decades:
        first, last = _narrowest(units, np.repeat([rule.range_mass for rule in rules], runs))
    return Decisions(units, verdict, first, last)


def _has_evidence(p: Floats, prior: Floats) -> Mask:
    return p * (1 - prior) >= EVIDENCE_ODDS * prior * (1 - p)


def _to_units(p: Floats) -> Ints:
    """Round so that each row still sums to exactly one."""
    units: Ints = np.rint(p * UNITS).astype(np.int64)
    units[np.arange(len(p)), units.argmax(axis=1)] += UNITS - units.sum(axis=1)
    return units


def _narrowest(units: Ints, mass: Floats) -> tuple[Ints, Ints]:
    """The fewest adjacent classes that hold `mass`; of equally few, those that hold most."""
    first, last = np.triu_indices(units.shape[1])
    through = units.cumsum(axis=1)
    held = through[:, last] - through[:, first] + units[:, first]
    merit = np.where(held >= mass[:, None] * UNITS, held - (last - first) * UNITS, -np.inf)
    best = merit.argmax(axis=1)
    return first[best], last[best]
