"""`kakite enrich`."""

import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from tempfile import TemporaryFile
from typing import ClassVar, Literal

import click
from pydantic import Field, PositiveInt

from kakite.cli.command import command
from kakite.cli.output import OutputSettings
from kakite.errors import KakiteError
from kakite.files.settings import FileSettings
from kakite.files.write import whole_file
from kakite.pipeline.settings import PipelineSettings


class EnrichSettings(OutputSettings, PipelineSettings, FileSettings):
    default_form: ClassVar[str] = "json"
    output_format: Literal["json", "csv", "xlsx"] | None = Field(
        None,
        description="JSON Lines, or a flat table as CSV or an Excel workbook. "
        "By default `json`, unless `--output` ends in `.csv` or `.xlsx`.",
    )
    jobs: PositiveInt = Field(
        1, description="Processes to score a file with. The output is the same for any number."
    )


@command(EnrichSettings)
def enrich(settings: EnrichSettings) -> None:
    """Enrich files or standard input, as JSON Lines, CSV or a workbook.

    A bad line is named on standard error, the rest is enriched, and the exit status is 1.
    """
    from kakite.files.enrich import enrich_file
    from kakite.files.read import sources
    from kakite.files.table_output import TableOutput
    from kakite.pipeline.pipeline import Pipeline

    path, form = settings.output, settings.form
    if form != "json" and (settings.envelope or settings.flat):
        raise KakiteError("--envelope and --flat write JSON; a table has plain rows, and is flat")
    files, pipeline = sources(settings), Pipeline(settings)
    batches = (
        each for file in files for each in enrich_file(pipeline, file, settings, settings.jobs)
    )
    inputs = (*settings.files, settings.model)
    with whole_file(path, inputs) if path else nullcontext(sys.stdout.buffer) as out:
        if form != "json":
            with TemporaryFile() as spool:
                table = TableOutput(pipeline.model.schema, spool, workbook=form == "xlsx")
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
