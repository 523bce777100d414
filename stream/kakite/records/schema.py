"""The output schema: what goes under a record's `kakite` key, and how it is read back.

docs/record.schema.json describes the same for other programs, and a test holds the two together.
"""

import re
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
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
_MALFORMED = (KeyError, TypeError, AttributeError, ValueError, OverflowError, struct.error)


class Annotations(NamedTuple):
    """A row for each record, with all attributes side by side.

    `reason` (or -1) and `domain` are places in their tuples. `p` is 0 if the text was not scored.
    """

    p: NDArray[Any]
    prior: NDArray[Any]
    reason: NDArray[Any]
    version: NDArray[Any]
    domain: NDArray[Any]


class AnnotationReader:
    """The first sound record fixes the attributes and their classes. `model` is the last one's."""

    def __init__(self, in_order: Callable[[tuple[str, ...]], tuple[str, ...]]) -> None:
        self._in_order = in_order
        self.classes: dict[str, tuple[str, ...]] = {}
        self.model: object = None

    def read(self, notes: Sequence[Any]) -> tuple[list[Annotations], dict[int, Rejected]]:
        """The runs of sound ones among values of `KEY`; and the others, by their places."""
        parts: list[Annotations] = []
        rejected: dict[int, Rejected] = {}
        # A batch is read a column at a time, so a bad record is found by halving it.
        spans = [(0, len(notes))] if notes else []
        while spans:
            start, stop = spans.pop()
            try:
                parts.append(self._read(notes[start:stop]))
            except _MALFORMED:
                if (middle := (start + stop) // 2) > start:
                    spans += (middle, stop), (start, middle)
                else:
                    rejected[start] = NOT_ENRICHED if notes[start] is None else UNREADABLE
        return parts, rejected

    def _read(self, notes: Sequence[Any]) -> Annotations:
        classes = self.classes or {
            name: self._in_order(tuple(x["prior"]))
            for name, x in notes[0].items()
            if isinstance(x, dict)
        }
        p, prior, reasons, versions, scored = (
            _table(chain.from_iterable(columns), len(notes))
            for columns in zip(*(_columns(notes, *each) for each in classes.items()), strict=True)
        )
        if not (
            set(_each(notes, "schema_version")) == {SCHEMA_VERSION}
            and all(0 <= each.min() <= each.max() <= 1 for each in (p, prior))
            and 0 <= versions.min() <= versions.max() < 2**63
        ):
            raise ValueError
        domains = _table([map(_DOMAIN_CODES.__getitem__, _each(notes, "domain"))], len(notes))[:, 0]
        self.classes, self.model = classes, notes[-1].get("model")
        return Annotations(p * scored.any(axis=1, keepdims=True), prior, reasons, versions, domains)


def _columns(
    notes: Sequence[Any], name: str, classes: tuple[str, ...]
) -> list[list[Iterable[Any]]]:
    """One attribute's `p` or else its prior, its prior, reason and version, and if it has `p`."""
    estimates = list(_each(notes, name))
    given, assumed = list(_each(estimates, "p")), list(_each(estimates, "prior"))
    if set(map(len, assumed)) != {len(classes)}:
        raise ValueError
    scored = [each is not None for each in given]
    if not all(given):
        given = [p or prior for p, prior in zip(given, assumed, strict=True)]
    return [
        [_each(given, each) for each in classes],
        [_each(assumed, each) for each in classes],
        [map(_REASON_CODES.__getitem__, _each(estimates, "abstain_reason"))],
        [_each(estimates, "prior_version")],
        [scored],
    ]


def _each(values: Sequence[Any], key: str) -> Iterator[Any]:
    return map(itemgetter(key), values)


def _table(columns: Iterable[Iterable[Any]], rows: int) -> NDArray[np.float64]:
    """Unlike NumPy, `struct` takes no string or None for a number."""
    packed = b"".join([struct.pack(f"{rows}d", *column) for column in columns])
    return np.frombuffer(packed).reshape(-1, rows).T
