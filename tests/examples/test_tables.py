import math
import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_predict

from demo.reviews import stream_of

TEXTS = [review["text"] for review in stream_of(60)]


@pytest.fixture
def run(pytestconfig, monkeypatch):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        return runpy.run_path(pytestconfig.rootpath / "examples" / name)

    return run


def test_a_pipeline_is_cross_validated_with_missing_texts_and_ignores_their_order(run):
    example = run("sklearn_pipeline.py")
    features, model = example["gender_features"], example["model"]
    texts = pd.Series([*TEXTS, None, math.nan])
    women = [row["female"] for row in features(texts)]
    predicted = cross_val_predict(model, texts, women, cv=2)
    assert np.corrcoef(predicted, women)[0, 1] > 0.5

    many = [review["text"] for review in stream_of(3000)]
    assert features(many) == features(many[::-1])[::-1]
