"""A linear model: texts in, calibrated probabilities out."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from scipy.sparse import csr_array

from kakite.arrays import Floats, Ints, Keys
from kakite.model.attribute import Attribute
from kakite.model.reference import Reference
from kakite.text.features import Featurizer
from kakite.text.language import is_japanese
from kakite.text.normalise import normalise
from kakite.text.tape import keys_of


class Status(IntEnum):
    SCORED = 0
    NO_TEXT = 1
    NOT_JAPANESE = 2


@dataclass(frozen=True)
class Scores:
    """What the model makes of some texts, row by row.

    `p` holds one (texts, classes) array an attribute, under the training prior. A text with no
    known term, scored or not, has an empty row of `features` and the training prior as its `p`.
    """

    status: Ints
    length: Ints
    fingerprint: Keys
    features: csr_array
    p: tuple[Floats, ...]


@dataclass(frozen=True, eq=False)
class Model:
    """`weights` is float32, shape (terms, classes of every attribute in turn)."""

    name: str
    featurizer: Featurizer
    weights: Floats
    attributes: tuple[Attribute, ...]
    reference: Reference
    checksum: str = ""

    @property
    def id(self) -> str:
        return f"{self.name}-{self.checksum[:8]}"

    def score(self, texts: Sequence[str]) -> Scores:
        """Score raw texts. A row depends on its own text alone, bit for bit."""
        clean = [normalise(text) for text in texts]
        length = np.fromiter(map(len, clean), dtype=np.int64, count=len(clean))
        japanese = is_japanese(clean)
        status = np.where(length == 0, Status.NO_TEXT, Status.NOT_JAPANESE)
        status[japanese] = Status.SCORED
        features = self.featurizer.transform(
            [text if keep else "" for text, keep in zip(clean, japanese.tolist(), strict=True)]
        )
        return Scores(status, length, keys_of(clean), features, self.predict(features, length))

    def predict(self, features: csr_array, length: Ints) -> tuple[Floats, ...]:
        """Calibrated probabilities for each attribute, under the training prior."""
        linear = features @ self.weights
        unknown = np.diff(features.indptr) == 0
        probabilities = []
        start = 0
        for attribute in self.attributes:
            stop = start + len(attribute.classes)
            p = attribute.calibration.apply(linear[:, start:stop], length)
            p[unknown] = attribute.prior
            probabilities.append(p)
            start = stop
        return tuple(probabilities)
