"""The River component that follows one attribute."""

from collections.abc import Sequence
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from typing import TYPE_CHECKING

import river
from river import stats

if TYPE_CHECKING:
    from river.drift import PageHinkley
else:
    # Importing the `river.drift` package brings in scipy.stats for a detector that is not used
    # here, which costs 0.8 s and 55 MB. This loads the one module alone.
    _spec = PathFinder.find_spec(
        "river.drift.page_hinkley", [str(Path(river.__path__[0], "drift"))]
    )
    _module = module_from_spec(_spec)
    _spec.loader.exec_module(_module)
    PageHinkley = _module.PageHinkley

# In standard deviations of a block's signal.
TOLERANCE = 1.0
ALARM = 4.0


class ClassFrequencies:
    """Averages blocks' class frequencies, and notices when they stop being alike."""

    def __init__(self, classes: int) -> None:
        self._means = [stats.Mean() for _ in range(classes)]
        self._detector = PageHinkley(min_instances=2, delta=TOLERANCE, threshold=ALARM, alpha=1)

    def update(self, frequencies: Sequence[float], weight: float, signal: float) -> None:
        """Add a block. Its `signal` is one number that varies by 1 while the mix is steady."""
        for mean, frequency in zip(self._means, frequencies, strict=True):
            mean.update(frequency, weight)
        self._detector.update(signal)

    @property
    def frequencies(self) -> list[float]:
        return [mean.get() for mean in self._means]

    @property
    def drift_detected(self) -> bool:
        return self._detector.drift_detected
