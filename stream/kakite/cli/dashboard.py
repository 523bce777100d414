"""`kakite dashboard`."""

import click

from kakite.cli.command import command
from kakite.dashboard.settings import DashboardSettings


@command(DashboardSettings)
def dashboard(settings: DashboardSettings) -> None:
    """Serve a live page of who writes, from an enriched topic, files or standard input."""
    from kakite.dashboard.serve import serve

    serve(settings, click.echo)
