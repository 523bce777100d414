"""Which model reads a record, and what it may say of it."""

from pydantic import Field

from kakite.records.settings import RecordSettings
from kakite.settings import PathOrName, Repeated, Settings
from kakite.writers.settings import MemorySettings


class ModelSettings(Settings):
    model: PathOrName = Field(
        "reviews", description="`reviews`, `reviews-fast`, or a bundle's path."
    )


class PrecisionSettings(Settings):
    precision: Repeated = Field(
        (),
        description="How often a label must be right, by attribute or class: `gender=0.9`, "
        "`male=0.7`. The shipped models default to 0.8 for gender and 0.5 for age.",
    )


class PriorSettings(Settings):
    prior: str = Field(
        "auto",
        description="`auto` follows the stream, `fixed` keeps the model's own mix, "
        "and `female=0.3,male=0.7` starts from a known mix and follows from there.",
    )


class PipelineSettings(
    PriorSettings, PrecisionSettings, MemorySettings, RecordSettings, ModelSettings
):
    """All that the pipeline is told."""
