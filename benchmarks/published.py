"""The deployment of a campaign, and the check that it published each input once, as offline."""

import itertools
from collections.abc import Mapping, Sequence

from benchmarks.traffic import Received, offline
from kakite.pipeline.pipeline import Pipeline
from kakite.pipeline.settings import PipelineSettings
from kakite.records.codecs.codec import Codec
from kakite.records.record import Rejected

INPUT, OUTPUT = "reviews", "enriched"
DEAD_LETTERS, GROUP = f"{OUTPUT}.kakite-dead-letters", f"kakite.{OUTPUT}"
LABEL_FIELD = "gender=gender"
REMEMBER = {"writer_field": "writer", "time_field": "time", "remember_writers": 30}


def compare(
    inputs: Sequence[Received],
    outputs: Sequence[Received],
    dead_letters: Sequence[Received],
    codec: Codec | None = None,
    settings: Mapping[str, object] = {},
) -> list[str]:
    """How what was published differs from what the pipeline gives offline."""
    pipeline = Pipeline(PipelineSettings(label_field=(LABEL_FIELD,), **settings))
    problems = []
    for partition, group in itertools.groupby(inputs, key=lambda record: record.partition):
        records = list(group)
        values, keys = [r.value for r in records], [r.key for r in records]
        enriched = offline(pipeline, values, codec or "json", keys)
        results = list(zip(records, enriched, strict=True))
        good = [(r.offset, r.key, new) for r, new in results if not isinstance(new, Rejected)]
        bad = [(r.offset, r.key, r.value) for r, new in results if isinstance(new, Rejected)]
        for topic, published, wanted in (
            (OUTPUT, outputs, good),
            (DEAD_LETTERS, dead_letters, bad),
        ):
            found = [
                (int(r.header("kakite.source.offset")), r.key, r.value)
                for r in published
                if r.header("kakite.source.partition") == str(partition)
            ]
            if found != wanted:
                seen = {offset for offset, _, _ in found}
                problems.append(
                    f"partition {partition} in {topic} is not as offline: "
                    f"{sum(offset not in seen for offset, _, _ in wanted)} lost, "
                    f"{len(found) - len(seen)} doubled, {len(set(found) - set(wanted))} changed"
                )
    return problems
