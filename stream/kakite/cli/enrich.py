"""`kakite enrich`."""

import sys
from contextlib import nullcontext
from pathlib import Path

import click
from pydantic import Field, PositiveInt

from kakite.cli.command import command
from kakite.files.settings import FileSettings
from kakite.files.write import whole_file
from kakite.pipeline.settings import PipelineSettings


class EnrichSettings(PipelineSettings, FileSettings):
    output: Path | None = Field(
        None, description="Write to this file, whole or not at all, instead of standard output."
    )
    jobs: PositiveInt = Field(
        1, description="Processes to score a file with. The output is the same for any number."
    )


@command(EnrichSettings)
def enrich(settings: EnrichSettings) -> None:
    """Enrich files or standard input, as JSON Lines.

    A bad line is named on standard error, the rest is enriched, and the exit status is 1.
    """
    from kakite.files.enrich import enrich_file
    from kakite.files.read import sources
    from kakite.pipeline.pipeline import Pipeline

    files, pipeline = sources(settings), Pipeline(settings)
    batches = (
        each for file in files for each in enrich_file(pipeline, file, settings, settings.jobs)
    )
    failed = False
    path = settings.output
    inputs = (*settings.files, settings.model)
    with whole_file(path, inputs) if path else nullcontext(sys.stdout.buffer) as out:
        for lines, problems in batches:
            out.write(lines)
            out.flush()
            for problem in problems:
                click.echo(problem, err=True)
                failed = True
    sys.exit(failed)
