import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.special import softmax

from kakite import Enricher
from kakite.cli.main import main


def words(*arguments):
    return CliRunner().invoke(main, ["words", *arguments])


@pytest.mark.parametrize("model", ["reviews", "reviews-fast"])
def test_each_class_has_its_words(model):
    report = json.loads(words("--model", model, "--top", "7", "--output-format", "json").stdout)
    gender, age = report["attributes"].values()
    assert [len(each) for each in (*gender.values(), *age.values())] == [7] * 8
    assert "妻" in gender["male"]
    assert "孫" in age["age_60_plus"]


def test_the_table_has_a_row_for_each_rank():
    gender, age = (table.splitlines() for table in words("--top", "2").stdout.split("\n\n"))
    assert gender[0].split() == ["gender", "female", "male"]
    assert [line.split()[0] for line in age] == ["age", "1", "2"]


def test_one_text_shows_its_words_evidence_and_degrees():
    report = json.loads(words("--text", "<b>妻</b>と宿へ", "--output-format", "json").stdout)
    assert report["words"] == ["妻", "と", "宿", "へ"]
    male = report["attributes"]["gender"]["male"]
    assert max(male["evidence"]) == male["evidence"][0] > 0
    assert male["p"] > 0.5
    assert male["degree"] > report["attributes"]["gender"]["female"]["degree"]


def test_the_parts_add_up_to_p_and_are_those_of_the_library():
    report = json.loads(words("--text", "カニが安い", "--output-format", "json").stdout)
    for account in Enricher().explain("カニが安い").accounts:
        classes = report["attributes"][account.name].values()
        total = [np.log(x["prior"]) + x["offset"] + sum(x["evidence"]) for x in classes]
        assert softmax(total) == pytest.approx([x["p"] for x in classes], abs=1e-3)
        assert account.offset == pytest.approx([x["offset"] for x in classes], abs=1e-4)


def test_a_text_cannot_steer_the_terminal():
    printed = words("--text", "妻と\x1b[2J宿へ行きました").stdout
    assert "\x1b" not in printed
    assert [line.split()[0] for line in printed.splitlines()[-3:]] == ["sum", "p", "degree"]


@pytest.mark.parametrize(("text", "cause"), [(" ", "no_text"), ("A fine hotel.", "not_japanese")])
def test_a_text_with_nothing_to_explain_is_refused(text, cause):
    result = words("--text", text)
    assert result.exit_code == 1
    assert cause in result.stderr
