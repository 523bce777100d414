"""`kakite words`."""

from itertools import zip_longest
from typing import TYPE_CHECKING, Literal

import click
import orjson
from pydantic import Field

import kakite
from kakite.cli.command import command
from kakite.errors import KakiteError
from kakite.pipeline.settings import ModelSettings

if TYPE_CHECKING:
    from kakite.columns import TextRows
    from kakite.model.lexicon import Lexicon

FORMAT_VERSION = 1


class WordsSettings(ModelSettings):
    text: str | None = Field(None, description="Explain this one text, word by word.")
    top: int = Field(15, ge=1, description="How many words to list for each class.")
    output_format: Literal["table", "json"] = Field("table", description="How to print.")


@command(WordsSettings)
def words(settings: WordsSettings) -> None:
    """List the words that mark each class, or the evidence in one text."""
    report, tables = _lexicon(settings) if settings.text is None else _evidence(settings)
    if settings.output_format == "json":
        click.echo(orjson.dumps({"format_version": FORMAT_VERSION, **report}))
    else:
        click.echo(tables.encode())


def _lexicon(settings: WordsSettings) -> tuple[dict[str, object], str]:
    from kakite.columns import align
    from kakite.model.bundle import load
    from kakite.model.lexicon import marking_words

    model = load(settings.model)
    lexicon = marking_words(model, settings.top)
    tables = ("\n".join(align(rows, range(1, len(rows[0])))) for rows in _lexicon_tables(lexicon))
    return {"model": model.id, "attributes": lexicon}, "\n\n".join(tables)


def _evidence(settings: WordsSettings) -> tuple[dict[str, object], str]:
    from kakite.library.explain import by_class

    result = kakite.explain(settings.text or "", model=settings.model)
    if result.status:
        raise KakiteError(f"--text has {result}")
    attributes = {account.name: by_class(account) for account in result.accounts}
    return {"model": result.model, "words": result.words, "attributes": attributes}, str(result)


def _lexicon_tables(lexicon: "Lexicon") -> "list[TextRows]":
    tables = []
    for attribute, classes in lexicon.items():
        cells = [
            [f"{word} {weight:.2f}" for word, weight in own.items()] for own in classes.values()
        ]
        ranks = enumerate(zip_longest(*cells, fillvalue=""), 1)
        tables.append([[attribute, *classes], *([str(rank), *row] for rank, row in ranks)])
    return tables
