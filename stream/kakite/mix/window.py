"""The recent blocks that the estimate rests on, and the detector of change among them."""

from collections.abc import Callable
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

import numpy as np
import river
from river import base

from kakite.arrays import Floats, Ints
from kakite.mix.blocks import BLOCK, SHARE_UNIT, SPREAD_UNIT, Columns
from kakite.model.model import Model

LONGEST = 20
"""Past this many blocks, the older half leaves the window."""
# In standard deviations of a block's signal.
TOLERANCE = 1.0
ALARM = 5.0


class Window:
    """Blocks since the last change, watched by River's Page-Hinkley test for each attribute.

    A detector cannot forget a block, and its state is private. So the detectors are rebuilt
    whenever blocks leave, and the blocks are all there is to save.
    """

    blocks: Ints

    def __init__(self, model: Model, blocks: Ints) -> None:
        self._columns = Columns(model)
        reference = model.reference
        # For each attribute, the direction in which its mix moves the scores most.
        self._leading = np.column_stack(
            [reference.whiten @ _leading(reference.response[:, c]) for c in self._columns.classes]
        )
        self._refill(blocks)

    def append(self, block: Ints) -> None:
        self.blocks = np.concatenate([self.blocks, block[None]])
        self._watch(block[None])

    @property
    def changed(self) -> bool:
        return any(detector.drift_detected for detector in self._detectors)

    def release(self) -> Ints:
        """Give up the blocks from before a change, and those that are old, if there are any."""
        blocks = self.blocks
        while self.changed:
            self._refill(self.blocks[self._best_split() :])
        if len(self.blocks) > LONGEST:
            self._refill(self.blocks[-LONGEST // 2 :])
        return blocks[: len(blocks) - len(self.blocks)]

    def _best_split(self) -> int:
        centred = np.array(self._signals) - np.mean(self._signals, axis=0)
        before = np.arange(1, len(centred))
        gaps = (centred.cumsum(axis=0)[:-1] ** 2).sum(axis=1) / (before * before[::-1])
        return int(before[gaps.argmax()])

    def _refill(self, blocks: Ints) -> None:
        self.blocks = blocks
        self._detectors: list[base.DriftDetector] = []
        self._signals: list[list[float]] = []
        if len(blocks):
            self._watch(blocks)

    def _watch(self, blocks: Ints) -> None:
        """A block's signals vary by 1 while the mix is steady."""
        self._detectors = self._detectors or [_detector() for _ in self._columns.classes]
        weights = blocks[:, self._columns.weight, None] / SPREAD_UNIT
        scores = blocks[:, self._columns.scores] / (weights * SHARE_UNIT)
        steady = np.sqrt(np.minimum(weights, BLOCK))
        for signals in ((scores[:, :, None] * self._leading).sum(axis=1) * steady).tolist():
            self._signals.append(signals)
            for detector, signal in zip(self._detectors, signals, strict=True):
                detector.update(signal)


def _detector() -> base.DriftDetector:
    return _page_hinkley()(min_instances=2, delta=TOLERANCE, threshold=ALARM, alpha=1)


@cache
def _page_hinkley() -> Callable[..., base.DriftDetector]:
    """Loaded alone, since `river.drift` imports scipy.stats, which would double the start-up."""
    path = Path(river.__file__).with_name("drift") / "page_hinkley.py"
    loader = SourceFileLoader("river.drift.page_hinkley", str(path))
    loader.exec_module(module := ModuleType(loader.name))
    detector: Callable[..., base.DriftDetector] = module.PageHinkley
    return detector


def _leading(response: Floats) -> Floats:
    direction: Floats = np.linalg.svd(response)[0][:, :1].sum(axis=1)
    return direction
