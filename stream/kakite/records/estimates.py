"""What the pipeline says of a batch of records, as typed columns. Codecs write it out."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np

from kakite.arrays import Floats, Ints, Mask

# Probabilities are published in whole parts of this many.
UNITS = 10_000

# A verdict is a class's index or one of these.
LOW_CONFIDENCE = -1
TOO_LITTLE_EVIDENCE = -2

Domain = Literal["unknown", "ok", "shifted"]
Mix = tuple[float, ...]


class Status(IntEnum):
    SCORED = 0
    NO_TEXT = 1
    NOT_JAPANESE = 2
    SKIPPED = 3  # a tombstone or a bad record, which keeps its place and gets no estimate


@dataclass(frozen=True)
class Prior:
    """An empty `mix` stands for one that differs from row to row."""

    mix: Mix
    version: int = 0


@dataclass(frozen=True)
class Belief:
    """What is assumed of a record before its text is read: a prior for each attribute."""

    domain: Domain
    priors: tuple[Prior, ...]


@dataclass(frozen=True)
class Decisions:
    """One attribute. `units` is `p` in UNITS, shape (rows, classes); the others are (rows,).

    `first` and `last` are a range's classes.
    """

    units: Ints
    verdict: Ints
    first: Ints
    last: Ints


@dataclass(frozen=True)
class AttributeSchema:
    """`decades` gives the first year of each class, when the classes are ages."""

    name: str
    classes: tuple[str, ...]
    decades: tuple[int, ...] | None


@dataclass(frozen=True)
class Schema:
    """What the estimates of one model have in common."""

    model_id: str
    attributes: tuple[AttributeSchema, ...]


@dataclass(frozen=True)
class Estimates:
    """`status` and `belief`, a place in `beliefs`, have shape (rows,).

    There are `decisions` for each attribute. They mean something only where a row was SCORED.
    Where context or history gives rows priors of their own, the beliefs have no mixes, and
    `priors` has them in UNITS, shape (rows, classes), for each attribute.
    `foretold`, (rows, attributes), marks an estimate that rests on an earlier declaration.
    """

    schema: Schema
    status: Ints
    decisions: tuple[Decisions, ...]
    beliefs: list[Belief]
    belief: Ints
    priors: tuple[Ints, ...] = ()
    foretold: Mask | bool = False

    def prior(self, attribute: int) -> Floats:
        """(rows, classes) What each row shows as its `prior`."""
        if self.priors:
            return self.priors[attribute] / UNITS
        return np.array([each.priors[attribute].mix for each in self.beliefs])[self.belief]
