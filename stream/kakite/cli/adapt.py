"""`kakite adapt`."""

import click

import kakite
from kakite.adaptation.settings import AdaptSettings
from kakite.cli.command import command, keywords, tell


@command(AdaptSettings)
def adapt(settings: AdaptSettings) -> None:
    """Make a model for your texts, from files or a topic, with or without labels.

    Give a few thousand texts. A hundred labels, on a random sample of them, make it better.
    """
    click.echo(kakite.adapt(on_note=tell, **keywords(settings)))
