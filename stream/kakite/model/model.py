"""A linear model: texts in, calibrated probabilities out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from scipy.sparse import csr_array

from kakite.arrays import Floats, Ints, Keys, Mask
from kakite.model.attribute import Attribute, is_finite, require
from kakite.model.degrees import degrees
from kakite.model.reference import Reference
from kakite.records.estimates import AttributeSchema, Schema, Status
from kakite.text.families import KINDS, SHAPES
from kakite.text.features import Featurizer
from kakite.text.language import is_japanese
from kakite.text.normalise import normalise
from kakite.text.sparse import row_sizes
from kakite.text.tape import keys_of

LONGEST_NGRAM = 20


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

    def take(self, rows: Ints) -> "Scores":
        columns = self.status[rows], self.length[rows], self.fingerprint[rows], self.features[rows]
        return Scores(*columns, tuple(each[rows] for each in self.p))


def columns_for(sizes: Iterable[int]) -> list[slice]:
    """Where attributes with these numbers of classes stand when put side by side."""
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


@dataclass(frozen=True, eq=False)
class Model:
    """`weights` is float32, shape (terms, classes of every attribute in turn)."""

    name: str
    featurizer: Featurizer
    weights: Floats
    attributes: tuple[Attribute, ...]
    reference: Reference
    checksum: str = ""

    def __post_init__(self) -> None:
        require(_is_valid(self.featurizer), "the recipe is unknown, or does not match the terms")
        names, terms = {each.name for each in self.attributes}, len(self.featurizer.vocabulary)
        require(len(names) == len(self.attributes) > 0, "attributes need distinct names")
        classes = self.columns[-1].stop
        require(terms and is_finite(self.featurizer.scale, (terms,)), "scales do not match terms")
        require(is_finite(self.weights, (terms, classes)), "weights do not match terms and classes")
        require(self.reference.mix.shape[1] == classes, "the reference does not match the classes")
        require(self.reference.common.max(initial=0) < terms, "the reference names unknown terms")

    @cached_property
    def columns(self) -> list[slice]:
        """Each attribute's columns of `weights`."""
        return columns_for(len(attribute.classes) for attribute in self.attributes)

    @cached_property
    def _literal(self) -> Mask:
        """Which terms are spelled in a text. The others are shapes, which any text has."""
        terms = self.featurizer.vocabulary.terms
        return np.repeat([kind not in SHAPES for kind in terms], [len(x) for x in terms.values()])

    @property
    def id(self) -> str:
        return f"{self.name}-{self.checksum[:8]}"

    @cached_property
    def schema(self) -> Schema:
        attributes = (AttributeSchema(x.name, x.classes, x.decades) for x in self.attributes)
        return Schema(self.id, tuple(attributes))

    def score(self, texts: Sequence[str]) -> Scores:
        """Score raw texts. A row depends on its own text alone, bit for bit."""
        return self.score_normalised([normalise(text) for text in texts])

    def score_normalised(self, clean: Sequence[str]) -> Scores:
        length = np.fromiter(map(len, clean), dtype=np.int64, count=len(clean))
        japanese = is_japanese(clean)
        status = np.where(length == 0, Status.NO_TEXT.value, Status.NOT_JAPANESE.value)
        status[japanese] = Status.SCORED.value
        features = self.featurizer.transform(
            [text if keep else "" for text, keep in zip(clean, japanese.tolist(), strict=True)]
        )
        features = _only_rows_with(features, self._literal)
        return Scores(status, length, keys_of(clean), features, self.predict(features, length))

    def predict(self, features: csr_array, length: Ints) -> tuple[Floats, ...]:
        """Calibrated probabilities for each attribute, under the training prior."""
        linear = features @ self.weights
        unknown = row_sizes(features) == 0
        probabilities = []
        for attribute, own in zip(self.attributes, self.columns, strict=True):
            p = attribute.calibration.apply(linear[:, own], length)
            p[unknown] = attribute.prior
            probabilities.append(p)
        return tuple(probabilities)

    def may_label(self, features: csr_array) -> list[Mask]:
        """For each attribute, the texts that have a known term and pass its filter, if any."""
        known = row_sizes(features) > 0
        return [
            known & attribute.degree_filter.keeps(degrees(features, self.weights[:, own]))
            if attribute.degree_filter
            else known
            for attribute, own in zip(self.attributes, self.columns, strict=True)
        ]


def _is_valid(featurizer: Featurizer) -> bool:
    recipe, terms = featurizer.recipe, featurizer.vocabulary.terms
    return (
        recipe.tf in ("binary", "raw", "log")
        and sorted(family.kind for family in recipe.families) == sorted(terms.keys() & KINDS.keys())
        and all(
            each.longest in range(each.shortest, LONGEST_NGRAM + 1) and each.shortest >= 1
            for each in recipe.families
        )
        and all(isinstance(term, str) for own in terms.values() for term in own)
    )


def _only_rows_with(features: csr_array, terms: Mask) -> csr_array:
    """Empty the rows that hold none of `terms`."""
    sizes = row_sizes(features)
    filled = sizes > 0
    kept = ~filled
    kept[filled] = np.logical_or.reduceat(
        terms.take(features.indices), features.indptr[:-1][filled]
    )
    if kept.all():
        return features
    cells, indptr = kept.repeat(sizes), np.pad(sizes * kept, (1, 0)).cumsum(dtype=sizes.dtype)
    return csr_array((features.data[cells], features.indices[cells], indptr), features.shape)
