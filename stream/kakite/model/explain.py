"""Why a text scored as it did, word by word."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from kakite.arrays import Floats, Ints
from kakite.model.attribute import Attribute
from kakite.model.degrees import degrees
from kakite.model.model import Model
from kakite.records.estimates import Status
from kakite.text.families import AnalysedTexts
from kakite.text.features import Featurizer
from kakite.text.normalise import normalise
from kakite.text.tape import Tape
from kakite.text.vocabulary import salt

_NODES = 64  # of the quadrature in `Account.moves`


@dataclass(frozen=True)
class Account:
    """One attribute's view of a text. Each array has a column for each of `classes`.

    `evidence`, shape (words, classes), is what each word adds to the log-probability of each
    class, against the average class. The words and `offset` lead from `prior` to `p`.
    `context` has what each context field, by its path, has already added to `prior`.
    `history` is what the writer's earlier records have added to it, if writers are remembered.
    Only an attribute of two classes has `degrees`.

    `label`, `abstain_reason` and `range` are those of the record. They take a stream to decide.
    """

    name: str
    classes: tuple[str, ...]
    evidence: Floats
    prior: Floats
    p: Floats
    degrees: Floats | None
    context: Mapping[str, Floats] = field(default_factory=dict)
    history: Floats | None = None
    label: str | None = None
    abstain_reason: str | None = None
    range: Mapping[str, int | None] | None = None

    @property
    def offset(self) -> Floats:
        """The part that is no word's: it depends only on the text's length and on the stream."""
        change = np.log(self.p / self.prior)
        offset: Floats = change - change.mean() - self.evidence.sum(axis=0)
        return offset

    @property
    def moves(self) -> Floats:
        """How far each word, and last the offset, moves each probability: (words + 1, classes).

        They add up to `p - prior`. These are integrated gradients: all parts grow together from
        nothing to their full size, so their order does not matter.
        """
        parts = np.vstack([self.evidence, self.offset])
        nodes, weights = np.polynomial.legendre.leggauss(_NODES)
        path = softmax(np.log(self.prior) + np.outer((nodes + 1) / 2, parts.sum(axis=0)), axis=1)
        weighted = path * weights[:, None] / 2
        moves: Floats = parts @ (np.diag(weighted.sum(axis=0)) - weighted.T @ path)
        return moves


@dataclass(frozen=True)
class Explanation:
    """`words` join to the normalised text; a space stays with the word before it."""

    status: Status
    words: list[str]
    accounts: tuple[Account, ...]


def explain(model: Model, text: str) -> Explanation:
    """Spread the weight of each term of a raw text evenly over the stretch that it covers."""
    scores = model.score([text])
    batch = AnalysedTexts([normalise(text)])
    layout = _Layout(batch)
    linear = _shares(model.featurizer, scores.features, batch, layout) @ model.weights
    accounts = []
    for attribute, own, p in zip(model.attributes, model.columns, scores.p, strict=True):
        two_classes = len(attribute.classes) == 2
        accounts.append(
            Account(
                attribute.name,
                attribute.classes,
                evidence(attribute, linear[:, own], int(scores.length[0])),
                np.array(attribute.prior),
                p[0],
                degrees(scores.features, model.weights[:, own])[0] if two_classes else None,
            )
        )
    return Explanation(Status(scores.status[0]), layout.words, tuple(accounts))


def evidence(attribute: Attribute, linear: Floats, length: int) -> Floats:
    """Parts of a linear score, shape (parts, classes), as calibrated for a text of `length`."""
    padded = np.pad(linear, ((1, 0), (0, 0)))
    logs = np.log(attribute.calibration.apply(padded, np.full(len(padded), length)))
    moves = logs[1:] - logs[0]
    centred: Floats = moves - moves.mean(axis=1, keepdims=True)
    return centred


class _Layout:
    """The words of a batch of one text, and which word owns each position of its tapes."""

    def __init__(self, batch: AnalysedTexts) -> None:
        self._batch = batch
        text, tokens = batch.texts[0], batch.words
        is_word = tokens.context != 0
        self._of_token: Ints = np.maximum(is_word.cumsum() - 1, 0)
        ends = [0]
        for start, stop in zip(tokens.start[is_word], tokens.stop[is_word], strict=True):
            end = text.index(tokens.tape.text[start:stop], ends[-1]) + stop - start
            ends.append(end + text.startswith(" ", end))
        cuts = [0, *ends[1:-1], len(text)] if text else []
        self.words = [text[start:stop] for start, stop in pairwise(cuts)]

    def owners(self, kind: str, tape: Tape) -> Ints:
        if kind in ("char", "script"):
            of_character = np.arange(len(self.words)).repeat([len(word) for word in self.words])
            return np.pad(of_character, (1, 2), mode="edge")
        if kind == "skeleton":
            return self._of_token
        tokens = self._batch.words if tape is self._batch.words.tape else self._batch.base_forms
        return self._of_token.repeat(tokens.stop - tokens.start + 1)


def _shares(
    featurizer: Featurizer, features: csr_array, batch: AnalysedTexts, layout: _Layout
) -> csr_array:
    """Each word's share of each feature's value, shape (words, terms). It sums to `features`."""
    shape = (len(layout.words), features.shape[1])
    if not features.nnz:
        return csr_array(shape)
    places = []
    for family in featurizer.recipe.families:
        for spans in family.spans(batch):
            columns, known = featurizer.vocabulary.find(spans.keys() + salt(family.kind))
            start, stop = (bound[known] for bound in spans.bounds())
            width = stop - start
            covered = np.arange(width.sum()) + (stop - width.cumsum()).repeat(width)
            words = layout.owners(family.kind, spans.tape)[covered]
            places.append((words, columns[known].repeat(width), (1 / width).repeat(width)))
    word, column, part = (np.concatenate(each) for each in zip(*places, strict=True))
    value = features.toarray()[0, column] * part / np.bincount(column, part)[column]
    return csr_array((value, (word, column)), shape=shape)
