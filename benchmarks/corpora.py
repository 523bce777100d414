"""The public corpora, the one split of their writers, and models that have not seen some of them.

Every writer is either a tuning writer or a reported one. Constants are chosen on tuning writers
only, and published figures count reported writers only.
"""

import fcntl
import hashlib
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from kakite.arrays import Ints, Mask
from kakite.corpus.corpus import Corpus, Labels, number
from kakite.files.write import whole_file
from kakite.model import bundle
from kakite.records.labels import AGE_CLASSES, GENDER_CLASSES, read_label
from kakite.training import methods
from kakite.training.fit import fit

SURVEYS = ("fukui", "ishikawa", "residents")
FOLDS = 5
CACHE = Path.home() / ".cache" / "kakite" / "benchmarks"

_THIRDS = 3
# A change to one of these modules of `kakite.training` makes the cached models stale.
_TRAINING = ("bands", "calibrate", "fit", "linear", "methods", "reference", "ridge", "writers")


@cache
def records(folder: Path, name: str) -> list[dict[str, Any]]:
    return [orjson.loads(line) for line in Path(folder, f"{name}.jsonl").read_bytes().splitlines()]


@cache
def load(folder: Path, name: str) -> Corpus:
    """One of `SURVEYS`, or `chat`, row for row with `records`."""
    rows = records(folder, name)
    labels = tuple(
        Labels(field, classes, np.array([read_label(row[field], classes) for row in rows], int))
        for field, classes in (("gender", GENDER_CLASSES), ("age", AGE_CLASSES))
    )
    writers = number(map(writer, rows))
    return Corpus([row["text"] for row in rows], writers, labels)


def writer(record: dict[str, Any]) -> str:
    """Where a corpus names no writers, each text has its own."""
    return record.get("writer", record["id"])


def writer_hash(record: dict[str, Any]) -> int:
    return zlib.crc32(writer(record).encode())


@cache
def reported(folder: Path, name: str) -> Mask:
    """Which of a corpus's texts are by writers on whom no set of constants was chosen."""
    rows = records(folder, name)
    sixth = np.array([writer_hash(row) % 6 for row in rows])
    tuning = np.isin(sixth, (0, 3, 5) if name == "fukui" else (0, 3))  # the tracker's
    if name in ("fukui", "ishikawa"):
        tuning |= sixth % 2 == 1  # those of `shares`
    if name in ("ishikawa", "chat"):
        rank = np.unique([writer(row) for row in rows], return_inverse=True)[1]
        tuning |= rank % 2 == 0  # those of `adapt`
    if name == "fukui":
        tuning |= _buckets(folder) % _THIRDS == 0  # the models' and the baseline's
    return ~tuning


def stream(folder: Path, name: str, tuning: bool) -> list[dict[str, Any]]:
    """A corpus's reported or tuning records, by writers that `stream_model` has not seen."""
    rows = reported(folder, name) != tuning
    if name == "fukui":
        rows &= ~_training(folder, tuning)
    return list(compress(records(folder, name), rows))


def stream_model(folder: Path, tuning: bool) -> Path:
    """The bundle that scores a `stream`. It is trained on Fukui's tuning writers alone."""
    return bundle_for(folder, _training(folder, tuning))


def _training(folder: Path, tuning: bool) -> Mask:
    """A tuning run leaves two folds out, to stream them."""
    rows = ~reported(folder, "fukui")
    return rows & (fukui_folds(folder) >= 2) if tuning else rows


def fukui_folds(folder: Path) -> Ints:
    """The fold of each of Fukui's texts, by a hash of its writer."""
    return _buckets(folder) // _THIRDS


def bundle_without(
    folder: Path, survey: str | None = None, fukui: Mask | None = None, recipe: str = "reviews"
) -> Path:
    """The path of a model trained as the shipped ones are, but without some of their data.

    It has not seen `survey`, nor the texts of Fukui where `fukui` is true. Its home is the first
    of `SURVEYS` that is left.
    """
    parts = {name: load(folder, name) for name in SURVEYS}
    if fukui is not None:
        parts["fukui"] = parts["fukui"].take(~fukui)
    if survey:
        del parts[survey]
    return _trained(pooled(list(parts.values())), recipe)


def bundle_for(folder: Path, rows: Mask, recipe: str = "reviews") -> Path:
    """The path of a model trained on some of Fukui's texts, and on no other survey."""
    return _trained(load(folder, "fukui").take(rows), recipe)


def pooled(parts: list[Corpus]) -> Corpus:
    """One corpus in which each part is a source, and the first is home."""
    texts = [text for part in parts for text in part.texts]
    sources = np.arange(len(parts)).repeat([len(part) for part in parts])
    writers = number(zip(sources, np.concatenate([part.writers for part in parts]), strict=True))
    labels = tuple(
        replace(own[0], values=np.concatenate([each.values for each in own]))
        for own in zip(*(part.labels for part in parts), strict=True)
    )
    return Corpus(texts, writers, labels, sources=sources)


def _trained(corpus: Corpus, recipe: str) -> Path:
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
