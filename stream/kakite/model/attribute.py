"""One thing that a model estimates about a writer, and how its scores become probabilities."""

from dataclasses import dataclass

import numpy as np

from kakite.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Calibration:
    """A slope and an offset for each class, interpolated in the logarithm of a text's length.

    `lengths` has shape (knots,); `slopes` and `offsets` have shape (knots, classes).
    """

    lengths: Floats
    slopes: Floats
    offsets: Floats

    def apply(self, scores: Floats, lengths: Ints) -> Floats:
        """Probabilities from linear scores, both of shape (texts, classes)."""
        place = np.interp(np.log1p(lengths), np.log1p(self.lengths), np.arange(len(self.lengths)))
        below = np.minimum(place.astype(np.int64), len(self.lengths) - 2)
        part = (place - below)[:, None]
        slopes = (1 - part) * self.slopes[below] + part * self.slopes[below + 1]
        offsets = (1 - part) * self.offsets[below] + part * self.offsets[below + 1]
        logits = scores * slopes + offsets
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
        return probabilities


@dataclass(frozen=True, eq=False)
class Attribute:
    """`prior` is the training mix, and `target` the default precision of each label.

    `decades` gives the first year of each class when the classes are ages; the last is open-ended.
    `held_out_p`, shape (texts, classes), and `held_out_labels` are what the model said of writers
    that it had not seen, and the truth: thresholds for any prior are read from them.
    """

    name: str
    classes: tuple[str, ...]
    prior: tuple[float, ...]
    target: float
    decades: tuple[int, ...] | None
    calibration: Calibration
    held_out_p: Floats
    held_out_labels: Ints
