"""One attribute's shares and means, level by level: the whole, its parts, their parts."""

from dataclasses import dataclass, replace

import numpy as np

from kakite.arrays import Floats, Ints
from kakite.shares.axes import Axes
from kakite.shares.layout import Table, flat
from kakite.shares.shrink import CLASS_NOISE, OPEN_WEIGHTS, Contrast, Correction, correct
from kakite.shares.sums import ALL, TIMES_VALUE, VALUED, Pooled

Z = 1.645  # 90% intervals

# Drift is the variance that wording adds to a mean evidence, as 1/n is what sampling adds.
USUAL_DRIFT = 0.001  # between groups, as one probe's worth of opinion
OK_DRIFT = 0.0003  # from the training text, by `domain`
SHIFTED_DRIFT = 0.03
WARY_DRIFT = 0.002
# Records without their text leave few probes. Each one short of this is taken to have shifted.
ENOUGH_PROBES = 5


@dataclass(frozen=True)
class Figures:
    """A value for each group and class, and half the width of its interval: (groups, classes)."""

    value: Floats
    margin: Floats


class Estimator:
    """Methods take sums as (groups, planes)."""

    def __init__(self, pooled: Pooled, attribute: int, span: slice) -> None:
        self.pooled = pooled
        self.attribute = attribute
        self.span = span
        self.axes = Axes.fit(pooled, span)

    def whole(self, sums: Table) -> Correction:
        """The whole stream as one group, whose parent is the prior that its records assumed."""
        every, axes = sums[:, ALL], self.axes
        ok, shifted, _ = every["domains"].T
        doubt = (shifted + 12) / (ok + shifted + 50)  # a quarter while the domain is unknown
        residue = (self.pooled.p - self.pooled.prior)[None, self.span] @ axes.from_mix
        contrast = Contrast(
            offset=residue / axes.rho,
            noise=1 / np.maximum(every["scored"], 1),
            drift=OK_DRIFT + SHIFTED_DRIFT * doubt,
            room=np.ones(1),
            error=self._error(every, every),
            checked=self._checked(every),
            family=np.zeros(1, int),
        )
        nothing = Correction(0 * residue, 0 * residue)
        # The tracker saw the training text and we cannot, so its prior is overruled only by a
        # plain contradiction. The interval still takes in what an open mind would read.
        bold = correct(contrast, axes.rho, nothing, OPEN_WEIGHTS)
        wary = correct(replace(contrast, drift=contrast.drift + WARY_DRIFT), axes.rho, nothing)
        return Correction(wary.mean, bold.variance + (bold.mean - wary.mean) ** 2)

    def parts(self, sums: Table, parents: Table, family: Ints, above: Correction) -> Correction:
        """`family` is each group's place among `parents`, whose corrections are `above`."""
        own, parent = sums[:, ALL], parents[family, ALL]
        inherited = Correction(above.mean[family], above.variance[family])
        room = 1 - own["scored"] / np.maximum(parent["scored"], 1)
        contrast = self._contrast(own, own, parent, room, inherited, family)
        return correct(contrast, self.axes.rho, inherited)

    def shares(self, sums: Table, correction: Correction) -> Figures:
        own = sums[:, ALL]
        counts, variance = self._counts(own, own, correction)
        counts = np.maximum(counts, 0)
        total = np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
        return Figures(counts / total, Z * np.sqrt(variance) / total)

    def means(self, sums: Table, family: Ints, correction: Correction) -> tuple[Figures, Floats]:
        """The numeric field's mean by class, and how many records each mean stands for.

        Weighing records by their standardised value makes one more group to correct, whose
        difference in writers is the covariance of value and class.
        """
        own, times_value = sums[:, VALUED], sums[:, TIMES_VALUE]
        size = np.maximum(self.known(own), 1)
        mean = own["value"][:, self.attribute] / size
        square = times_value["value"][:, self.attribute] / size
        deviation = np.sqrt(np.maximum(square - mean**2, 0))
        tilted = np.zeros_like(own)
        scale = np.where(deviation > 1e-6 * np.abs(mean), deviation, np.inf)
        flat(tilted)[:] = (flat(times_value) - mean[:, None] * flat(own)) / scale[:, None]

        nothing = Correction(0 * correction.mean, 0 * correction.mean)
        contrast = self._contrast(tilted, own, own, np.ones(len(own)), correction, family)
        tilt = correct(contrast, self.axes.rho, nothing)
        leaning, leaning_variance = self._counts(tilted, own, tilt)
        leaning += self._guessed(tilted)[:, None] * correction.mean @ self.axes.to_mix
        counts, count_variance = self._counts(own, own, correction)
        per_record = deviation[:, None] / np.maximum(counts, 1)
        gap = leaning * per_record
        variance = leaning_variance * per_record**2
        variance += gap**2 * count_variance / np.maximum(counts, 1) ** 2
        return Figures(mean[:, None] + gap, Z * np.sqrt(variance)), counts

    def known(self, sums: Table) -> Floats:
        """Records that say something of their writer: scored, declared or both."""
        return self._guessed(sums) + self.declared(sums)

    def declared(self, sums: Table) -> Floats:
        return np.asarray(sums["declared"][..., self.span].sum(axis=-1))

    def _checked(self, sums: Table) -> Floats:
        return np.asarray(sums["checked"][..., self.span].sum(axis=-1))

    def _guessed(self, sums: Table) -> Floats:
        return np.asarray(sums["scored"] - self._checked(sums))

    def _contrast(
        self,
        weighed: Table,
        own: Table,
        parent: Table,
        room: Floats,
        applied: Correction,
        family: Ints,
    ) -> Contrast:
        """How `weighed`, sums of the records that `own` counts, differ from the parent's."""
        scored, checked = np.maximum(own["scored"], 1), self._checked(own)
        centre = parent["traits"] / np.maximum(parent["scored"], 1)[:, None]
        offset = (weighed["traits"] - weighed["scored"][:, None] * centre) / scored[:, None]
        noise = room / scored
        # Wording moves the evidence about as far as it moves any other trait of the texts.
        probes = offset @ self.axes.probes
        excess = (probes**2).sum(axis=1) - probes.shape[1] * noise
        lacking = max(ENOUGH_PROBES - probes.shape[1], 0)
        assumed = (USUAL_DRIFT + lacking * SHIFTED_DRIFT) * room**2
        drift = (np.maximum(excess, 0) + assumed) / (probes.shape[1] + 1 + lacking)
        explained = self._checked(weighed) / np.maximum(checked, 1)
        return Contrast(
            offset=offset[:, self.span] @ self.axes.from_evidence,
            noise=noise,
            drift=drift,
            room=room,
            error=self._error(weighed, own) - explained[:, None] * applied.mean,
            checked=checked,
            family=family,
        )

    def _error(self, weighed: Table, own: Table) -> Floats:
        """The mean error of plain averaging on the checked records: (groups, axes)."""
        axes, count = self.axes, self._checked(weighed)
        truth = (weighed["checked"][:, self.span] - np.outer(count, axes.mix)) @ axes.from_mix
        error = truth - axes.predict(weighed["checked_evidence"][:, self.span], count)
        return np.asarray(error / np.maximum(self._checked(own), 1)[:, None])

    def _counts(self, weighed: Table, own: Table, correction: Correction) -> tuple[Floats, Floats]:
        """Declared records as they are, plus the estimate for the rest; and its variance."""
        axes, rest = self.axes, self._guessed(own)[:, None]
        evidence = weighed["traits"][:, self.span] - weighed["checked_evidence"][:, self.span]
        along = axes.predict(evidence, self._guessed(weighed)) + rest * correction.mean
        guessed = np.outer(self._guessed(weighed), axes.mix) + along @ axes.to_mix
        variance = rest**2 * correction.variance + rest * CLASS_NOISE * (1 - axes.rho**2)
        return weighed["declared"][:, self.span] + guessed, variance @ axes.to_mix**2
