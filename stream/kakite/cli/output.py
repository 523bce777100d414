"""Where a report goes, and in which format."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Protocol

import click
from pydantic import Field, field_validator

from kakite.files.write import whole_file
from kakite.settings import Settings


class OutputSettings(Settings):
    output: Path | None = Field(
        None, description="Write to this file, whole or not at all, instead of standard output."
    )

    @field_validator("output")
    @classmethod
    def _is_no_workbook(cls, output: Path | None) -> Path | None:
        if output and output.suffix.lower() == ".xlsx":
            raise ValueError("kakite writes no workbooks; give a .csv file, which Excel opens")
        return output

    @property
    def extension(self) -> str:
        return self.output.suffix.lower().removeprefix(".") if self.output else ""


class ReportSettings(OutputSettings):
    output_format: Literal["table", "csv", "json"] | None = Field(
        None,
        description="By default `table`, unless `--output` ends in `.csv` or `.json`.",
    )

    @property
    def form(self) -> str:
        by_name = self.extension if self.extension in ("csv", "json") else "table"
        return self.output_format or by_name


class Report(Protocol):
    def to_csv(self) -> str: ...

    def to_json(self) -> str: ...


def write_report(report: Report, settings: ReportSettings, inputs: Sequence[str]) -> None:
    forms = {"table": lambda: f"{report}\n", "csv": report.to_csv, "json": report.to_json}
    text = forms[settings.form]()
    if settings.output:
        with whole_file(settings.output, inputs=inputs) as file:
            # Excel reads a file as UTF-8 only after a byte-order mark.
            file.write(text.encode("utf-8-sig" if settings.form == "csv" else "utf-8"))
    else:
        click.echo(text.encode(), nl=False)
