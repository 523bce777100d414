"""`kakite forget`."""

import sys

import click

from kakite.cli.command import command
from kakite.errors import KakiteError
from kakite.kafka.service.settings import ForgetSettings


@command(ForgetSettings)
def forget(settings: ForgetSettings) -> None:
    """Forget remembered writers, on Kafka and in the workers that are running.

    Their ids come on standard input, one a line, so that no command line or log holds them.
    """
    from kakite.kafka.service.writers.forgetting import forget as forget_ids
    from kakite.writers.ids import id_of

    settings.read_writer_key()
    if sys.stdin.isatty():
        click.echo("Type the writers' ids, one a line, and then Ctrl-D.", err=True)
    try:
        lines = [line.decode("utf-8-sig") for line in sys.stdin.buffer.read().splitlines()]
    except UnicodeDecodeError:
        raise KakiteError("the ids on standard input are not in UTF-8") from None
    ids = {number: id_of(line) for number, line in enumerate(lines, 1) if line.strip()}
    if not ids:
        raise KakiteError("standard input has no ids; give one a line")
    for number, texts in zip(ids, forget_ids(settings, ids.values()), strict=True):
        said = f"forgot {texts:,} text{'s' * (texts != 1)}" if texts else "nothing is remembered"
        click.echo(f"line {number}: {said}")
