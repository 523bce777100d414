"""What a tracker makes of some records: their priors, their probabilities and their decisions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kakite.arrays import Floats, Ints, Mask
from kakite.mix.blocks import Columns
from kakite.mix.correction import Correction, Targets
from kakite.mix.evidence import Evidence
from kakite.mix.history import History, informed
from kakite.mix.rounding import rounded_rows
from kakite.model.decision import decide_adjusted
from kakite.model.model import Model
from kakite.records.estimates import Belief, Decisions, Prior


@dataclass(frozen=True)
class InForce:
    """What held for each of n records when it came. `own`, (n,), indexes the two lists.

    `context`, (n, k), is what its context adds to the log-odds of each class.
    """

    beliefs: list[Belief]
    corrections: list[Correction]
    own: Ints
    context: Floats

    @classmethod
    def joined(cls, parts: Sequence["InForce"], classes: int) -> Self:
        beliefs: list[Belief] = []
        own = [np.zeros(0, int)]
        for part in parts:
            own.append(part.own + len(beliefs))
            beliefs += part.beliefs
        corrections = [each for part in parts for each in part.corrections]
        context = np.concatenate([np.zeros((0, classes)), *(part.context for part in parts)])
        return cls(beliefs, corrections, np.concatenate(own), context)


@dataclass(frozen=True)
class Followed:
    """`p` and `prior` are (n, k). `belief`, (n,), indexes `beliefs`, which have those priors."""

    p: Floats
    prior: Floats
    beliefs: list[Belief]
    belief: Ints
    decisions: tuple[Decisions, ...]


def follow(
    model: Model,
    evidence: Evidence,
    held: InForce,
    may_label: Sequence[Mask],
    history: History | None = None,
    targets: Targets = (),
) -> Followed:
    """`may_label` is what the model's method of that name gives. Each row stands alone.

    A `history` needs the precision `targets`.
    """
    columns, own = Columns(model), held.own
    table = np.array([(each.slope, each.offset, each.mix) for each in held.corrections])
    slope, offset, mix = table.reshape(-1, 3, held.context.shape[1]).swapaxes(0, 1)[:, own]
    strangers = mix
    if held.context.any():
        odds = mix * np.exp(held.context)
        strangers = np.hstack([rounded_rows(odds[:, classes]) for classes in columns.classes])
    logits, prior = slope * evidence.log_ratio + offset + held.context, strangers
    if history:
        prior = informed(model, history, strangers, slope, offset - np.log(mix))
        logits += np.log(prior / strangers)
    p = columns.normalised(np.exp(logits))
    p[~evidence.known] = prior[~evidence.known]

    decisions = []
    for at, (attribute, classes) in enumerate(zip(model.attributes, columns.classes, strict=True)):
        rules = [correction.rules[at] for correction in held.corrections]
        known, enough = may_label[at], np.full(1, np.inf)
        if history:
            known = known | history.speaks_of(at)
            # A class that texts cannot bear out is still a label for those who declared it.
            enough = np.where(history.declared[:, at, None] >= 0, targets[at], np.inf)
        decisions.append(
            decide_adjusted(
                attribute, p[:, classes], strangers[:, classes], known, rules, own, enough
            )
        )
    beliefs, belief = (held.beliefs, own) if prior is mix else _own_beliefs(held, prior, columns)
    return Followed(p, prior, beliefs, belief, tuple(decisions))


def _own_beliefs(held: InForce, prior: Floats, columns: Columns) -> tuple[list[Belief], Ints]:
    """One belief for each distinct prior, and each row's place among them."""
    places: dict[tuple[int, tuple[float, ...]], int] = {}
    # Blocks often share a belief.
    last = {belief: place for place, belief in enumerate(held.beliefs)}
    same = np.array([last[belief] for belief in held.beliefs])[held.own]
    rows = zip(same.tolist(), map(tuple, prior.tolist()), strict=True)
    belief = np.array([places.setdefault(row, len(places)) for row in rows])
    beliefs = []
    for own, mix in places:
        parts = zip(columns.classes, held.beliefs[own].priors, strict=True)
        priors = tuple(Prior(mix[classes], old.version) for classes, old in parts)
        beliefs.append(Belief(held.beliefs[own].domain, priors))
    return beliefs, belief
