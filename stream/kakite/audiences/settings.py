"""Where enriched records come from, and how they are grouped."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from kakite.files.settings import FileSettings, Format
from kakite.kafka.client.settings import ConnectionSettings
from kakite.records.registry.settings import REGISTRY_FORMATS, RegistryFormat, RegistrySettings
from kakite.records.settings import EnvelopeSettings, LabelSettings, TextSettings, WriterSettings
from kakite.settings import Repeated, RepeatedWithCommas

Every = Literal["day", "week", "month", "quarter", "year"]


class SourceSettings(EnvelopeSettings, RegistrySettings, ConnectionSettings, FileSettings):
    format: Literal[Format, RegistryFormat] | None = Field(  # type: ignore[assignment]
        None,
        description="A file goes by its extension unless this is given, and anything else is "
        "`json`. A schema registry's formats are for `--topic`.",
    )
    topic: str | None = Field(None, description="Read this enriched topic instead of files.")

    @model_validator(mode="after")
    def _reads_records_from_one_place(self) -> Self:
        if self.topic and self.files:
            raise ValueError("give files or --topic, not both")
        if self.topic and self.format in ("csv", "tsv", "xlsx"):
            raise ValueError(
                "--format is for the input; `kakite shares --output-format csv` writes CSV"
            )
        if self.format in REGISTRY_FORMATS and not self.topic:
            raise ValueError(f"--format {self.format} needs --topic")
        self.check_format(self.format, self.envelope)
        return self


class TallySettings(WriterSettings, LabelSettings, SourceSettings, TextSettings):
    by: Repeated = Field((), description="Dotted path of a field to group by.")
    audience: RepeatedWithCommas = Field(
        (),
        description="Classes and a span of whole decades, with commas between: `female`, "
        "`female,40-49`, `male,60+`, `10-39`.",
    )
    where: RepeatedWithCommas = Field(
        (),
        description="Count only records that meet this condition: `area=A,B`, `area!=A`, "
        "`rating<=2`, `@time=2025-04..2025-06`. `@time` is `--time-field`, or the Kafka timestamp.",
    )
    mean_field: Repeated = Field(
        (), description="A numeric field, such as the rating, to average by class."
    )
    mean_map: Repeated = Field(
        (),
        description="The number that a word in `--mean-field` or `--where` stands for: "
        "`満足=4`. The number `-` is no answer.",
    )
    id_field: str | None = Field(
        None,
        description="A later record with this id replaces the earlier; a tombstone removes it. "
        "Debezium's events go by their keys, or in a file by `id`, unless this is given.",
    )
    min_size: int = Field(
        10, ge=1, description="A smaller group's figures are withheld, and so is a segment's name."
    )

    @field_validator("by", "mean_field", check_fields=False)  # voices has no `mean_field`
    @classmethod
    def _each_once(cls, paths: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(paths))

    @model_validator(mode="before")
    @classmethod
    def _a_file_of_events_has_ids(cls, given: dict[str, object]) -> dict[str, object]:
        has_no_keys = given.get("envelope") == "debezium" and not given.get("topic")
        return {"id_field": "id", **given} if has_no_keys else given

    @model_validator(mode="after")
    def _has_estimates(self) -> Self:
        if self.format == "text":
            raise ValueError("--format text has no estimates; give what `kakite enrich` writes")
        return self

    @model_validator(mode="after")
    def _writers_can_be_counted(self) -> Self:
        if self.writer_field and self.min_size > 50:
            raise ValueError("with --writer-field, --min-size can be at most 50")
        return self


class SharesSettings(TallySettings):
    every: Every | None = Field(
        None, description="Also group by period. With `--time-field` the default is `month`."
    )
    count: Literal["records", "writers"] = Field(
        "records",
        description="With `writers`, each person counts once in each group, however much they "
        "wrote. It needs `--writer-field`.",
    )
    sort: str | None = Field(
        None,
        description="Put the highest first: `records`, `mean_age`, the share of a class or of an "
        "`--audience`, or its mean, as in `rating=female`.",
    )
    ascending: bool = Field(False, description="With `--sort`, put the lowest first.")

    @model_validator(mode="after")
    def _knows_what_to_sort_by(self) -> Self:
        if self.ascending and self.sort is None:
            raise ValueError("--ascending needs --sort")
        return self

    @model_validator(mode="after")
    def _writers_can_be_told_apart(self) -> Self:
        if self.count == "writers" and not self.writer_field:
            raise ValueError("--count writers needs --writer-field, to know who wrote a record")
        return self
