"""An evaluation as one HTML page that loads nothing."""

from html import escape
from pathlib import Path
from string import Template

from kakite.training.evaluation import Evaluation, Figures
from kakite.training.plots import confusion_plot, precision_plot, reliability_plot
from kakite.training.tables import Table, headline, tables, warnings

_PLOTS = (
    (reliability_plot, "Reliability", "On the diagonal, a probability means what it says."),
    (precision_plot, "Precision against coverage", "Dots are the thresholds, dashes the targets."),
    (confusion_plot, "Confusion", "Rows are true, columns most probable."),
)


def html_report(evaluation: Evaluation) -> str:
    page = Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    return page.substitute(
        model=escape(evaluation.model),
        notes="".join(f"<li>{escape(note)}</li>" for note in evaluation.notes),
        sections="\n".join(_section(*item) for item in evaluation.attributes.items()),
    )


def _section(name: str, figures: Figures) -> str:
    overall, *others = map(_table, tables(figures))
    cautions = "".join(f'<p class="warning">{escape(line)}</p>' for line in warnings(figures))
    plots = "".join(
        f"<figure><figcaption><b>{title}</b>{hint}</figcaption>{draw(figures)}</figure>"
        for draw, title, hint in _PLOTS
    )
    return (
        f"<section><h2>{escape(name)} <small>{headline(figures)}</small></h2>{cautions}"
        f'<div class="overall">{overall}</div><div class="plots">{plots}</div>'
        f"{''.join(others)}</section>"
    )


def _table(table: Table) -> str:
    header, *body = ([escape(cell) for cell in row] for row in table)
    rows = ["<th>" + "</th><th>".join(header) + "</th>"]
    rows += ["<td>" + "</td><td>".join(row) + "</td>" for row in body]
    return (
        f'<div class="wide"><table class="figures"><tr>{"</tr><tr>".join(rows)}</tr></table></div>'
    )
