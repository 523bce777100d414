"""`kakite evaluate`."""

import sys
from typing import Literal

import click
import orjson
from pydantic import Field

import kakite
from kakite.cli.command import command, keywords, tell
from kakite.evaluation.settings import EvaluateSettings


class EvaluateCommandSettings(EvaluateSettings):
    output_format: Literal["table", "json"] = Field("table", description="How to print.")


@command(EvaluateCommandSettings)
def evaluate(settings: EvaluateCommandSettings) -> None:
    """Judge what `run` would make of labelled texts, by writers that the model has not seen.

    With two models, the exit status is 0 if the second is no worse than the first, 3 if it is
    worse, and 4 if these texts cannot tell.
    """
    from kakite.evaluation.comparison import EXIT_STATUS

    result = kakite.evaluate(on_note=tell, **keywords(settings, "output_format"))
    as_json = settings.output_format == "json"
    click.echo(orjson.dumps(result.comparison or result.evaluation) if as_json else result)
    if result.comparison:
        sys.exit(EXIT_STATUS[result.verdict.outcome])
