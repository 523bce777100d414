"""How accurate each contestant is, after learning from the same texts."""

from collections.abc import Mapping
from itertools import compress
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks import corpora
from benchmarks.speed import classifiers
from kakite.model import bundle


def training_records(folder: Path) -> list[classifiers.Record]:
    """Those of Fukui's tuning writers."""
    return list(compress(corpora.records(folder, "fukui"), ~corpora.reported(folder, "fukui")))


def compare(folder: Path, models: Mapping[str, Path]) -> None:
    """On the reported writers of Fukui, and of a survey that none of them has seen."""
    tuning = ~corpora.reported(folder, "fukui")
    contestants = {
        f"`{recipe}`": _classifier(corpora.bundle_for(folder, tuning, recipe))
        for recipe in ("reviews", "reviews-fast")
    } | {name: classifiers.load(path) for name, path in models.items()}
    tests = [
        corpora.load(folder, name).take(corpora.reported(folder, name))
        for name in ("fukui", "ishikawa")
    ]
    print(
        f"Trained on {tuning.sum():,} texts; judged on {len(tests[0]):,} and {len(tests[1]):,}.\n"
    )
    print("| | Fukui: gender AUC | age accuracy | Ishikawa: gender AUC | age accuracy |")
    print("| --- " * 5 + "|")
    for name, classify in contestants.items():
        cells = []
        for test in tests:
            (gender, age), (genders, ages) = classify(test.texts), test.labels
            cells.append(f"{roc_auc_score(genders.values, gender[:, 1]):.3f}")
            cells.append(f"{np.mean(age.argmax(axis=1) == ages.values):.1%}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def _classifier(path: Path) -> classifiers.Classifier:
    model = bundle.load(path)
    return lambda texts: list(model.score(texts).p)
