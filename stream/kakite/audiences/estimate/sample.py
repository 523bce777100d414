"""What the sums of some groups say along the axes, before anything is inferred."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kakite.arrays import Floats
from kakite.audiences.estimate.axes import Axes
from kakite.audiences.estimate.cells import association
from kakite.audiences.estimate.selection import Selection
from kakite.audiences.layout import WRITERS, StructuredArray, flat
from kakite.audiences.tally.sums import TIMES_VALUE, VALUED
from kakite.mix.filter import DESIGN_EFFECT


@dataclass(frozen=True)
class Sample:
    """`sums`, (groups,), are of some records. Counts are (groups, effects)."""

    axes: Axes
    sums: StructuredArray

    @cached_property
    def scored(self) -> Floats:
        """(groups, 1) At least 1, to divide by."""
        return np.asarray(np.maximum(self.sums["scored"], 1)[:, None])

    @cached_property
    def declared(self) -> Floats:
        return self._by_effect("declared")

    @cached_property
    def checked(self) -> Floats:
        """Records that show the model's error."""
        return self._by_effect("checked")

    @cached_property
    def guessed(self) -> Floats:
        by_attribute = self.sums["scored"][:, None] - self.checked[:, :-1]
        return np.column_stack([by_attribute, self.sums["guessed_cells"].sum(axis=1)])

    @cached_property
    def known(self) -> Floats:
        """Records that say something of their writer: scored, declared or both."""
        return self.guessed + self.declared

    @cached_property
    def traits(self) -> Floats:
        """(groups, traits) The mean of the scored records."""
        return np.asarray(self.sums["traits"] / self.scored)

    @cached_property
    def design_effect(self) -> Floats:
        """(groups, 1) How many times a mean varies more because writers have several texts.

        That is the mean number of texts by a text's writer (Kish). It is read from how unevenly
        the buckets of writers are filled, and assumed for records that name no writer.
        """
        buckets, records = self.sums["writers"], self.sums["records"]
        squares = DESIGN_EFFECT * (records - buckets.sum(axis=1))
        if buckets.size:
            squares += WRITERS * buckets.var(axis=1, ddof=1)
        return np.asarray(np.maximum(squares / np.maximum(records, 1), 1)[:, None])

    @property
    def precision(self) -> Floats:
        """(groups, axes) Of the `error`."""
        return self.checked[:, self.axes.effect] / (self.design_effect * (1 - self.axes.rho**2))

    def size(self, writers: Selection) -> tuple[Floats, Floats]:
        """(groups,) The known and the declared records that a figure for these writers rests on."""
        named = list(writers.weights)
        every = len(named) == len(self.axes.layout.shape) and self.axes.layout.cells
        declared = self.declared[:, [-1] if every else named]
        return self.known[:, named].min(axis=1), declared.min(axis=1)

    def table(self, field: str) -> Floats:
        return self.sums[field].reshape(-1, *self.axes.layout.shape)

    def error(self, counted: "Sample") -> Floats:
        """(groups, axes) The mean error of plain averaging, where labels show it.

        These sums may weigh the records, which `counted` has unweighted.
        """
        axes, width = self.axes, self.axes.layout.width
        truth = (self.sums["checked"] - axes.by_class(self.checked) * axes.mix) @ axes.from_mix[
            :width
        ]
        error = truth - axes.predict(self.sums["checked_evidence"], self.checked)
        error /= np.maximum(counted.checked[:, axes.effect], 1)
        if axes.layout.cells:
            declared, guessed = (
                association(self.table(field), counted.table(field))
                for field in ("declared_cells", "guessed_cells")
            )
            error += (declared - guessed) @ axes.from_mix[width:]
        return np.asarray(error)

    def _by_effect(self, field: str) -> Floats:
        totals = [self.sums[field][:, span].sum(axis=1) for span in self.axes.layout.spans]
        return np.column_stack([*totals, self.sums["declared_cells"].sum(axis=1)])


@dataclass(frozen=True)
class Scores:
    """A mean field's numbers. `centre` and `deviation` are (groups,)."""

    valued: Sample
    """The records that have a number."""
    standardised: Sample
    """The same, each weighed by its number less the centre, over the deviation."""
    centre: Floats
    deviation: Floats

    @classmethod
    def all(cls, axes: Axes, sums: StructuredArray) -> list["Scores"]:
        """One for each mean field, from sums of (groups, planes)."""
        planes = zip(sums[:, VALUED].T, sums[:, TIMES_VALUE].T, strict=True)
        return [cls._of(axes, valued, times, at) for at, (valued, times) in enumerate(planes)]

    def covariances(self, corrected: Floats) -> tuple[Floats, Floats]:
        """Of the number with the traits, and with the error that remains once it is `corrected`."""
        weighted, valued = self.standardised, self.valued
        traits = weighted.sums["traits"] - weighted.sums["scored"][:, None] * valued.traits
        lean = (weighted.checked / np.maximum(valued.checked, 1))[:, valued.axes.effect]
        return traits / valued.scored, weighted.error(valued) - lean * corrected

    @classmethod
    def _of(cls, axes: Axes, valued: StructuredArray, times: StructuredArray, at: int) -> "Scores":
        size = np.maximum(valued["known"], 1)
        centre = valued["value"][:, at] / size
        deviation = np.sqrt(np.maximum(times["value"][:, at] / size - centre**2, 0))
        varies = deviation > 1e-6 * np.abs(centre)
        standardised = np.zeros_like(valued)
        scale = np.where(varies, deviation, np.inf)[:, None]
        flat(standardised)[:] = (flat(times) - centre[:, None] * flat(valued)) / scale
        return cls(Sample(axes, valued), Sample(axes, standardised), centre, deviation * varies)
