"""An evaluation as one HTML page that loads nothing."""

from base64 import b64encode
from dataclasses import asdict
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from kakite.evaluation.comparison import Comparison
from kakite.evaluation.evaluation import Evaluation
from kakite.evaluation.tables import (
    HISTORY_CAPTION,
    comparison_tables,
    headline,
    history_table,
    tables,
)

_TEMPLATE = Path(__file__).with_suffix(".html")
_SCRIPTS = (
    files("kakite") / "dashboard/static/vendor/chart.umd.min.js",
    Path(__file__).with_suffix(".js"),
)


def html_report(found: Evaluation | Comparison) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "asdict": asdict,
        "headline": headline,
        "tables": tables,
        "history_table": history_table,
        "comparison_tables": comparison_tables,
    }
    environment.policies["json.dumps_kwargs"] = {"sort_keys": False}  # Classes keep their order.
    scripts = [path.read_text("utf-8") for path in _SCRIPTS]
    return environment.from_string(_TEMPLATE.read_text("utf-8")).render(
        comparison=found if isinstance(found, Comparison) else None,
        evaluations=found.evaluations if isinstance(found, Comparison) else [found],
        history_caption=HISTORY_CAPTION,
        scripts=scripts,
        allowed_scripts=" ".join(map(_allow, scripts)),
    )


def _allow(script: str) -> str:
    """How a Content Security Policy names one script that may run."""
    return f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
