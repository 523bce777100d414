"""What a tracker makes of some records: their priors, their probabilities and their decisions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from kakite.arrays import Floats, Ints, Mask
from kakite.mix.blocks import Columns
from kakite.mix.correction import Correction, Targets
from kakite.mix.evidence import Evidence
from kakite.mix.history import History, cautious, informed
from kakite.mix.rounding import rounded_rows
from kakite.model.decision import decide_adjusted
from kakite.model.model import Model
from kakite.records.estimates import UNITS, Belief, Decisions, Estimates, Prior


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
    def joined(cls, parts: Sequence["InForce"], classes: int) -> "InForce":
        if len(parts) == 1:
            return parts[0]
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
    """`p` and `prior` are (n, k). `belief`, (n,), indexes `beliefs`, those of the audiences.

    Unless the priors are `shared` with those, context or history has moved them.
    `foretold` is as in `Estimates`.
    """

    p: Floats
    prior: Floats
    beliefs: list[Belief]
    belief: Ints
    decisions: tuple[Decisions, ...]
    shared: bool
    foretold: Mask | bool

    def estimates(self, model: Model, status: Ints) -> Estimates:
        made = Estimates(model.schema, status, self.decisions, self.beliefs, self.belief)
        if self.shared:
            return made
        # Codecs make a template for each belief, so a belief for each row would be slow.
        beliefs = [
            Belief(each.domain, tuple(Prior((), prior.version) for prior in each.priors))
            for each in self.beliefs
        ]
        units = np.rint(self.prior * UNITS).astype(np.int64)
        priors = tuple(units[:, own] for own in model.columns)
        return replace(made, beliefs=beliefs, priors=priors, foretold=self.foretold)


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
    alone = columns.normalised(np.exp(slope * evidence.log_ratio + offset + held.context))
    alone[~evidence.known] = strangers[~evidence.known]
    p, prior = alone, strangers
    if history:
        prior = informed(model, history, strangers, slope, offset - np.log(mix))
        p, moved = alone.copy(), (prior != strangers).any(axis=1)
        p[moved] = columns.normalised((alone * prior / strangers)[moved])

    decisions = []
    for at, (attribute, classes) in enumerate(zip(model.attributes, columns.classes, strict=True)):
        rules = [correction.rules[at] for correction in held.corrections]
        decide = partial(decide_adjusted, attribute, p[:, classes], strangers[:, classes])
        if not history:
            decisions.append(decide(may_label[at], rules, own))
            continue
        told, unsure = history.declared[:, at] >= 0, np.array([x.evenness for x in rules])[own]
        judged, rows = p[:, classes].copy(), (history.texts > 0) & ~told
        cells = rows, classes
        judged[rows] = cautious(p[cells], alone[cells], unsure[rows])
        # A class that texts cannot bear out is still a label for those who declared it.
        enough = np.where(told[:, None], targets[at], np.inf)
        decisions.append(decide(may_label[at] | rows | told, rules, own, judged, enough))
    foretold = history.declared >= 0 if history else False
    return Followed(p, prior, held.beliefs, own, tuple(decisions), prior is mix, foretold)
