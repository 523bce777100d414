"""An evaluation as tables of words, for the terminal and the report alike."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import astuple
from textwrap import wrap

from kakite.columns import TextRows, align
from kakite.evaluation.comparison import Comparison
from kakite.evaluation.evaluation import ClassFigures, Evaluation, Figures, Gain, Summary, Verdict
from kakite.evaluation.measures import Estimate
from kakite.evaluation.verdict import shortfalls

HISTORY_CAPTION = "Without and with `--remember-writers`, by the text's place among its writer's:"

_NONE = "–"
_WIDTH = 100


def terminal_lines(evaluation: Evaluation) -> Iterator[str]:
    if evaluation.verdict:
        yield from (*verdict_lines(evaluation.verdict), "")
    by_writer = any(figures.writers for figures in evaluation.attributes.values())
    yield f"{evaluation.model}, with 95% intervals over {'writers' if by_writer else 'texts'}"
    for name, figures in evaluation.attributes.items():
        yield from ("", f"{name}: {headline(figures)}")
        if not evaluation.verdict:
            yield from (finding.text for finding in shortfalls(name, figures))
        for table in tables(figures):
            yield from _indented(table)
        if figures.by_history:
            yield from ("", f"  {HISTORY_CAPTION}", *_indented(history_table(figures.by_history)))


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    yield from verdict_lines(comparison.verdict)
    for table in comparison_tables(comparison):
        yield from _indented(table)


def verdict_lines(verdict: Verdict) -> Iterator[str]:
    yield from wrap(verdict.summary, _WIDTH, break_on_hyphens=False)
    for finding in verdict.findings:
        yield from _wrapped(finding.text, "- ")
    yield from _wrapped(verdict.next_step, "Next: ")


def _wrapped(text: str, lead: str) -> list[str]:
    return wrap(
        text,
        _WIDTH,
        initial_indent=lead,
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def _indented(table: TextRows) -> list[str]:
    return ["", *(f"  {line}" for line in align(table, range(1, len(table[0]))))]


def headline(figures: Figures) -> str:
    texts = f"{figures.overall.texts:,} texts"
    return f"{texts} by {figures.writers:,} writers" if figures.writers else texts


def comparison_tables(comparison: Comparison) -> Iterator[TextRows]:
    for name, change in comparison.changes.items():
        old, new = (each.attributes[name].overall for each in comparison.evaluations)
        rows = [
            [name, "first", "second", "change"],
            ["log loss", f"{old.log_loss:.3f}", f"{new.log_loss:.3f}", _signed(change.log_loss)],
            ["AUC", _auc(old.auc), _auc(new.auc), _signed(change.auc)],
            ["accuracy", _percent(old.accuracy), _percent(new.accuracy), _points(change.accuracy)],
            [
                "texts labelled",
                _percent(old.labelled),
                _percent(new.labelled),
                _points(change.labelled),
            ],
            ["labels right", _percent(old.precision), _percent(new.precision), _NONE],
        ]
        if change.range_holds:
            holds = _percent(old.range_holds), _percent(new.range_holds)
            widths = f"{old.range_width:.2f}", f"{new.range_width:.2f}"
            rows.append(["range holds", *holds, _points(change.range_holds)])
            rows.append(["decades in a range", *widths, _signed(change.range_width, 2)])
        yield rows


def tables(figures: Figures) -> list[TextRows]:
    """The whole, then by class, then by length. The first row of each is its header."""
    by_class = [_class_row(name, each) for name, each in figures.by_class.items()]
    by_length = [_length_row(name, each) for name, each in figures.by_length.items()]
    return [_overall(figures.overall), _table(by_class), _table(by_length)]


def history_table(gains: Mapping[str, Gain]) -> TextRows:
    return _table([_history_row(name, each) for name, each in gains.items()])


def _history_row(name: str, gain: Gain) -> dict[str, str]:
    def both(show: Callable[[Summary], str]) -> str:
        return f"{show(gain.without)} → {show(gain.remembering)}"

    row = {"text": name, "texts": f"{gain.without.texts:,}"}
    if gain.change.range_holds:
        return row | {
            "accuracy": both(lambda each: _percent(each.accuracy)),
            "gain": _points(gain.change.accuracy),
            "range holds": both(lambda each: _percent(each.range_holds)),
            "decades": both(lambda each: f"{each.range_width:.2f}"),
        }
    return row | {
        "AUC": both(lambda each: _auc(each.auc)),
        "gain": _signed(gain.change.auc),
        "labelled": both(lambda each: _percent(each.labelled)),
        "right": both(lambda each: _percent(each.precision)),
    }


def _overall(whole: Summary) -> TextRows:
    rows = [
        ["", "model", "largest class"],
        ["accuracy", _percent(whole.accuracy, interval=True), f"{whole.largest_class:.1%}"],
        ["AUC", _auc(whole.auc, interval=True), "0.500"],
        ["log loss", f"{whole.log_loss:.3f}", _NONE],
        ["calibration error", f"{whole.calibration_error:.3f}", _NONE],
        ["texts labelled", _percent(whole.labelled, interval=True), "100.0%"],
        ["labels right", _percent(whole.precision, interval=True), f"{whole.largest_class:.1%}"],
    ]
    if whole.range_holds:
        rows.append(["range holds", _percent(whole.range_holds, interval=True), _NONE])
        rows.append(["decades in a range", f"{whole.range_width:.2f}", _NONE])
    return rows


def _class_row(name: str, own: ClassFigures) -> dict[str, str]:
    return {
        "class": name,
        "texts": f"{own.texts:,}",
        "true mix": f"{own.share:.1%}",
        "prior": f"{own.prior:.1%}",
        "most probable": _percent(own.most_probable),
        "recall": _percent(own.recall),
        "given to": f"{own.given:.1%}",
        "precision": _percent(own.precision, interval=True),
        "target": f"{own.target:.0%}",
    } | _range(own.range_holds)


def _length_row(name: str, band: Summary) -> dict[str, str]:
    return {
        "characters": name,
        "texts": f"{band.texts:,}",
        "accuracy": _percent(band.accuracy),
        "largest class": f"{band.largest_class:.1%}",
        "AUC": _auc(band.auc),
        "calibration": f"{band.calibration_error:.3f}",
        "labelled": _percent(band.labelled),
        "right": _percent(band.precision),
    } | _range(band.range_holds)


def _range(holds: Estimate | None) -> dict[str, str]:
    return {"range holds": _percent(holds)} if holds else {}


def _table(rows: list[dict[str, str]]) -> TextRows:
    header = list(dict.fromkeys(key for row in rows for key in row))
    return [header, *([row.get(key, _NONE) for key in header] for row in rows)]


def _percent(estimate: Estimate | None, interval: bool = False) -> str:
    if not estimate:
        return _NONE
    bounds = f" ({100 * estimate.low:.1f}–{100 * estimate.high:.1f})"
    return f"{estimate.value:.1%}" + bounds * interval


def _auc(estimate: Estimate | None, interval: bool = False) -> str:
    if not estimate:
        return _NONE
    return f"{estimate.value:.3f}" + f" ({estimate.low:.3f}–{estimate.high:.3f})" * interval


def _signed(change: Estimate | None, digits: int = 3, scale: int = 1) -> str:
    if not change:
        return _NONE
    value, low, high = (f"{scale * each:+.{digits}f}" for each in astuple(change))
    return f"{value} ({low} to {high})"


def _points(change: Estimate) -> str:
    return _signed(change, 1, 100)
