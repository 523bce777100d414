"""`kakite words`."""

from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Literal

import click
import orjson
from pydantic import Field

from kakite.cli.command import command
from kakite.errors import KakiteError
from kakite.pipeline.settings import ModelSettings, PipelineSettings

if TYPE_CHECKING:
    from kakite.columns import TextRows
    from kakite.model.explain import Account, Explanation
    from kakite.model.lexicon import Lexicon

FORMAT_VERSION = 1

_TOTALS = ("prior", "length", "sum", "p", "degree")


class WordsSettings(ModelSettings):
    text: str | None = Field(None, description="Explain this one text, word by word.")
    top: int = Field(15, ge=1, description="How many words to list for each class.")
    output_format: Literal["table", "json"] = Field("table", description="How to print.")


@command(WordsSettings)
def words(settings: WordsSettings) -> None:
    """List the words that mark each class, or the evidence in one text."""
    from kakite.columns import align
    from kakite.model.lexicon import marking_words
    from kakite.pipeline.explain import explain_first
    from kakite.pipeline.pipeline import Pipeline

    pipeline = Pipeline(PipelineSettings(model=settings.model))
    model = pipeline.model
    report: dict[str, Any] = {"format_version": FORMAT_VERSION, "model": model.id}
    if settings.text is None:
        report["attributes"] = lexicon = marking_words(model, settings.top)
        tables = _lexicon_tables(lexicon)
    else:
        explanation = explain_first(pipeline, settings.text)
        if explanation.status:
            raise KakiteError(f"--text has nothing to explain: {explanation.status.name.lower()}")
        report["words"] = explanation.words
        report["attributes"] = {each.name: _by_class(each) for each in explanation.accounts}
        tables = [_evidence_table(explanation)]
    if settings.output_format == "json":
        click.echo(orjson.dumps(report))
    else:
        aligned = ("\n".join(align(rows, range(1, len(rows[0])))) for rows in tables)
        click.echo("\n\n".join(aligned).encode())


def _lexicon_tables(lexicon: "Lexicon") -> "list[TextRows]":
    tables = []
    for attribute, classes in lexicon.items():
        cells = [
            [f"{word} {weight:.2f}" for word, weight in own.items()] for own in classes.values()
        ]
        ranks = enumerate(zip_longest(*cells, fillvalue=""), 1)
        tables.append([[attribute, *classes], *([str(rank), *row] for rank, row in ranks)])
    return tables


def _by_class(account: "Account") -> dict[str, dict[str, Any]]:
    return {
        name: {
            "evidence": account.evidence[:, at].round(4).tolist(),
            "offset": round(float(account.offset[at]), 4),
            "prior": round(float(account.prior[at]), 4),
            "p": round(float(account.p[at]), 4),
            "degree": None if account.degrees is None else round(float(account.degrees[at]), 4),
        }
        for at, name in enumerate(account.classes)
    }


def _evidence_table(explanation: "Explanation") -> "TextRows":
    columns = [["word", *map(str.strip, explanation.words), "", *_TOTALS]]
    for account in explanation.accounts:
        for name, own in _by_class(account).items():
            evidence = [f"{part:+.2f}" for part in own["evidence"]]
            parts = f"{own['offset']:+.2f}", f"{sum(own['evidence']):+.2f}"
            degree = "" if own["degree"] is None else f"{own['degree']:.2f}"
            columns.append(
                [name, *evidence, "", f"{own['prior']:.2f}", *parts, f"{own['p']:.2f}", degree]
            )
    return [list(row) for row in zip(*columns, strict=True)]
