"""The output schema: what goes under a record's `kakite` key, and how it is read back.

docs/record.schema.json describes the same for other programs, and a test holds the two together.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kakite.records.estimates import (
    LOW_CONFIDENCE,
    TOO_LITTLE_EVIDENCE,
    UNITS,
    AttributeSchema,
    Belief,
    Estimates,
    Schema,
    Status,
)
from kakite.records.record import Record, Rejected

KEY = "kakite"
SCHEMA_VERSION = 1

# Attributes and classes are keys of the output, which must suit Avro.
LEGAL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
RESERVED_NAMES = ("schema_version", "model", "domain")

DOMAINS = ("ok", "shifted", "unknown")
REASON_BY_STATUS = {Status.NO_TEXT: "no_text", Status.NOT_JAPANESE: "not_japanese"}
REASON_BY_VERDICT = {TOO_LITTLE_EVIDENCE: "too_little_evidence", LOW_CONFIDENCE: "low_confidence"}
REASONS = (*REASON_BY_STATUS.values(), *REASON_BY_VERDICT.values())
_OF_THE_TEXT = {"label", "range", "p"}

# Turns a label, a number or None into what a codec writes for it.
Spell = Callable[[object], object]


def annotation(schema: Schema, belief: Belief, status: int, cells: Iterator[object]) -> Record:
    """The value of `kakite` for one row. It takes the row's `cells` in turn."""
    unscored = REASON_BY_STATUS.get(status)  # type: ignore[call-overload]
    whole: Record = {
        "schema_version": SCHEMA_VERSION,
        "model": schema.model_id,
        "domain": belief.domain,
    }
    for attribute, prior in zip(schema.attributes, belief.priors, strict=True):
        estimate: Record = {
            "label": next(cells),
            "abstain_reason": next(cells),
            "prior_version": prior.version,
        }
        if attribute.decades:
            estimate["range"] = {"min": next(cells), "max": next(cells)}
        estimate["p"] = dict(zip(attribute.classes, cells, strict=False))
        estimate["prior"] = dict(zip(attribute.classes, prior.mix or cells, strict=False))
        if unscored:
            estimate |= dict.fromkeys(estimate.keys() & _OF_THE_TEXT, None)
            estimate["abstain_reason"] = unscored
        whole[attribute.name] = estimate
    return whole


def cells_of(estimates: Estimates, spell: Spell) -> Iterator[tuple[Any, ...]]:
    """For each row, all that `annotation` takes. They are looked up, not spelled, row by row."""
    columns: list[list[Any]] = []
    for at, attribute in enumerate(estimates.schema.attributes):
        decided = estimates.decisions[at]
        labels, reasons, youngest, oldest = _spellings(attribute, spell)
        columns += labels[decided.verdict].tolist(), reasons[decided.verdict].tolist()
        if attribute.decades:
            columns += youngest[decided.first].tolist(), oldest[decided.last].tolist()
        columns += _probabilities(spell)[decided.units.T].tolist()
        if estimates.priors:
            columns += _probabilities(spell)[estimates.priors[at].T].tolist()
    return zip(*columns, strict=True)


def annotations(estimates: Estimates) -> list[Record]:
    """The value of `kakite` for each row, as Python objects."""
    places = estimates.belief.tolist(), estimates.status.tolist(), cells_of(estimates, _unchanged)
    return [
        annotation(estimates.schema, estimates.beliefs[belief], status, iter(cells))
        for belief, status, cells in zip(*places, strict=True)
    ]


@lru_cache(maxsize=64)
def _spellings(attribute: AttributeSchema, spell: Spell) -> list[NDArray[np.object_]]:
    """The label and the reason by verdict, and each class's youngest and oldest age."""
    reasons = [REASON_BY_VERDICT[verdict] for verdict in range(-len(REASON_BY_VERDICT), 0)]
    decades = attribute.decades or ()
    return [
        _spelled([*attribute.classes, *[None] * len(reasons)], spell),
        _spelled([*[None] * len(attribute.classes), *reasons], spell),
        _spelled(decades, spell),
        _spelled([*(start - 1 for start in decades[1:]), None], spell),
    ]


@lru_cache(maxsize=4)
def _probabilities(spell: Spell) -> NDArray[np.object_]:
    return _spelled([units / UNITS for units in range(UNITS + 1)], spell)


def _spelled(values: Sequence[object], spell: Spell) -> NDArray[np.object_]:
    return np.array([spell(value) for value in values], dtype=object)


def _unchanged(value: object) -> object:
    return value


NOT_ENRICHED = Rejected(
    "not_enriched", "the record has no kakite key; pass it through `kakite enrich` first"
)
UNREADABLE = Rejected(
    "bad_annotation",
    f"the kakite key is damaged, is not of schema_version {SCHEMA_VERSION}, "
    "or has other attributes or classes than the first record's",
)

_REASON_CODES = {None: -1} | {reason: code for code, reason in enumerate(REASONS)}
_DOMAIN_CODES = {domain: code for code, domain in enumerate(DOMAINS)}
_MALFORMED = (KeyError, TypeError, AttributeError, ValueError)


class Annotation(NamedTuple):
    """All attributes side by side. `reason` (or -1) and `domain` are places in their tuples."""

    p: list[float]
    prior: list[float]
    reason: list[int]
    version: list[int]
    domain: int


class AnnotationReader:
    """The first sound record fixes the attributes and their classes. `model` is the last one's."""

    def __init__(self) -> None:
        self.classes: dict[str, tuple[str, ...]] = {}
        self.model: object = None
        self._getters: list[tuple[str, int, itemgetter[Any]]] = []

    def read(self, record: Record) -> Annotation | Rejected:
        if (note := record.get(KEY)) is None:
            return NOT_ENRICHED
        try:
            return self._read(note) if self.classes else self._read_first(note)
        except _MALFORMED:
            return UNREADABLE

    def expect(self, classes: dict[str, tuple[str, ...]]) -> None:
        self._getters = [(name, len(each), itemgetter(*each)) for name, each in classes.items()]
        self.classes = classes

    def _read_first(self, note: Record) -> Annotation:
        try:
            self.expect(
                {name: tuple(x["prior"]) for name, x in note.items() if isinstance(x, dict)}
            )
            return self._read(note)
        except _MALFORMED:
            self.classes = {}
            raise

    def _read(self, note: Record) -> Annotation:
        p: list[float] = []
        prior: list[float] = []
        reasons, versions, scored = [], [], False
        for name, size, in_order in self._getters:
            estimate = note[name]
            assumed, given = estimate["prior"], estimate["p"]
            prior += in_order(assumed)
            p += in_order(given or assumed)
            scored = scored or given is not None
            reasons.append(_REASON_CODES[estimate["abstain_reason"]])
            versions.append(version := estimate["prior_version"])
            if len(assumed) != size or not 0 <= version < 2**63:
                raise ValueError
        numbers = p + prior
        if note["schema_version"] != SCHEMA_VERSION or min(numbers) < 0 or max(numbers) > 1:
            raise ValueError
        domain, self.model = _DOMAIN_CODES[note["domain"]], note.get("model")
        return Annotation(p if scored else [0] * len(p), prior, reasons, versions, domain)
