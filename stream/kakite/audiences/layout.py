"""The few numbers kept of each record, and the sums kept of each group."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kakite.records.schema import DOMAINS, REASONS

StructuredArray = NDArray[Any]  # a structured array, of `Layout.row` or `Layout.sums`
Saved = dict[str, Any]  # a state, as arrays, databases, what JSON can hold and other such dicts

UNDATED = 0
PROFILE = 32  # buckets of characters that describe a text's wording
WRITERS = 64  # buckets of writers: those in use are a floor on a group's distinct writers
MOST_CELLS = 100  # combinations of all attributes' classes; a model with more has none kept


@dataclass(frozen=True)
class Layout:
    """Attributes and their classes. Arrays hold all attributes' classes side by side."""

    classes: dict[str, tuple[str, ...]]
    counts_writers: bool = False
    mean_fields: int = 0

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """Of the table that crosses all attributes."""
        return tuple(map(len, self.classes.values()))

    @property
    def cells(self) -> int:
        """How many cells of that table are kept: all or none."""
        return prod(self.shape) if len(self.shape) > 1 and prod(self.shape) <= MOST_CELLS else 0

    @cached_property
    def spans(self) -> list[slice]:
        """Where each attribute's classes lie."""
        edges = accumulate(self.shape, initial=0)
        return [slice(start, stop) for start, stop in pairwise(edges)]

    @property
    def width(self) -> int:
        return sum(self.shape)

    @cached_property
    def row(self) -> np.dtype[Any]:
        attributes = len(self.classes)
        return np.dtype(
            [
                ("segment", "i4"),
                ("day", "i4"),  # the ordinal of the period's first day, or UNDATED
                ("version", "i8", (attributes,)),  # of the prior
                ("p", "f4", (self.width,)),  # zeros when the text was not scored
                ("prior", "f4", (self.width,)),
                ("declared", "i2", (attributes,)),  # a class, or -1
                ("reason", "i1", (attributes,)),  # a place in REASONS, or -1
                ("domain", "i1"),
                ("writer", "i1"),  # a bucket, or -1
                ("person", "i8"),  # where people are counted, a hash of the writer; else 0
                ("value", "f8", (self.mean_fields,)),  # NaN where there is none
                ("profile", "u1", (PROFILE,)),
            ]
        )

    @cached_property
    def sums(self) -> np.dtype[Any]:
        """Every field is a float sum over records, so groups add and records can be taken back."""
        return np.dtype(
            [
                ("records", "f8"),
                ("scored", "f8"),
                ("known", "f8"),  # scored, or with some label
                ("p", "f8", (self.width,)),
                ("prior", "f8", (self.width,)),  # of scored records
                ("traits", "f8", (self.width + PROFILE,)),  # the evidence, then the wording
                ("declared", "f8", (self.width,)),
                # Checked records are both scored and declared: they show the model's error.
                ("checked", "f8", (self.width,)),
                ("checked_evidence", "f8", (self.width,)),
                ("declared_cells", "f8", (self.cells,)),  # of records with every label
                ("guessed_cells", "f8", (self.cells,)),  # of the other known ones
                ("value", "f8", (self.mean_fields,)),  # of known records
                ("reasons", "f8", (len(self.classes), len(REASONS))),
                ("domains", "f8", (len(DOMAINS),)),
                ("writers", "f8", (WRITERS if self.counts_writers else 0,)),
            ]
        )


def flat(sums: StructuredArray) -> NDArray[np.float64]:
    """A view of sums as plain numbers, (..., fields), for arithmetic on all fields at once."""
    return sums[..., None].view(np.float64)
