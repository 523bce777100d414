"""`kakite enrich`."""

import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from tempfile import TemporaryFile
from typing import Literal

import click
from pydantic import Field, PositiveInt

from kakite.cli.command import command
from kakite.cli.output import OutputSettings
from kakite.errors import KakiteError
from kakite.files.settings import FileSettings
from kakite.files.write import whole_file
from kakite.pipeline.settings import PipelineSettings


class EnrichSettings(OutputSettings, PipelineSettings, FileSettings):
    output_format: Literal["json", "csv"] | None = Field(
        None,
        description="JSON Lines, or flat CSV for spreadsheets. "
        "By default `csv` if `--output` ends in `.csv`, and otherwise `json`.",
    )
    jobs: PositiveInt = Field(
        1, description="Processes to score a file with. The output is the same for any number."
    )


@command(EnrichSettings)
def enrich(settings: EnrichSettings) -> None:
    """Enrich files or standard input, as JSON Lines or CSV.

    A bad line is named on standard error, the rest is enriched, and the exit status is 1.
    """
    from kakite.files.csv_output import CsvOutput
    from kakite.files.enrich import enrich_file
    from kakite.files.read import sources
    from kakite.pipeline.pipeline import Pipeline

    path = settings.output
    as_csv = (settings.output_format or settings.extension) == "csv"
    if as_csv and (settings.envelope or settings.flat):
        raise KakiteError("--envelope and --flat write JSON; CSV has plain rows, and is flat")
    files, pipeline = sources(settings), Pipeline(settings)
    batches = (
        each for file in files for each in enrich_file(pipeline, file, settings, settings.jobs)
    )
    inputs = (*settings.files, settings.model)
    with whole_file(path, inputs) if path else nullcontext(sys.stdout.buffer) as out:
        if as_csv:
            with TemporaryFile() as spool:
                table = CsvOutput(pipeline.model.schema, spool)
                failed = _deliver(batches, table.add)
                table.write(out)
        else:
            failed = _deliver(batches, lambda lines: (out.write(lines), out.flush()))
    sys.exit(failed)


def _deliver(batches: Iterable[tuple[bytes, list[str]]], write: Callable[[bytes], object]) -> bool:
    """Whether there were problems."""
    failed = False
    for lines, problems in batches:
        write(lines)
        for problem in problems:
            click.echo(problem, err=True)
            failed = True
    return failed
