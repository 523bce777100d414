"""The figures by which a model is judged. `evaluate` prints them as JSON just as they are."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf

import numpy as np
from sklearn.metrics import confusion_matrix

from kakite.arrays import Ints
from kakite.corpus.corpus import Corpus
from kakite.evaluation.changes import Changes, changes_between
from kakite.evaluation.measures import (
    Bin,
    Estimate,
    auc,
    calibration_error,
    log_losses,
    reliability,
    share,
)
from kakite.evaluation.outcomes import Outcomes, Predictions, outcomes_of
from kakite.model.attribute import Attribute
from kakite.model.model import Model
from kakite.records.estimates import Domain

FORMAT_VERSION = 1
LENGTH_BANDS = {"1–19": 1, "20–49": 20, "50–99": 50, "100+": 100}
# The first and last place that a text may have among its writer's.
DEPTHS = {
    "all": (1, inf),
    "returning": (2, inf),
    "1": (1, 1),
    "2": (2, 2),
    "3–4": (3, 4),
    "5+": (5, inf),
}

_CURVE_POINTS = 60
# Precision over fewer texts than this is noise.
_CURVE_START = 20


@dataclass(frozen=True)
class Summary:
    """`accuracy` is that of the most probable class, labelled or not; `precision`, of labels."""

    texts: int
    largest_class: float
    accuracy: Estimate | None
    auc: Estimate | None
    log_loss: float
    calibration_error: float
    labelled: Estimate | None
    precision: Estimate | None
    range_holds: Estimate | None
    range_width: float | None


@dataclass(frozen=True)
class ClassFigures:
    """`given` is the share of all texts that get this label, and `precision` how many rightly.

    Of the class's own texts, `recall` get its label and `most_probable` have it as their likeliest.
    `share` is the class's true part of the texts, and `prior` what was assumed of it on average.
    `curve` pairs `given` with `precision` as the threshold falls.
    """

    texts: int
    share: float
    prior: float
    target: float
    given: float
    precision: Estimate | None
    recall: Estimate | None
    most_probable: Estimate | None
    range_holds: Estimate | None
    curve: list[tuple[float, float]]


@dataclass(frozen=True)
class Gain:
    """The same texts, `without` the memory of their writers and `remembering` them."""

    without: Summary
    remembering: Summary
    change: Changes


@dataclass(frozen=True)
class Figures:
    """One attribute. `confusion` counts texts by true class, then by most probable class.

    `writers` is None when the corpus does not say who wrote, and `by_history` when writers are
    not remembered.
    """

    writers: int | None
    overall: Summary
    by_class: dict[str, ClassFigures]
    by_length: dict[str, Summary]
    reliability: list[Bin]
    confusion: list[list[int]]
    by_history: dict[str, Gain] | None = None


@dataclass(frozen=True)
class Finding:
    """`kind` is for programs, and `text` for people."""

    kind: str
    text: str


@dataclass(frozen=True)
class Verdict:
    outcome: str
    summary: str
    next_step: str
    findings: list[Finding] = field(default_factory=list)


@dataclass(frozen=True)
class Evaluation:
    """Only texts that went through the pipeline have a `domain` and a `verdict`."""

    format_version: int
    model: str
    notes: list[str]
    attributes: dict[str, Figures]
    domain: Domain | None = None
    verdict: Verdict | None = None


def evaluate(
    model: Model, corpus: Corpus, predictions: Predictions, targets: Sequence[tuple[float, ...]]
) -> Evaluation:
    """Judge predictions that were made outside the pipeline, under the model's own prior."""
    attributes = {}
    parts = zip(model.attributes, corpus.labels, predictions, targets, strict=True)
    for attribute, labels, predicted, target in parts:
        seen = outcomes_of(attribute, corpus, labels, predicted, attribute.prior, target)
        figures = figures_of(attribute, seen, attribute.prior, target, corpus.names_writers)
        attributes[attribute.name] = figures
    return Evaluation(FORMAT_VERSION, model.id, [], attributes)


def figures_of(
    attribute: Attribute,
    seen: Outcomes,
    prior: tuple[float, ...],
    targets: tuple[float, ...],
    names_writers: bool = True,
) -> Figures:
    has_range = attribute.decades is not None
    band = np.searchsorted(list(LENGTH_BANDS.values()), seen.lengths, side="right") - 1
    # The confusion matrix is square even when a class has no texts.
    classes = np.arange(len(attribute.classes))
    return Figures(
        writers=len(np.unique(seen.writers)) if names_writers else None,
        overall=_summary(seen, has_range),
        by_class={
            name: _class_figures(seen, index, prior[index], targets[index], has_range)
            for index, name in enumerate(attribute.classes)
        },
        by_length={
            name: _summary(seen.take(band == index), has_range)
            for index, name in enumerate(LENGTH_BANDS)
            if (band == index).any()
        },
        reliability=reliability(seen.p, seen.truth),
        confusion=confusion_matrix(seen.truth, seen.p.argmax(axis=1), labels=classes).tolist(),
    )


def gains(without: Outcomes, seen: Outcomes, depth: Ints, has_range: bool) -> dict[str, Gain]:
    """`depth` is the place of each text among its writer's, from 1."""
    found = {}
    for name, (first, last) in DEPTHS.items():
        if (rows := (first <= depth) & (depth <= last)).any():
            pair = without.take(rows), seen.take(rows)
            old, new = (_summary(each, has_range) for each in pair)
            found[name] = Gain(old, new, changes_between(*pair, has_range))
    return found


def _summary(seen: Outcomes, has_range: bool) -> Summary:
    labelled = seen.take(seen.verdict >= 0)
    return Summary(
        texts=len(seen.truth),
        largest_class=float(np.bincount(seen.truth).max() / len(seen.truth)),
        accuracy=share(seen.p.argmax(axis=1) == seen.truth, seen.writers),
        auc=auc(seen.p, seen.truth, seen.writers),
        log_loss=float(log_losses(seen.p, seen.truth).mean()),
        calibration_error=calibration_error(reliability(seen.p, seen.truth)),
        labelled=share(seen.verdict >= 0, seen.writers),
        precision=share(labelled.verdict == labelled.truth, labelled.writers),
        range_holds=share(seen.in_range, seen.writers) if has_range else None,
        range_width=float((seen.last - seen.first + 1).mean()) if has_range else None,
    )


def _class_figures(
    seen: Outcomes, index: int, prior: float, target: float, has_range: bool
) -> ClassFigures:
    own, given = seen.take(seen.truth == index), seen.take(seen.verdict == index)
    return ClassFigures(
        texts=len(own.truth),
        share=len(own.truth) / len(seen.truth),
        prior=prior,
        target=target,
        given=len(given.truth) / len(seen.truth),
        precision=share(given.truth == index, given.writers),
        recall=share(own.verdict == index, own.writers),
        most_probable=share(own.p.argmax(axis=1) == index, own.writers),
        range_holds=share(own.in_range, own.writers) if has_range else None,
        curve=_curve(seen, index),
    )


def _curve(seen: Outcomes, index: int) -> list[tuple[float, float]]:
    likeliest = seen.take(seen.p.argmax(axis=1) == index)
    right = (likeliest.truth == index)[np.argsort(-likeliest.p[:, index], kind="stable")].cumsum()
    if len(right) < _CURVE_START:
        return []
    counts = np.unique(np.geomspace(_CURVE_START, len(right), _CURVE_POINTS).round().astype(int))
    return [(count / len(seen.truth), float(right[count - 1] / count)) for count in counts.tolist()]
