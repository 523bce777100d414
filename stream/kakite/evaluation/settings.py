"""What `kakite evaluate` is told."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from kakite.corpus.settings import CorpusSettings
from kakite.pipeline.settings import PrecisionSettings, PriorSettings
from kakite.records.settings import ContextSettings, KeySettings
from kakite.settings import Repeated
from kakite.writers.settings import MemorySettings


class EvaluateSettings(
    PriorSettings, PrecisionSettings, KeySettings, ContextSettings, MemorySettings, CorpusSettings
):
    model: Repeated = Field(
        ("reviews",),
        min_length=1,
        description="`reviews`, `reviews-fast`, or a bundle's path. To compare two, give the one "
        "in use and then the new one.",
    )
    match_prior: bool = Field(
        False, description="Start from the labels' own mix, as if `--prior` had given it."
    )
    declared: float = Field(
        0.0,
        ge=0,
        le=1,
        description="The share of the labelled writers whose labels the stream learns from, as "
        "under `run --label-field`. By default it sees none.",
    )
    report: Path | None = Field(None, description="Also write an HTML report with plots.")

    @model_validator(mode="after")
    def _compares_two_at_most(self) -> Self:
        if len(self.model) > 2:
            raise ValueError("give --model once, or twice to compare two models")
        return self
