"""One thing that a model estimates about a writer, and how its scores become probabilities."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kakite.arrays import Floats, Ints
from kakite.model.degrees import DegreeFilter
from kakite.records.schema import LEGAL_NAME, RESERVED_NAMES

USUAL_WRITER_CORRELATION = 0.3
"""For a model whose training text has too few returning writers to show its own."""


def require(condition: object, what: str) -> None:
    """A model checks its parts once, so that a damaged bundle fails when it is loaded."""
    if not condition:
        raise ValueError(what)


def is_finite(array: Floats, shape: tuple[int, ...]) -> bool:
    return array.dtype.kind == "f" and array.shape == shape and bool(np.isfinite(array).all())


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
        logs, places, knots = self._knots
        place = np.interp(np.log1p(lengths), logs, places)
        below = np.minimum(place.astype(np.int64), len(places) - 2)
        part = (place - below)[:, None]
        slopes, offsets = (1 - part) * knots.take(below, 1) + part * knots.take(below + 1, 1)
        logits = scores * slopes + offsets
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
        return probabilities

    @cached_property
    def _knots(self) -> tuple[Floats, Floats, Floats]:
        """The logarithm of each length, its place in order, and the slopes and offsets stacked."""
        places = np.arange(len(self.lengths), dtype=float)
        return np.log1p(self.lengths), places, np.stack([self.slopes, self.offsets])

    def fits(self, classes: int) -> bool:
        knots = len(self.lengths)
        return (
            knots >= 2
            and bool((np.diff(self.lengths, prepend=-1) > 0).all())
            and all(is_finite(each, (knots, classes)) for each in (self.slopes, self.offsets))
        )


@dataclass(frozen=True, eq=False)
class Attribute:
    """`prior` is the training mix, and `target` the default precision of each label.

    `decades` gives the first year of each class when the classes are ages; the last is open-ended.
    `held_out_p`, shape (texts, classes), and `held_out_labels` are a sample from each class of what
    the model said of writers that it had not seen: thresholds for any prior are read from them.
    `held_out_effective_sizes` says how many independent texts each class's sample is worth.
    `context` has a row for each value of a context field that labels have been seen with: its
    hash, the number of labels, and a gradient for each class, as `mix.learner` sums them.
    `writer_correlation` is how alike one writer's texts are, from 0 to 1, beyond their class.
    """

    name: str
    classes: tuple[str, ...]
    prior: tuple[float, ...]
    target: float
    decades: tuple[int, ...] | None
    calibration: Calibration
    held_out_p: Floats
    held_out_labels: Ints
    held_out_effective_sizes: tuple[int, ...]
    degree_filter: DegreeFilter | None = None
    context: Ints | None = None
    writer_correlation: float = USUAL_WRITER_CORRELATION

    def __post_init__(self) -> None:
        k, labels = len(self.classes), self.held_out_labels
        require(all(map(LEGAL_NAME.fullmatch, (self.name, *self.classes))), "a name is not legal")
        require(self.name not in RESERVED_NAMES, "an attribute has a reserved name")
        require(len(set(self.classes)) == k >= 2, "an attribute needs two distinct classes")
        require(len(self.prior) == k and abs(sum(self.prior) - 1) < 1e-3, "a prior is not a mix")
        require(min(self.prior) > 0 and 0 < self.target < 1, "a share is out of range")
        require(len(self.decades or self.classes) == k, "decades do not match classes")
        require(self.calibration.fits(k), "a calibration does not match its classes")
        require(
            labels.dtype.kind == "i"
            and is_finite(self.held_out_p, (labels.size, k))
            and labels.min(initial=0) >= 0
            and len(np.bincount(labels, minlength=k)) == len(self.held_out_effective_sizes) == k,
            "a held-out sample does not match its classes",
        )
        require(self.degree_filter is None or k == 2, "degrees need two classes")
        require(self.context is None or _is_context(self.context, k), "the context is not sums")
        require(0 < self.writer_correlation <= 1, "a correlation is out of range")


def _is_context(table: Ints, classes: int) -> bool:
    return (
        table.dtype.kind == "i"
        and table.shape[1:] == (2 + classes,)
        and bool((table[:, :2] > 0).all() and (table[:, 0] < 2**32).all())
        and bool((np.abs(table[:, 1:]) < 2**14).all())
    )
