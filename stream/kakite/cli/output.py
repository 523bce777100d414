"""Where a report goes, and in which format."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Literal, Protocol, Self

import click
from pydantic import Field, model_validator

from kakite.files.write import whole_file
from kakite.settings import Settings


class OutputSettings(Settings):
    default_form: ClassVar[str]
    output: Path | None = Field(
        None, description="Write to this file, whole or not at all, instead of standard output."
    )
    output_format: str | None = None

    @model_validator(mode="after")
    def _a_workbook_is_a_file(self) -> Self:
        if self.output_format == "xlsx" and not self.output:
            raise ValueError("a workbook needs --output, since it is not text")
        return self

    @property
    def form(self) -> str:
        extension = self.output.suffix.lower().removeprefix(".") if self.output else ""
        by_name = extension if extension in ("csv", "json", "xlsx") else self.default_form
        return self.output_format or by_name


class ReportSettings(OutputSettings):
    default_form: ClassVar[str] = "table"
    output_format: Literal["table", "csv", "json", "xlsx"] | None = Field(
        None,
        description="By default `table`, unless `--output` ends in `.csv`, `.json` or `.xlsx`.",
    )


class Report(Protocol):
    def to_csv(self) -> str: ...

    def to_json(self) -> str: ...

    def to_xlsx(self) -> bytes: ...


def write_report(report: Report, settings: ReportSettings, inputs: Sequence[str]) -> None:
    forms = {
        "table": lambda: f"{report}\n".encode(),
        # Excel reads a file as UTF-8 only after a byte-order mark.
        "csv": lambda: report.to_csv().encode("utf-8-sig" if settings.output else "utf-8"),
        "json": lambda: report.to_json().encode(),
        "xlsx": report.to_xlsx,
    }
    content = forms[settings.form]()
    if settings.output:
        with whole_file(settings.output, inputs=inputs) as file:
            file.write(content)
    else:
        click.echo(content, nl=False)
