import json

import numpy as np
import pytest
from click.testing import CliRunner

from kakite.cli.main import main
from kakite.model import bundle
from tests.evaluation.texts import records
from tests.training.planted import planted, trained

REMEMBER = "--writer-field", "member", "--remember-writers", "30", "--time-field", "time"


@pytest.fixture
def evaluate(tmp_path):
    """150 members write six texts each, a day apart."""
    corpus = planted(900, seed=1, each=6, honest=0.5)
    rows = [
        each | {"member": f"m{at // 6}", "time": 1_750_000_000 + at % 6 * 86_400 + at}
        for at, each in enumerate(records(corpus))
    ]
    (model := tmp_path / "model.kakite").write_bytes(bundle.dump(trained().model))

    def evaluate(*flags, order=range(900)):
        (path := tmp_path / "texts.jsonl").write_text("\n".join(json.dumps(rows[x]) for x in order))
        done = CliRunner().invoke(main, ["evaluate", str(path), "--model", str(model), *flags])
        assert done.exit_code == 0, done.output
        return done.stdout

    return evaluate


def gender(evaluate, *flags, **options):
    return json.loads(evaluate(*flags, "--output-format", "json", **options))["attributes"][
        "gender"
    ]


def test_the_gain_is_paired_with_the_same_stream_without_a_memory(evaluate):
    found, in_time = gender(evaluate, *REMEMBER), np.arange(900).reshape(-1, 6).T.ravel()
    plain, gains = gender(evaluate, *REMEMBER[:2], order=in_time), found["by_history"]
    assert plain["by_history"] is None
    assert (gains["all"]["without"], gains["all"]["remembering"]) == (
        plain["overall"],
        found["overall"],
    )
    texts = {name: gain["without"]["texts"] for name, gain in gains.items()}
    assert texts == {"all": 900, "returning": 750, "1": 150, "2": 150, "3–4": 300, "5+": 300}
    assert gains["1"]["without"] == gains["1"]["remembering"]
    assert gains["5+"]["change"]["auc"]["low"] > 0.05


def test_rows_are_taken_in_time_order(evaluate):
    found, backwards = (
        gender(evaluate, *REMEMBER, order=x) for x in (range(900), range(900)[::-1])
    )
    assert backwards["confusion"] == found["confusion"]
    assert backwards["overall"]["log_loss"] == found["overall"]["log_loss"]


def test_a_writer_who_declared_is_not_judged_again(evaluate):
    assert gender(evaluate, *REMEMBER, "--declared", "1")["overall"]["texts"] == 150


def test_the_table_and_the_report_show_the_gain(evaluate, tmp_path):
    printed = evaluate(*REMEMBER, "--report", str(report := tmp_path / "report.html"))
    gain = gender(evaluate, *REMEMBER)["by_history"]["returning"]
    shown = " → ".join(f"{gain[side]['auc']['value']:.3f}" for side in ("without", "remembering"))
    assert shown in printed
    assert shown in report.read_text("utf-8")


def test_times_that_cannot_be_read_are_noted(evaluate):
    found = json.loads(evaluate(*REMEMBER[:-1], "gender", "--output-format", "json"))
    assert "the field gender is no time (900 records)" in found["notes"][-1]
