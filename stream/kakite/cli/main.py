"""The `kakite` command."""

import gc
import os
import signal
import sys
from importlib import import_module
from typing import Any

import click

from kakite.cli.streams import reopen_standard_streams
from kakite.errors import KakiteError

COMMANDS = (
    "run",
    "enrich",
    "save",
    "forget",
    "shares",
    "voices",
    "dashboard",
    "train",
    "evaluate",
    "adapt",
    "words",
    "fields",
)

# At Python's usual threshold, each batch's live records are searched for cycles many times over.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


class _Commands(click.Group):
    """Imports a command only when it is asked for, and turns users' errors into messages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        found: click.Command = getattr(import_module(f"kakite.cli.{cmd_name}"), cmd_name)
        return found

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KakiteError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            # End quietly, with the status of a filter. Keep the last flush from failing again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(128 + signal.SIGPIPE)
        except OSError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kakite", prog_name="kakite")
def main() -> None:
    """Estimate the gender and age of the people who write your Japanese reviews."""
    reopen_standard_streams()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Unwinding, rather than dying at once, also ends a container's first process.
    if signal.getsignal(signal.SIGTERM) != signal.SIG_IGN:
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
