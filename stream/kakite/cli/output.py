"""Where a report goes, and in which format."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import click
from pydantic import Field

from kakite.files.write import whole_file
from kakite.settings import Settings


class ReportSettings(Settings):
    output_format: Literal["table", "csv", "json"] = Field("table", description="How to print.")
    output: Path | None = Field(
        None, description="Write to this file, whole or not at all, instead of standard output."
    )


def write_report(text: str, settings: ReportSettings, inputs: Sequence[str]) -> None:
    if settings.output:
        with whole_file(settings.output, inputs=inputs) as file:
            # Excel reads a file as UTF-8 only after a byte-order mark.
            file.write(text.encode("utf-8-sig" if settings.output_format == "csv" else "utf-8"))
    else:
        click.echo(text.encode(), nl=False)
