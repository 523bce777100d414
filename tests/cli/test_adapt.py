import csv

import pytest
from click.testing import CliRunner

from kakite.cli.main import main
from kakite.model import bundle
from tests.training.planted import partly_labelled, planted, trained


def as_csv(corpus, path):
    gender, age = (each.values for each in corpus.labels)
    rows = zip(corpus.texts, corpus.writers, gender, age, strict=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["text", "会員", "性別", "age"])
        table.writerows([t, w, ["女", "男", ""][g], [25, "30代", 71, ""][a]] for t, w, g, a in rows)
    return path


@pytest.fixture
def adapt(tmp_path):
    (tmp_path / "old.kakite").write_bytes(bundle.dump(trained().model))

    def run(*arguments, labels=(100, 0)):
        corpus = partly_labelled(planted(300, seed=1, women=0.15), *labels)
        settings = {
            "--model": tmp_path / "old.kakite",
            "--output": tmp_path / "new.kakite",
            "--writer-field": "会員",
        }
        flags = [f"{name}={value}" for name, value in settings.items()]
        flags += ["--label-field=gender=性別", "--label-field=age=age", *arguments]
        return CliRunner().invoke(
            main, ["adapt", str(as_csv(corpus, tmp_path / "new.csv")), *flags]
        )

    return run


def test_it_writes_a_bundle_and_says_what_it_chose(adapt, tmp_path):
    result = adapt("--method=keep", "--method=prior")
    assert "gender: chose prior, by cross-validation on 100 labels" in result.stdout
    assert "refit" not in result.stdout
    assert "age: kept as it was, with only 0 labels" in result.stdout
    assert "Add more; they need no labels" in result.stdout
    model = bundle.load(tmp_path / "new.kakite")
    assert model.name == "new"
    assert model.attributes[0].prior[0] < 0.3


def test_the_source_corpus_adds_kamatas_methods(adapt, tmp_path):
    assert "match-classes" not in adapt().stdout
    printed = adapt(f"--source={as_csv(planted(300, seed=0), tmp_path / 'old.csv')}").stdout
    assert "match-classes" in printed
    assert "drop-features" in printed


@pytest.mark.parametrize(
    ("arguments", "labels", "cause"),
    [
        (["--method=match-classes"], (100, 0), "--method match-classes needs --source"),
        (["--method=magic"], (100, 0), "--method"),
        (["--label-field=region=県"], (100, 0), "the model has no region"),
        ([], (20, 0), "too few rows"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_the_output_alone(
    adapt, tmp_path, arguments, labels, cause
):
    (tmp_path / "new.kakite").write_text("earlier")
    result = adapt(*arguments, labels=labels)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert (tmp_path / "new.kakite").read_text() == "earlier"
