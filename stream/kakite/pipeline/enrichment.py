"""The pipeline between a codec's decoding and its encoding: values in, values out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from kakite.arrays import Ints
from kakite.mix.tracker import Tracker
from kakite.pipeline.facts import MessageKeys
from kakite.pipeline.pipeline import Partitions, Pipeline, Row, Scored
from kakite.records.census import Census
from kakite.records.codecs.codec import Body, Codec
from kakite.records.estimates import Estimates
from kakite.records.labels import UNKNOWN
from kakite.records.record import Value


@dataclass(frozen=True)
class Prepared:
    """All that can be done without a tracker. `bodies` is what is to be published of each row."""

    bodies: list[Body | Value]
    scored: Scored
    declared: Ints
    census: Census


@dataclass(frozen=True)
class Enriched:
    """`outputs` has a list for each partition, and in it an entry for each of its values.

    `declared` has the labels that can judge the estimates: not those that a writer gave before.
    """

    outputs: list[list[Value]]
    estimates: Estimates
    declared: Ints
    census: Census


@dataclass(frozen=True)
class Enrichment:
    pipeline: Pipeline
    codec: Codec

    def enrich(
        self, batches: Sequence[tuple[Tracker, Sequence[Value]]], keys: MessageKeys = None
    ) -> Enriched:
        """The next values of several partitions, and the key of each in the same order."""
        prepared = self.prepare([value for _, values in batches for value in values], keys=keys)
        return self.finish(prepared, [(tracker, len(values)) for tracker, values in batches])

    def decode(self, values: Sequence[Value]) -> tuple[list[Row], list[Body | Value]]:
        """The row and the body of each value."""
        decode = self.codec.decode
        decoded = [decode(value) if isinstance(value, bytes) else value for value in values]
        rows: list[Row] = [each[0] if isinstance(each, tuple) else each for each in decoded]
        return rows, [each[1] if isinstance(each, tuple) else each for each in decoded]

    def prepare(
        self,
        values: Sequence[Value],
        timestamps: Sequence[int] | None = None,
        keys: MessageKeys = None,
    ) -> Prepared:
        rows, bodies = self.decode(values)
        inputs = self.pipeline.read(rows, timestamps, keys)
        for at, outcome in inputs.skipped.items():
            bodies[at] = outcome or bodies[at]
        return Prepared(bodies, self.pipeline.score(inputs), inputs.facts.declared, inputs.census)

    def finish(self, prepared: Prepared, partitions: Partitions) -> Enriched:
        estimates = self.pipeline.estimate(prepared.scored, partitions)
        outputs = self.codec.encode(prepared.bodies, estimates)
        ends = accumulate((count for _, count in partitions), initial=0)
        batches = [outputs[start:stop] for start, stop in pairwise(ends)]
        declared = np.where(estimates.foretold, UNKNOWN, prepared.declared)
        return Enriched(batches, estimates, declared, prepared.census)
