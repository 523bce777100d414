"""`explain`, `evaluate` and `adapt`, and what all functions share."""

import json
import logging
import pkgutil
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from click.testing import CliRunner

import kakite
from kakite import Enricher, KakiteError
from kakite.cli.main import main
from kakite.model import bundle
from tests.evaluation.texts import records
from tests.training.planted import planted, trained

RECORDS = list(records(planted(200, seed=1, women=0.2)))


@pytest.fixture
def model(tmp_path):
    (path := tmp_path / "old.kakite").write_bytes(bundle.dump(trained().model))
    return path


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "texts.jsonl").write_text("\n".join(map(json.dumps, RECORDS)))
    return path


def printed_by(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments))).stdout


def test_no_module_can_take_the_place_of_a_public_name():
    assert not {module.name for module in pkgutil.iter_modules(kakite.__path__)} & {*dir(kakite)}


def test_every_kind_of_data_is_evaluated_as_the_command_does_it(model, file, capfd, monkeypatch):
    expected = printed_by("evaluate", file, "--model", model)
    monkeypatch.setenv("KAKITE_PRIOR", "female=0.99")
    for data in (file, [str(file)], iter(RECORDS), pd.DataFrame(RECORDS).astype("category")):
        assert f"{kakite.evaluate(data, model=model)!r}\n" == expected
    assert capfd.readouterr() == ("", "")


def test_an_evaluation_has_its_figures_as_fields_and_as_a_frame(model):
    notes = []
    result = kakite.evaluate(RECORDS, model=model, on_note=notes.append)
    assert notes == ["\n".join(result.evaluation.notes)]
    frame = result.to_frame().fillna({"class": "", "characters": ""})
    figures = frame.set_index(["attribute", "class", "characters", "measure"]).sort_index()
    gender = result.attributes["gender"]
    assert figures.loc[("gender", "", "", "auc"), "low"] == gender.overall.auc.low
    assert figures.loc[("gender", "male", "", "share"), "value"] == gender.by_class["male"].share
    assert figures.index.is_unique


def test_an_adapted_model_is_the_commands_and_can_be_compared(model, file, tmp_path):
    output = tmp_path / "new.kakite"
    expected = printed_by("adapt", file, "--model", model, "--output", output, "--method", "prior")
    written = output.read_bytes()
    output.unlink()
    settings = {"model": model, "output": output, "method": "prior"}
    with ThreadPoolExecutor() as pool:  # as in a web application
        result = pool.submit(kakite.adapt, pd.DataFrame(RECORDS), **settings).result()
    assert (f"{result}\n", output.read_bytes()) == (expected, written)
    women = result.to_frame().set_index("class").loc["female"]
    assert women["prior"] == result.attributes["gender"].mix[0] < women["old_prior"]

    compared = kakite.evaluate(RECORDS, model=[model, result.output], prior="fixed")
    assert compared.verdict is compared.comparison.verdict
    assert compared.evaluation.model.startswith("new")
    changes = compared.to_frame().query("model == 'change' and measure == 'log_loss'")
    assert changes["value"].iloc[0] == compared.comparison.changes["gender"].log_loss.value


def test_an_explanation_is_the_commands_and_an_enrichers_first():
    text = "妻と孫を連れて温泉へ。"
    result = kakite.explain(text, model="reviews-fast")
    assert f"{result}\n" == printed_by("words", "--text", text, "--model", "reviews-fast")
    assert repr(Enricher("reviews-fast").explain(text)) == repr(result)
    assert result.to_frame().set_index("word")["male"].idxmax() == "妻"
    assert str(kakite.explain("Fine.", model="reviews-fast")) == "nothing to explain: not_japanese"


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (RECORDS, {"text_feild": "a"}, "unknown setting text_feild; did you mean text_field?"),
        (RECORDS, {"declared": 2}, "--declared: Input should be less than or equal to 1"),
        (RECORDS, {"label_field": {"gender": "gendre"}}, "gendre .did you mean gender"),
        (RECORDS, {"files": "a.csv"}, "give the data once"),
        (None, {}, "give the data once"),
        ([], {}, "the input is empty"),
        ([5], {}, "data:0: the record is a number, not a dict"),
        (RECORDS[0], {}, "the data is of type dict"),
        (pd.Series(["満足"]), {}, "the data is of type Series"),
        (pd.DataFrame({"body": ["満足"]}), {}, "no column named text"),
        ("none.csv", {}, "none.csv does not exist"),
    ],
)
def test_a_wrong_call_is_explained(model, data, settings, message):
    with pytest.raises(KakiteError, match=message):
        kakite.evaluate(data, model=model, **settings)


def test_a_warning_is_a_sentence_where_nobody_has_set_up_logging(monkeypatch, capsys):
    monkeypatch.setattr(logging.root, "handlers", [])
    Enricher("reviews-fast", state=b"damaged")
    assert capsys.readouterr().err.startswith("library: The saved prior is set aside: ")


@pytest.mark.parametrize("text", ["朝食がおいしかった。", "朝食がおいしかった。" * 100])
def test_a_list_of_texts_is_explained_and_not_quoted(text):
    with pytest.raises(KakiteError, match=r"data:0: .* give each text in a dict") as refusal:
        kakite.voices([text])
    assert "朝食" not in str(refusal.value)
