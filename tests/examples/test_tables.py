import math
import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_predict

from demo.reviews import stream_of
from kakite import Enricher

TEXTS = [review["text"] for review in stream_of(60)]


@pytest.fixture
def run(pytestconfig, monkeypatch):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        return runpy.run_path(pytestconfig.rootpath / "examples" / name)

    return run


def test_a_frame_gets_its_estimates_row_by_row_and_nothing_for_an_empty_cell(run, tmp_path):
    texts = [TEXTS[0], None, "Lovely hotel.", TEXTS[1]]
    pd.DataFrame({"rating": [5, 4, 3, 2], "text": texts}).to_csv(tmp_path / "a.csv", index=False)
    frame = run("pandas_frame.py", tmp_path / "a.csv")["frame"]
    expected = [each["kakite"]["gender"]["p"]["female"] for each in Enricher().enrich_many(TEXTS)]
    assert frame["rating"].tolist() == [5, 4, 3, 2]
    assert frame["gender.abstain_reason"][1:3].tolist() == ["no_text", "not_japanese"]
    np.testing.assert_equal(
        frame["gender.p.female"].tolist(), [expected[0], math.nan, math.nan, expected[1]]
    )


def test_a_frame_with_no_text_at_all_gets_the_same_columns(run, tmp_path):
    (tmp_path / "a.csv").write_text("rating,text\n5,\n4,\n")
    frame = run("pandas_frame.py", tmp_path / "a.csv")["frame"]
    assert frame["gender.abstain_reason"].tolist() == ["no_text"] * 2
    assert frame["gender.p.female"].isna().all()


def test_a_pipeline_is_cross_validated_with_missing_texts_and_ignores_their_order(run):
    example = run("sklearn_pipeline.py")
    features, model = example["gender_features"], example["model"]
    texts = pd.Series([*TEXTS, None, math.nan])
    women = [row["female"] for row in features(texts)]
    predicted = cross_val_predict(model, texts, women, cv=2)
    assert np.corrcoef(predicted, women)[0, 1] > 0.5

    many = [review["text"] for review in stream_of(3000)]
    assert features(many) == features(many[::-1])[::-1]
