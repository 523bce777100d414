"""The public corpora, Fukui's fixed folds, and models that have not seen a fold's writers."""

import fcntl
import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from kakite.arrays import Ints, Mask
from kakite.files.write import whole_file
from kakite.model import bundle
from kakite.model.labels import AGE_CLASSES, GENDER_CLASSES, read_label
from kakite.model.model import Model
from kakite.training import methods
from kakite.training.corpus import Corpus, Labels, number
from kakite.training.fit import fit

FOLDS = 5
CACHE = Path.home() / ".cache" / "kakite" / "benchmarks"

_THIRDS = 3
# A change to one of these modules of `kakite.training` makes the cached models stale.
_TRAINING = ("calibrate", "fit", "linear", "methods", "reference", "ridge")


@cache
def records(folder: Path, name: str) -> list[dict[str, Any]]:
    return [orjson.loads(line) for line in Path(folder, f"{name}.jsonl").read_bytes().splitlines()]


@cache
def load(folder: Path, name: str) -> Corpus:
    """`fukui`, `ishikawa` or `chat`, row for row with `records`. Ishikawa names no writers."""
    rows = records(folder, name)
    labels = tuple(
        Labels(field, classes, np.array([read_label(row[field], classes) for row in rows], int))
        for field, classes in (("gender", GENDER_CLASSES), ("age", AGE_CLASSES))
    )
    writers = number(row.get("writer", row["id"]) for row in rows)
    return Corpus([row["text"] for row in rows], writers, labels)


def fukui_folds(folder: Path) -> Ints:
    """The fold of each of Fukui's texts, by a hash of its writer."""
    return _buckets(folder) // _THIRDS


def fukui_tuning(folder: Path) -> Mask:
    """The third of each fold's writers on which the models' features and constants were chosen."""
    tuning: Mask = _buckets(folder) % _THIRDS == 0
    return tuning


def held_out_model(folder: Path, fold: int, recipe: str = "reviews") -> Model:
    """A model trained on Fukui without one fold."""
    return bundle.load(bundle_for(folder, fukui_folds(folder) != fold, recipe))


def bundle_for(folder: Path, rows: Mask, recipe: str = "reviews") -> Path:
    """The path of a model trained on some of Fukui's texts."""
    corpus = load(folder, "fukui").take(rows)
    code = [Path(methods.__file__).with_stem(name).read_bytes() for name in _TRAINING]
    return cached(
        f"{recipe}{bundle.SUFFIX}",
        b"".join([*code, orjson.dumps(corpus.texts)]),
        lambda: bundle.dump(fit(corpus, methods.METHODS[recipe], recipe).model),
    )


def cached(name: str, inputs: bytes, make: Callable[[], bytes]) -> Path:
    """A file that is made once for the same `inputs`, even when several benchmarks ask at once."""
    CACHE.mkdir(parents=True, exist_ok=True)
    path = CACHE / f"{hashlib.sha256(inputs).hexdigest()[:16]}-{name}"
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            with whole_file(path) as file:
                file.write(make())
    return path


@cache
def _buckets(folder: Path) -> Ints:
    digests = (hashlib.sha256(row["writer"].encode()).digest() for row in records(folder, "fukui"))
    return np.array([int.from_bytes(digest[:8]) % (FOLDS * _THIRDS) for digest in digests])
