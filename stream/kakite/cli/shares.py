"""`kakite shares`."""

import sys
from itertools import count
from pathlib import Path
from typing import Literal

import click
from pydantic import Field

from kakite.cli.command import command
from kakite.files.write import whole_file
from kakite.shares.settings import Every, TallySettings

NAMED_PROBLEMS = 20


class SharesSettings(TallySettings):
    every: Every | None = Field(
        None, description="Also group by period. With `--time-field` the default is `month`."
    )
    output_format: Literal["table", "csv", "json"] = Field("table", description="How to print.")
    output: Path | None = Field(
        None, description="Write to this file, whole or not at all, instead of standard output."
    )


@command(SharesSettings)
def shares(settings: SharesSettings) -> None:
    """Show who writes, by segment and time, from enriched records.

    A bad record is named on standard error, the rest is counted, and the exit status is 1.
    """
    from kakite.shares import render
    from kakite.shares.summarise import summarise

    problems = count()

    def complain(problem: str) -> None:
        if next(problems) < NAMED_PROBLEMS:
            click.echo(problem, err=True)

    every = settings.every or ("month" if settings.time_field else None)
    groups = summarise(settings, every, complain)
    if settings.output_format == "json":
        text = render.as_json(groups)
    elif settings.output_format == "csv":
        # Excel reads a file as UTF-8 only after a byte-order mark.
        text = "\ufeff" * bool(settings.output) + render.as_csv(groups, settings.by)
    else:
        text = render.as_table(groups, settings.mean_field, settings.min_size)
    if settings.output:
        with whole_file(settings.output, inputs=settings.files) as file:
            file.write(text.encode())
    else:
        click.echo(text.encode(), nl=False)
    if (total := next(problems)) > NAMED_PROBLEMS:
        click.echo(f"and {total - NAMED_PROBLEMS:,} more problems", err=True)
    sys.exit(total > 0)
