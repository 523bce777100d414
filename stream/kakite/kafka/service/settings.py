"""What `kakite run` does on a cluster."""

import re
from datetime import timedelta, timezone
from typing import Literal, Self

from pydantic import (
    Field,
    PositiveInt,
    field_validator,
    model_validator,
)

from kakite.kafka.client.settings import ConnectionSettings
from kakite.pipeline.settings import PipelineSettings
from kakite.records.registry.settings import RegistryFormat, RegistrySettings
from kakite.records.settings import ValueFormat
from kakite.records.times import Moment, TimeReader
from kakite.settings import Repeated
from kakite.writers.settings import WriterKeySettings

JAPAN = timezone(timedelta(hours=9))
DEAD_LETTER_SUFFIX = ".kakite-dead-letters"


class WritersTopicSettings(WriterKeySettings):
    output_topic: str
    writers_topic: str | None = Field(
        None, description="Topic for remembered writers; by default OUTPUT.kakite-writers."
    )

    @property
    def writers(self) -> str:
        return self.writers_topic or f"{self.output_topic}.kakite-writers"


class ForgetSettings(WritersTopicSettings, ConnectionSettings):
    output_topic: str = Field(description="The output of the deployment that remembers them.")


class RunSettings(WritersTopicSettings, PipelineSettings, RegistrySettings, ConnectionSettings):
    input_topic: Repeated = Field(min_length=1, description="Topic to read.")
    output_topic: str = Field(description="Topic for enriched records; created if missing.")
    format: Literal[ValueFormat, RegistryFormat] = Field(
        "json",
        description="Whether values are JSON objects or plain text, both in UTF-8, or in one of "
        "a schema registry's formats.",
    )
    register_schemas: bool = Field(
        True,
        description="Register the output's schemas under OUTPUT-value. "
        "With `--no-register-schemas` they are only looked up.",
    )
    start: str = Field(
        "earliest",
        description="Where a group with no committed offset begins: earliest, latest, or a time "
        "such as 2026-04-01T09:00Z (Japan time if it names no zone).",
    )
    stop_at_end: bool = Field(
        False, description="Exit once the records that were there at the start are done."
    )
    dry_run: PositiveInt | None = Field(
        None, description="Print what the next N records would become, and change nothing."
    )
    skip_text_check: bool = Field(
        False, description="Go on even if the first records lack the text field or a kept field."
    )
    group_id: str | None = Field(None, description="Consumer group; by default kakite.OUTPUT.")
    state_topic: str | None = Field(
        None, description="Compacted topic for the priors; by default OUTPUT.kakite-state."
    )
    dead_letter_topic: str | None = Field(
        None, description="Topic for bad records; by default OUTPUT.kakite-dead-letters."
    )
    replay: bool = Field(
        False,
        description="The input holds dead letters: fetch the records that they point at. "
        "Not needed for a topic with the default name.",
    )
    commit_interval_ms: int = Field(
        100,
        ge=0,
        le=5_000,
        description="Least time between commits, unless there is a backlog. "
        "More is cheaper and slower.",
    )
    metrics_port: int | None = Field(
        None, ge=0, le=65535, description="Serve /metrics, /healthz and /readyz on this port."
    )
    metrics_host: str = Field("127.0.0.1", description="Address to serve them on.")

    @property
    def group(self) -> str:
        return self.group_id or f"kakite.{self.output_topic}"

    @property
    def state(self) -> str:
        return self.state_topic or f"{self.output_topic}.kakite-state"

    @property
    def dead_letters(self) -> str:
        return self.dead_letter_topic or self.output_topic + DEAD_LETTER_SUFFIX

    @property
    def written_topics(self) -> list[str]:
        writers = [self.writers] if self.remember_writers else []
        return [self.output_topic, self.dead_letters, self.state, *writers]

    @property
    def topics(self) -> list[str]:
        return list(dict.fromkeys([*self.input_topic, *self.written_topics]))

    @property
    def replayed_topics(self) -> list[str]:
        return [
            name for name in self.input_topic if self.replay or name.endswith(DEAD_LETTER_SUFFIX)
        ]

    @property
    def start_ms(self) -> int | None:
        return None if self.start in ("earliest", "latest") else _milliseconds(self.start)

    @field_validator("start")
    @classmethod
    def _start_is_readable(cls, start: str) -> str:
        if start not in ("earliest", "latest"):
            _milliseconds(start)
        return start

    @model_validator(mode="after")
    def _format_can_be_read(self) -> Self:
        self.check_format(self.format, self.envelope)
        return self

    @model_validator(mode="after")
    def _topics_are_distinct_and_legal(self) -> Self:
        flags: dict[str, str] = {}
        for flag, topic in (
            *(("--input-topic", topic) for topic in self.input_topic),
            ("--output-topic", self.output_topic),
            ("--state-topic", self.state),
            ("--dead-letter-topic", self.dead_letters),
            *[("--writers-topic", self.writers)] * bool(self.remember_writers),
        ):
            if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", topic) or topic in (".", ".."):
                raise ValueError(
                    f"{flag} {topic!r} is no topic name: use 1 to 249 of A-Z a-z 0-9 . _ -"
                )
            if flags.setdefault(topic, flag) != flag:
                raise ValueError(
                    f"{flag} and {flags[topic]} are the same topic, {topic}; they must differ"
                )
        return self


def _milliseconds(time: str) -> int:
    # A short number is more likely meant as an offset than as a year or one of Excel's days.
    is_short_number = time.isdigit() and len(time) < len("20260401")
    if is_short_number or not isinstance(moment := TimeReader(JAPAN).read(time), Moment):
        raise ValueError("expected earliest, latest or a time such as 2026-04-01T09:00Z")
    return max(0, round(moment.start.timestamp() * 1000))
