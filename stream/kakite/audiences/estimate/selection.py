"""Some of a group's writers: a class, an audience, or all the others."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from kakite.arrays import Floats
from kakite.audiences.specs import Audience, Classes


@dataclass(frozen=True)
class Selection:
    """A weight for each class of some attributes, by their places. A record weighs their product.

    With `inverted`, it weighs one less that.
    """

    weights: Mapping[int, Floats]
    inverted: bool = False

    @classmethod
    def of(cls, audience: Audience, classes: Classes) -> Self:
        return cls(
            {
                at: np.isin(names, audience.classes[attribute]) * 1.0
                for at, (attribute, names) in enumerate(classes.items())
                if attribute in audience.classes
            }
        )

    @property
    def rest(self) -> "Selection":
        return replace(self, inverted=True)

    @property
    def everyone(self) -> "Selection":
        return Selection({at: np.ones(len(own)) for at, own in self.weights.items()})

    @property
    def is_class(self) -> bool:
        return sum(own.sum() for own in self.weights.values()) == 1

    def __and__(self, other: "Selection") -> "Selection":
        common = {at: own * self.weights.get(at, 1.0) for at, own in other.weights.items()}
        return Selection(dict(sorted({**self.weights, **common}.items())))


def classes_of(attribute: int, count: int) -> list[Selection]:
    return [Selection({attribute: own}) for own in np.eye(count)]
