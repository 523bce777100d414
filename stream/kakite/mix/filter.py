"""The model of a stream: a switching Kalman filter over its mix and its wording.

    mean score      = response · mix + offset of wording + noise
    declared labels =            mix                     + noise

From one stretch of records to the next, the offset moves as far as the wording is seen to drift.
The mix stays, jumps, or returns to where it started. So a change of scores in steady wording is
a change of writers, even far from the training text. New wording leaves the mix uncertain until
labels tell the two apart.

Shapes: k classes, those of all attributes side by side; s independent directions of the scores;
n = k + s; h hypotheses.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import log, sqrt

import numpy as np

from kakite.arrays import Floats, Ints
from kakite.mix.blocks import BLOCK, SHARE_UNIT, SPREAD_UNIT, Columns
from kakite.mix.drift import Wording
from kakite.mix.moves import arbitrary_move, posterior_weights, smooth_move
from kakite.mix.rounding import rounded
from kakite.model.model import Model
from kakite.records.estimates import Mix

# The constants were chosen on the tuning writers of benchmarks/corpora.py.
ODDS_OF_SMOOTH_MOVE = 0.05
ODDS_OF_ARBITRARY_MOVE = 0.00001
LABELS_FOR_ARBITRARY_MOVE = 10
"""A rare class's score has a long tail, so only labels can show that it has become common."""
PULL_OF_HOME = 2.5
"""The log-odds that familiar wording adds to a return to the starting mix."""
# The variance of a new source's mix, as a part of a smooth move's. Sources differ most in age.
NEW_AUDIENCE = 0.015
NEW_AGES = 0.45
DESIGN_EFFECT = 1.5
"""Texts that come together are alike, so their mean varies this many times more than by chance."""
FAR = 0.01
"""Around this drift, wording starts to move the scores in any direction, and much further."""
WANDER = 3.0
"""A season moves the scores this many times more than its drift shows."""
BURST = 0.1
"""Far from home, the variance of an offset that lasts for one block. Longer ones are far rarer."""


@dataclass(frozen=True)
class Posterior:
    """What is believed of a stretch of records: the (k,) mix, then the (s,) offset of wording."""

    mean: Floats
    covariance: Floats
    wording: Wording


class Filter:
    """An attribute whose mix is `known` starts from that mix, whatever the wording."""

    def __init__(self, model: Model, known: Mapping[str, Mix]) -> None:
        self._reference, self._columns = model.reference, Columns(model)
        self._by_drift = float(model.reference.wording_variance[0])
        self.start = [rounded(np.array(known.get(a.name, a.prior))) for a in model.attributes]
        self.trained = np.concatenate([attribute.prior for attribute in model.attributes])
        response, start = self._reference.response, np.concatenate(self.start)
        s, k = response.shape
        self.mix, self.offset = slice(0, k), slice(k, k + s)
        self._attribute = np.repeat(np.arange(len(self.start)), [len(mix) for mix in self.start])
        self._observed = np.hstack([response, np.eye(s)])

        # A subject moves the scores as other writers would: family trips read as if by women.
        same = self._attribute[:, None] == self._attribute
        signal = response @ (np.diag(self.trained) - same * np.outer(self.trained, self.trained))
        signal = signal @ response.T
        self._mimicry = signal * s / max(signal.trace(), 1e-9)

        smooth, arbitrary, self.new_audience = np.zeros((3, k + s, k + s))
        for attribute, own in zip(model.attributes, self._columns.classes, strict=True):
            between = (start[own] + self.trained[own]) / 2
            smooth[own, own] = _square(smooth_move(between, ordered=bool(attribute.decades)))
            arbitrary[own, own] = _square(arbitrary_move(len(between)))
            part = NEW_AGES if attribute.decades else NEW_AUDIENCE
            self.new_audience[own, own] = part * smooth[own, own] * (attribute.name not in known)

        # A bundle may know the mean score of its text, and not its mix. The offset is the rest.
        unknown = np.array([each.name not in known for each in model.attributes])[self._attribute]
        coupling = np.vstack([np.eye(k), -response]) * unknown
        self.initial = Posterior(
            np.append(start, np.zeros(s)),
            coupling @ self._reference.mix_covariance @ coupling.T,
            Wording(np.zeros(self._reference.axes.shape[1]), 1 / int(self._reference.writers[0])),
        )
        self._unsure = self.initial.covariance.diagonal()[self.offset].sum()

        # One attribute moved, or all did, in either way; or none did; or all returned.
        movers = np.unique(np.vstack([np.eye(len(self.start)), np.ones(len(self.start))]), axis=0)
        mask = np.pad(movers[:, None, self._attribute], ((0, 0), (0, 0), (0, s)))
        self._jumps = np.concatenate([smooth * mask, arbitrary * mask, [0 * smooth] * 2])
        moves = np.outer(np.log([ODDS_OF_SMOOTH_MOVE, ODDS_OF_ARBITRARY_MOVE]), movers.sum(axis=1))
        self._log_odds = np.append(moves, [0, log(ODDS_OF_SMOOTH_MOVE)])
        self._moves_arbitrarily = np.pad(movers, ((len(movers), 2), (0, 0)))

    def novelty(self, wording: Wording) -> float:
        return wording.drift_from(self.initial.wording).novelty

    def step(
        self,
        before: Posterior,
        totals: Ints,
        records: int,
        by_length: Floats,
        bias: Floats,
        wander: float = 0.0,
    ) -> Posterior:
        """The belief about the records that follow those of `before`, from their summed tallies.

        `by_length`, (k,), is how far the lengths of the texts alone would move the mix at home.
        `bias`, (k,), is the mix of those who declare less everyone's.
        `wander` is `Wander.size`.
        """
        wording = Wording.of(totals, records, self._columns)
        means, covariances = self._predict(before, wording)
        # Far from home, a text's length is one more habit of wording, and no sign of its writer.
        novelty = self.novelty(wording)
        passing = WANDER * self._by_drift * wander
        passing += BURST * novelty * (BLOCK / records) ** 3
        precision, information = self._observe(totals, passing, novelty * by_length - bias)

        gradients = information - means @ precision
        curvatures = np.eye(len(precision)) + covariances @ precision
        covariances = np.linalg.solve(curvatures, covariances)
        steps = (covariances @ gradients[:, :, None])[:, :, 0]
        fit = (means * (information + gradients) + steps * gradients).sum(axis=1)
        log_odds = self._log_odds + (fit - np.linalg.slogdet(curvatures)[1]) / 2
        log_odds[-1] += PULL_OF_HOME * (1 - novelty)
        unproven = totals[self._columns.declared] < LABELS_FOR_ARBITRARY_MOVE
        log_odds[self._moves_arbitrarily @ unproven > 0] = -np.inf
        weights = posterior_weights(log_odds)

        mean = weights @ (means + steps)
        apart = means + steps - mean
        covariance = np.tensordot(weights, covariances, 1) + apart.T * weights @ apart
        return Posterior(mean, covariance, wording)

    def _predict(self, before: Posterior, wording: Wording) -> tuple[Floats, Floats]:
        """The (h, n) means and (h, n, n) covariances of the hypotheses, before any evidence.

        What drift renews is drawn afresh around the start, so nothing wanders off in a long run.
        """
        away, lately = wording.drift_from(self.initial.wording), wording.drift_from(before.wording)
        whole = self._offset_variance(away.size) + self._unsure
        renewed = min(self._offset_variance(lately.size), whole)
        alike = FAR / (FAR + lately.size)
        directions = alike * self._mimicry + (1 - alike) * np.eye(len(self._mimicry))
        kept = np.full((len(self._jumps), len(before.mean)), sqrt(1 - lately.novelty))
        kept[-1] = 0
        kept[:, self.offset] = sqrt(1 - renewed / whole) if whole else 0

        means = kept * before.mean + (1 - kept) * self.initial.mean
        covariances = kept[:, :, None] * before.covariance * kept[:, None, :] + self._jumps
        afresh = away.novelty * self.new_audience + self.initial.covariance
        covariances += (1 - kept[:, :1, None] ** 2) * afresh
        covariances[:, self.offset, self.offset] += renewed * directions
        return means, covariances

    def _offset_variance(self, drift: float) -> float:
        """Training shows it for a change of subject. In a shifted domain it grows faster."""
        return self._by_drift * drift * (1 + drift / FAR)

    def _observe(self, totals: Ints, passing: float, label_shift: Floats) -> tuple[Floats, Floats]:
        """The (n, n) precision and the (n,) information that tallies give of the state.

        `passing` is the variance of an offset that comes and goes too quickly to be measured.
        """
        columns, reference = self._columns, self._reference
        weight = totals[columns.weight] / SPREAD_UNIT
        scores = totals[columns.scores] / (weight * SHARE_UNIT) @ reference.whiten
        chance = (DESIGN_EFFECT / weight + 1 / reference.writers[0]) * np.eye(len(scores))
        weighed = np.linalg.solve(chance + passing * self._mimicry, self._observed)
        precision = self._observed.T @ weighed
        information = (scores + reference.response @ self.trained) @ weighed

        counts = totals[columns.declared][self._attribute]
        seen = totals[columns.labels] / (SHARE_UNIT * np.maximum(counts, 1))
        seen += self.trained + label_shift
        # Variance taken halfway to what was seen, or one label of a rare class would be a shock.
        exactness = counts / ((np.maximum(seen, 0) + self.initial.mean[self.mix]) / 2)
        precision[self.mix, self.mix] += np.diag(exactness)
        information[self.mix] += exactness * seen
        return precision, information


def _square(factor: Floats) -> Floats:
    return factor @ factor.T
