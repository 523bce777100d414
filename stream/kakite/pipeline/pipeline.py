"""The one core behind `run`, `enrich` and the library."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kakite.arrays import Ints
from kakite.model.bundle import load
from kakite.model.labels import read_label
from kakite.pipeline import splice
from kakite.pipeline.annotate import Annotated, Annotator
from kakite.pipeline.fields import lookup, text_of
from kakite.pipeline.options import label_paths, precision_targets, starting_priors
from kakite.pipeline.records import Record, Rejected, parse, wrap_text
from kakite.pipeline.settings import PipelineSettings
from kakite.priors.belief import Belief
from kakite.priors.evidence import gather
from kakite.priors.precision import Checks
from kakite.priors.tracker import Tracker


@dataclass(frozen=True)
class Enriched:
    """`outputs` has a list for each batch, and in it an entry for each value."""

    outputs: list[list[bytes | Rejected]]
    abstentions: Counter[tuple[str, str]]
    checked: Checks


class Pipeline:
    """A model and its settings. All that changes is in the trackers, one for each partition."""

    def __init__(self, settings: PipelineSettings) -> None:
        self.settings = settings
        self.model = load(settings.model)
        self._starting_priors = starting_priors(self.model, settings.prior)
        self._label_paths = label_paths(self.model, settings.label_field)
        self._annotator = Annotator(self.model, precision_targets(self.model, settings.precision))

    @property
    def other_fields(self) -> list[str]:
        """The fields that the settings name, besides the text."""
        return [*self.settings.keep_field, *filter(None, self._label_paths)]

    def tracker(self, name: str, saved: bytes | None = None) -> Tracker:
        """A partition's tracker: a new one, or one that goes on from what `Tracker.save` gave."""
        tracker = Tracker(self.model, name, self._starting_priors, self.settings.prior == "fixed")
        if saved is not None:
            tracker.restore(saved)
        return tracker

    def enrich(
        self, batches: Sequence[tuple[Tracker, Sequence[bytes]]], plain_text: bool = False
    ) -> Enriched:
        """Enrich the next values of several partitions. A rejected value moves no tracker."""
        paths = ("text",) if plain_text else self.settings.text_field
        read = [[_read(value, paths, plain_text) for value in values] for _, values in batches]
        accepted = [[item for item in items if isinstance(item, tuple)] for items in read]
        annotated = self.annotate(
            [text for items in accepted for _, _, text in items],
            [record for items in accepted for _, record, _ in items],
            [(tracker, len(items)) for (tracker, _), items in zip(batches, accepted, strict=True)],
        )
        upcoming = iter(annotated.annotations)
        outputs = [
            [
                self._publish(item[0], item[1], next(upcoming)) if isinstance(item, tuple) else item
                for item in items
            ]
            for items in read
        ]
        return Enriched(outputs, annotated.abstentions, annotated.checked)

    def annotate(
        self,
        texts: Sequence[str],
        records: Sequence[Mapping[str, Any]],
        partitions: Sequence[tuple[Tracker, int]],
    ) -> Annotated:
        """The JSON for each text. `partitions` says how many texts in turn each tracker owns."""
        if not texts:
            return Annotated()
        scores = self.model.score(texts)
        declared = self._declared(records)
        evidence = gather(self.model, scores, declared)
        runs: list[tuple[int, Belief]] = []
        start = 0
        for tracker, count in partitions:
            if count:
                runs += tracker.observe(evidence[start : start + count])
            start += count
        return self._annotator.annotate(scores, runs, declared)

    def _declared(self, records: Sequence[Mapping[str, Any]]) -> Ints:
        """Each record's own class for each attribute, or -1; shape (records, attributes)."""
        declared = np.full((len(records), len(self._label_paths)), -1)
        for column, path in enumerate(self._label_paths):
            if path is not None:
                classes = self.model.attributes[column].classes
                labels = (read_label(lookup(record, path), classes) for record in records)
                declared[:, column] = [-1 if label is None else label for label in labels]
        return declared

    def _publish(self, value: bytes, record: Record, annotation: bytes) -> bytes:
        if splice.KEY in record:
            value = splice.without_annotation(value)
        if self.settings.keep_field:
            value = splice.keep_only(value, self.settings.keep_field)
        return splice.append(value, annotation)


def _read(
    value: bytes, paths: Sequence[str], plain_text: bool
) -> tuple[bytes, Record, str] | Rejected:
    """A value as the bytes of a JSON object, as a dict, and as its text."""
    json = wrap_text(value) if plain_text else value
    if isinstance(json, Rejected):
        return json
    record = parse(json)
    if isinstance(record, Rejected):
        return record
    text = text_of(record, paths)
    return text if isinstance(text, Rejected) else (json, record, text)
