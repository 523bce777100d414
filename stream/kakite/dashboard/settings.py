"""Where the page is served, and what it calls things."""

import re
from pathlib import Path
from typing import Self

from pydantic import Field, field_validator, model_validator

from kakite.audiences.settings import TallySettings
from kakite.pipeline.settings import (
    ModelSettings,
    PipelineSettings,
    PrecisionSettings,
    PriorSettings,
)
from kakite.settings import Repeated, pairs


class DashboardSettings(TallySettings, PriorSettings, PrecisionSettings, ModelSettings):
    field_name: Repeated = Field(
        (), description="What the page calls a `--by` or `--mean-field` field: `rating=満足度`."
    )
    cache_dir: Path | None = Field(
        None, description="A folder to keep the sums in, so that a restart reads only what is new."
    )
    host: str = Field("127.0.0.1", description="Address to listen on. The page has no log-in.")
    port: int = Field(8050, ge=0, le=65535, description="Port to listen on; 0 takes a free one.")
    allow_host: Repeated = Field(
        (), description="A name that browsers reach the page by, besides localhost and `--host`."
    )

    @property
    def field_names(self) -> dict[str, str]:
        return pairs("field_name", self.field_name, "rating=満足度")

    @property
    def pipeline(self) -> PipelineSettings:
        """For pasted texts."""
        return PipelineSettings(model=self.model, prior=self.prior, precision=self.precision)

    @model_validator(mode="after")
    def _names_fields_that_are_shown(self) -> Self:
        if others := self.field_names.keys() - {*self.by, *self.mean_field}:
            raise ValueError(f"--field-name {min(others)}: it is no --by or --mean-field field")
        return self

    @field_validator("allow_host")
    @classmethod
    def _are_host_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not all(re.fullmatch(r"\*|(\*\.)?[\w.-]+|\[[\w:]+\]", name) for name in names):
            raise ValueError("expected a name without a port, such as reviews.example.com")
        return names
