"""What to read from a record, and what to say of it."""

from pydantic import Field

from kakite.settings import Repeated, Settings


class ModelSettings(Settings):
    model: str = Field("reviews", description="`reviews`, `reviews-fast`, or a bundle's path.")


class TextSettings(Settings):
    text_field: Repeated = Field(
        ("text",), min_length=1, description="Dotted path of the text. Several are joined."
    )


class PrecisionSettings(Settings):
    precision: Repeated = Field(
        (),
        description="How often a label must be right, by attribute or class: `gender=0.9`, "
        "`male=0.7`. The shipped models default to 0.8 for gender and 0.5 for age.",
    )


class PipelineSettings(PrecisionSettings, TextSettings, ModelSettings):
    prior: str = Field(
        "auto",
        description="`auto` follows the stream, `fixed` keeps the model's own mix, "
        "and `female=0.3,male=0.7` starts from a known mix and follows from there.",
    )
    label_field: Repeated = Field(
        (), description="Where some writers declared a label, such as `gender=user.gender`."
    )
    keep_field: Repeated = Field(
        (), description="Publish only these input fields. By default all are kept."
    )
