"""The one core behind `run`, `enrich` and the library: records in, estimates out.

Reading and scoring are most of the work and have no state, so any process can do them. Estimating
goes through each partition's tracker, in order. Every row keeps its place throughout.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any

from kakite.arrays import Ints, Mask
from kakite.mix.evidence import Evidence, Facts, gather
from kakite.mix.followed import Followed, InForce, follow
from kakite.mix.history import History
from kakite.mix.tracker import Tracker
from kakite.model.bundle import load
from kakite.pipeline.facts import MessageKeys, read_facts
from kakite.pipeline.options import precision_targets, starting_priors
from kakite.pipeline.remembering import RememberingTracker, memory_of
from kakite.pipeline.settings import PipelineSettings
from kakite.records.census import Census, take_census
from kakite.records.declared import LabelReader
from kakite.records.estimates import Estimates, Status
from kakite.records.field_check import CONTEXT, KEEP, KEY_FIELD, LABEL, TEXT, TIME, WRITER, Asked
from kakite.records.fields import text_of
from kakite.records.record import Rejected, Revision
from kakite.text.normalise import normalise
from kakite.writers.memory import Memory
from kakite.writers.recalled import Recalled
from kakite.writers.remarks import Bylines, Remarks

# A record, a bad record or a tombstone.
Row = Mapping[str, Any] | Rejected | None
# Each tracker, and how many rows in turn are its own.
Partitions = Sequence[tuple[Tracker, int]]

_NOTHING: Mapping[str, Any] = {}


@dataclass(frozen=True)
class Inputs:
    """What the settings name in each row.

    The rows in `skipped` have an empty text, which says nothing and so moves no tracker.
    """

    texts: list[str]
    facts: Facts
    skipped: dict[int, Rejected | None]
    census: Census
    revised: list[int]
    bylines: Bylines | None = None


@dataclass(frozen=True)
class Scored:
    """`may_label` has, for each attribute, the rows that say enough to get a label."""

    status: Ints
    may_label: list[Mask]
    evidence: Evidence
    remarks: Remarks | None = None


class Pipeline:
    """A model and its settings. All that changes is in the trackers, one for each partition."""

    def __init__(self, settings: PipelineSettings) -> None:
        self.settings = settings
        self.model = load(settings.model)
        self._starting_priors = starting_priors(self.model, settings.prior)
        classes = {attribute.name: attribute.classes for attribute in self.model.attributes}
        self._labels = LabelReader(settings, classes)
        self._targets = precision_targets(self.model, settings.precision)
        self.asked: Asked = {
            TEXT: settings.text_field,
            KEEP: settings.keep_field,
            LABEL: tuple(settings.label_paths.values()),
            TIME: (settings.time_field,) if settings.time_field else (),
            CONTEXT: settings.context_field,
            WRITER: [settings.writer_field] if settings.writer_field else [],
            KEY_FIELD: [settings.key_field] if settings.key_field else [],
        }
        if settings.remember_writers and settings.id_field:
            self.asked = {**self.asked, "id_field": [settings.id_field]}

    @property
    def other_fields(self) -> list[str]:
        """The fields that the settings name, besides the text."""
        return [path for name, paths in self.asked.items() if name != TEXT for path in paths]

    def tracker(self, name: str | None, saved: bytes | None = None, key: bytes = b"") -> Tracker:
        """A partition's tracker: a new one, or one that goes on from what `Tracker.save` gave.

        If writers are remembered, it has an empty memory, which hashes their ids under `key`.
        """
        fixed = self.settings.prior == "fixed"
        days = self.settings.remember_writers
        kind = RememberingTracker if days else Tracker
        tracker = kind(self.model, name, self._starting_priors, fixed, self._targets)
        if days and isinstance(tracker, RememberingTracker):
            tracker.memory = Memory(self.model, days, key)
        if saved is not None:
            tracker.restore(saved)
        return tracker

    def read(
        self, rows: Sequence[Row], timestamps: Sequence[int] | None = None, keys: MessageKeys = None
    ) -> Inputs:
        """`timestamps` and `keys` are Kafka's, one for each row."""
        paths = self.settings.text_field
        records: list[Mapping[str, Any]] = []
        texts: list[str] = []
        skipped: dict[int, Rejected | None] = {}
        for at, row in enumerate(rows):
            if row is None or isinstance(row, Rejected):
                skipped[at], row = row, _NOTHING
            if isinstance(text := text_of(row, paths), Rejected):
                skipped[at], text = text, ""
            records.append(row)
            texts.append(text)
        decoded = [record for record in records if record is not _NOTHING]
        rejected = filter(None, skipped.values())
        census = take_census(decoded, [*paths, *self.other_fields], paths, rejected)
        revised = [at for at, row in enumerate(rows) if type(row) is Revision]
        declared, unread = self._labels.read(records, timestamps)
        facts = read_facts(records, self.settings, declared, keys)
        bylines = None
        if self.settings.remember_writers:
            taken = [_NOTHING if at in skipped else each for at, each in enumerate(records)]
            bylines = Bylines.read(taken, self.settings, timestamps)
            unread += bylines.unread
        census = replace(census, unread=unread)
        return Inputs(texts, facts, skipped, census, revised, bylines)

    def score(self, inputs: Inputs) -> Scored:
        texts = [normalise(text) for text in inputs.texts]
        scores = self.model.score_normalised(texts)
        status = scores.status.copy()
        status[list(inputs.skipped)] = Status.SKIPPED.value
        evidence = gather(self.model, scores, inputs.facts)
        evidence.counts[inputs.revised] = False
        remarks, declared = None, inputs.facts.declared
        if bylines := inputs.bylines:
            remarks = Remarks.of(self.model, bylines, texts, scores, declared, inputs.revised)
        return Scored(status, self.model.may_label(scores.features), evidence, remarks)

    def estimate(self, scored: Scored, partitions: Partitions) -> Estimates:
        ends = accumulate((count for _, count in partitions), initial=0)
        spans = [
            (tracker, slice(*rows))
            for (tracker, _), rows in zip(partitions, pairwise(ends), strict=True)
        ]
        evidence, history = scored.evidence, None
        if scored.remarks:
            memories = [(memory_of(tracker), scored.remarks[rows]) for tracker, rows in spans]
            recalled = Recalled.joined([x.observe(own) for x, own in memories if x], self.model)
            evidence = replace(evidence, facts=replace(evidence.facts, writer=recalled.serial))
            history = recalled.history
        parts = [tracker.observe(evidence[rows]) for tracker, rows in spans]
        held = InForce.joined(parts, self.model.columns[-1].stop)
        return self.follow(scored, held, history).estimates(self.model, scored.status)

    def follow(self, scored: Scored, held: InForce, history: History | None = None) -> Followed:
        return follow(self.model, scored.evidence, held, scored.may_label, history, self._targets)
