"""`kakite.explain`, which `kakite words --text` prints."""

from dataclasses import dataclass
from typing import Any, Self

from kakite.columns import TextRows, align
from kakite.errors import KakiteError
from kakite.library.result import Result, Rows
from kakite.model.explain import Account, Explanation
from kakite.pipeline.explain import explain_first
from kakite.pipeline.pipeline import Pipeline
from kakite.pipeline.settings import ModelSettings, PipelineSettings
from kakite.records.record import describe

_TOTALS = ("prior", "length", "sum", "p", "degree")


@dataclass(frozen=True, repr=False, eq=False)
class ExplainResult(Result, Explanation):
    """The `words` of a text, and in `accounts` what each adds to each attribute."""

    model: str

    @classmethod
    def of(cls, explanation: Explanation, model: str) -> Self:
        return cls(**vars(explanation), model=model)

    def __repr__(self) -> str:
        if self.status:
            return f"nothing to explain: {self.status.name.lower()}"
        rows = self._table()
        return "\n".join(align(rows, range(1, len(rows[0]))))

    def _rows(self) -> Rows:
        classes = [name for account in self.accounts for name in account.classes]
        rows = (
            [word, *(part for account in self.accounts for part in account.evidence[at])]
            for at, word in enumerate(self.words)
        )
        return ["word", *classes], rows

    def _table(self) -> TextRows:
        columns = [["word", *map(str.strip, self.words), "", *_TOTALS]]
        for account in self.accounts:
            for name, own in by_class(account).items():
                evidence = [f"{part:+.2f}" for part in own["evidence"]]
                parts = f"{own['offset']:+.2f}", f"{sum(own['evidence']):+.2f}"
                degree = "" if own["degree"] is None else f"{own['degree']:.2f}"
                columns.append(
                    [name, *evidence, "", f"{own['prior']:.2f}", *parts, f"{own['p']:.2f}", degree]
                )
        return [list(row) for row in zip(*columns, strict=True)]


def explain(text: str, **settings: object) -> ExplainResult:
    """What each word of one text adds to its estimates. The only setting is `model`.

    Each call loads the model. For many texts, or a stream's view of one, use `Enricher.explain`.

    >>> explain("妻と温泉へ。").words
    ['妻', 'と', '温泉', 'へ', '。']
    """
    if not isinstance(text, str):
        raise KakiteError(f"explain takes one text, and this is {describe(text)}")
    pipeline = Pipeline(PipelineSettings(model=ModelSettings.check(settings).model))
    return ExplainResult.of(explain_first(pipeline, text), pipeline.model.id)


def by_class(account: Account) -> dict[str, dict[str, Any]]:
    """An account's figures, rounded as they are shown."""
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
