"""One audience of a partition: the writers of one busy key, or all the others."""

from collections.abc import Sequence

import numpy as np

from kakite.arrays import Ints
from kakite.mix.blocks import BLOCK
from kakite.mix.correction import Corrector, reweighting
from kakite.mix.drift import Wording
from kakite.mix.filter import Posterior
from kakite.mix.state import AudienceState
from kakite.mix.window import Window

PERIOD = 5
"""Blocks between rebalances. A window no longer than this is rebalanced at every block."""
SAMPLE = 250
"""The last texts, from which thresholds are read."""
DECLARERS = 4000
"""Past this many, the sums of the declarers' scores are halved."""


class Audience:
    def __init__(self, corrector: Corrector, saved: AudienceState | None = None) -> None:
        self._corrector = corrector
        saved = saved or AudienceState.blank(corrector)
        self.correction, self._settled = saved.correction, saved.settled
        self._filled, self._waited = saved.filled, saved.waited
        self._filling, self._sample = saved.filling, saved.sample
        self._declarers, self._wander = saved.declarers, saved.wander
        self._window = Window(corrector.model, saved.blocks)

    @property
    def state(self) -> AudienceState:
        return AudienceState(
            filled=self._filled,
            waited=self._waited,
            blocks=self._window.blocks,
            filling=self._filling,
            sample=self._sample,
            declarers=self._declarers,
            wander=self._wander,
            settled=self._settled,
            correction=self.correction,
        )

    def add(self, tallies: Ints, sample: Ints) -> None:
        """Take in no more than a block of records."""
        room = BLOCK - self._filled
        self._fill(tallies[:room])
        if len(tallies) >= room:
            self._close_block()
            if len(tallies) > room:
                self._fill(tallies[room:])
        self._filled = (self._filled + len(tallies)) % BLOCK
        self._sample = np.concatenate([self._sample, sample])[-SAMPLE:]

    @property
    def due(self) -> str | None:
        """The cause to rebalance, if there is one."""
        if self._window.changed:
            return "change"
        young = self._waited and len(self._window.blocks) <= PERIOD
        return "periodic" if young or self._waited >= PERIOD else None

    def rebalance(self, slopes: Sequence[float]) -> None:
        corrector = self._corrector
        self._waited = 0
        old = self._window.release()
        if corrector.fixed or not len(self._window.blocks):
            self.correction = corrector.first
            return
        if len(old):
            self._settled = self._step(old)
        belief = self._step(self._window.blocks)
        priors = corrector.priors(belief, self.correction.priors)
        sample = self._sample[-BLOCK * len(self._window.blocks) :]
        if len(sample) < BLOCK:  # State of format 1 comes without one.
            self.correction = reweighting(corrector.model, priors, corrector.targets)
        else:
            self.correction = corrector.correct(belief, priors, slopes, sample)

    def start_over(self) -> None:
        """Keep the recent evidence, and forget what was concluded under another starting mix."""
        self._settled, self.correction = self._corrector.filter.initial, self._corrector.first

    def _fill(self, tallies: Ints) -> None:
        columns = self._corrector.columns
        self._filling = self._filling + tallies.sum(axis=0, dtype=np.int16)
        if (declared := tallies[:, columns.declared]).any():
            self._declarers[:, :-1] += declared.T.astype(np.int32) @ tallies[:, columns.scores]
            self._declarers[:, -1] += declared.sum(axis=0)

    def _close_block(self) -> None:
        columns, block = self._corrector.columns, self._filling
        if (declared := block[columns.declared, None].astype(np.int32)).any():
            self._declarers[:, :-1] -= (declared * block[columns.scores] + BLOCK // 2) // BLOCK
            self._declarers //= 1 + (self._declarers[:, -1:] > DECLARERS)
        self._window.append(block)
        self._wander = self._wander.after(Wording.of(block, BLOCK, columns))
        self._filling, self._waited = np.zeros_like(block), self._waited + 1

    def _step(self, blocks: Ints) -> Posterior:
        by_length = self._corrector.by_length(self._sample)
        totals, records = blocks.sum(axis=0), BLOCK * len(blocks)
        bias = self._corrector.declarers_bias(self._declarers)
        wander = self._wander.size
        return self._corrector.filter.step(self._settled, totals, records, by_length, bias, wander)
