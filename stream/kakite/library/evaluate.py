"""`kakite.evaluate`, which `kakite evaluate` prints."""

from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass

from kakite.evaluation.comparison import Comparison
from kakite.evaluation.evaluation import Evaluation, Figures, Verdict
from kakite.evaluation.job import evaluate_models
from kakite.evaluation.measures import Estimate
from kakite.evaluation.settings import EvaluateSettings
from kakite.evaluation.tables import comparison_lines, terminal_lines
from kakite.library.arguments import Data, log_note, read_arguments
from kakite.library.result import Result, Rows

_HEADER = ("model", "attribute", "class", "characters", "measure", "value", "low", "high")


@dataclass(frozen=True, repr=False)
class EvaluateResult(Result):
    """`evaluation` is the model's. Of two it is the second's, and `comparison` has both."""

    evaluation: Evaluation
    comparison: Comparison | None

    @property
    def verdict(self) -> Verdict:
        """On the model or, of two, on whether the second may replace the first."""
        verdict = (self.comparison or self.evaluation).verdict
        assert verdict
        return verdict

    @property
    def attributes(self) -> dict[str, Figures]:
        return self.evaluation.attributes

    def __repr__(self) -> str:
        both = self.comparison
        return "\n".join(comparison_lines(both) if both else terminal_lines(self.evaluation))

    def _rows(self) -> Rows:
        both = self.comparison
        rows = [
            (each.model, name, *row)
            for each in (both.evaluations if both else [self.evaluation])
            for name, figures in each.attributes.items()
            for row in _parts(figures)
        ]
        for name, changes in both.changes.items() if both else ():
            rows += [("change", name, None, None, *row) for row in _measures(changes)]
        return _HEADER, rows


def evaluate(
    data: "Data | None" = None, *, on_note: Callable[[str], None] = log_note, **settings: object
) -> EvaluateResult:
    """Judge a model on labelled texts, or compare two. The settings are `kakite evaluate`'s.

    `on_note` is told what became of the rows, as soon as they are read.
    """
    found = evaluate_models(*read_arguments(EvaluateSettings, data, settings), on_note)
    if isinstance(found, Comparison):
        return EvaluateResult(found.evaluations[-1], found)
    return EvaluateResult(found, None)


def _parts(figures: Figures) -> Iterator[tuple[object, ...]]:
    """The class, the band of length and a measure, for the whole and then for each part."""
    yield from ((None, None, *row) for row in _measures(figures.overall))
    for name, of_class in figures.by_class.items():
        yield from ((name, None, *row) for row in _measures(of_class))
    for name, of_band in figures.by_length.items():
        yield from ((None, name, *row) for row in _measures(of_band))


def _measures(figures: object) -> Iterator[tuple[object, ...]]:
    for name, figure in vars(figures).items():
        if isinstance(figure, Estimate):
            yield name, *astuple(figure)
        elif isinstance(figure, int | float):
            yield name, figure, None, None
