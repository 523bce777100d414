"""What a competent engineer would train instead of kakite.

Each is fitted to labelled records and saved in one file. Loaded, it gives the probabilities of
`CLASSES` for a batch of texts. Their constants were chosen on Fukui's tuning writers.
"""

import pickle
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain, product
from operator import add
from pathlib import Path
from typing import Any

import numpy as np

CLASSES = {"gender": ("female", "male"), "age": ("10s", "20s", "30s", "40s", "50s", "60s")}

Record = dict[str, Any]
# For each attribute, an array of shape (texts, classes).
Classifier = Callable[[Sequence[str]], list[np.ndarray]]

# A smaller vocabulary stays in the processor's cache.
_VOCABULARY_TEXTS = 5000
_PAIRS = [f"__label__{gender}_{age}" for gender, age in product(*CLASSES.values())]


def train(records: Sequence[Record], folder: Path) -> dict[str, Path]:
    """The file of each classifier."""
    texts = _normalised(record["text"] for record in records)
    labels = [record["gender"] for record in records], [min(x["age"], "60s") for x in records]
    files = {
        "tokenizing": folder / "tokenizing.pickle",
        "characters": folder / "characters.pickle",
        "fastText": folder / "fasttext.bin",
    }
    _train_linear(_words_and_characters(texts), texts, labels, files["tokenizing"])
    _train_linear(_hashed_characters(texts), texts, labels, files["characters"])
    _train_fasttext(texts, labels, files["fastText"])
    return files


def load(path: Path) -> Classifier:
    return _load_linear(path) if path.suffix == ".pickle" else _load_fasttext(path)


def _normalised(texts: Iterable[str]) -> list[str]:
    return [unicodedata.normalize("NFKC", text).replace("\n", " ") for text in texts]


@cache
def _parser() -> Callable[[str], str]:
    import fugashi

    return fugashi.Tagger("-Owakati").parse


def _words(text: str) -> list[str]:
    return _parser()(text).split()


def _ngrams(text: str) -> Iterable[str]:
    """The same 1–3-grams as scikit-learn's own analyzer gives, in far less time."""
    pairs = list(map(add, text, text[1:]))
    return chain(text, pairs, map(add, pairs, text[2:]))


def _words_and_characters(texts: Sequence[str]) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_union

    return make_union(
        TfidfVectorizer(analyzer="char", ngram_range=(1, 3), min_df=3),
        TfidfVectorizer(tokenizer=_words, token_pattern=None, ngram_range=(1, 2), min_df=3),
    ).fit(texts[:: max(len(texts) // _VOCABULARY_TEXTS, 1)][:_VOCABULARY_TEXTS])


def _hashed_characters(texts: Sequence[str]) -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
    from sklearn.pipeline import make_pipeline

    counts = HashingVectorizer(
        analyzer=_ngrams, n_features=2**18, norm=None, alternate_sign=False, dtype=np.float32
    )
    return make_pipeline(counts, TfidfTransformer()).fit(texts)


def _train_linear(features: Any, texts: Sequence[str], labels: Sequence[list], path: Path) -> None:
    from sklearn.linear_model import SGDClassifier

    matrix = features.transform(texts)
    heads = [SGDClassifier("log_loss", random_state=0).fit(matrix, each) for each in labels]
    for head in heads:
        # In this order the product does not copy the weights on every call.
        head.coef_ = head.coef_.copy("F")
    path.write_bytes(pickle.dumps((features, heads)))


def _load_linear(path: Path) -> Classifier:
    features, heads = pickle.loads(path.read_bytes())

    def classify(texts: Sequence[str]) -> list[np.ndarray]:
        matrix = features.transform(_normalised(texts))
        return [head.predict_proba(matrix) for head in heads]

    return classify


def _train_fasttext(texts: Sequence[str], labels: Sequence[list], path: Path) -> None:
    """One label for gender and age. Subwords give n-grams faster than spaced-out characters do."""
    import fasttext

    lines = (
        f"__label__{gender}_{age} {text}\n"
        for text, gender, age in zip(texts, *labels, strict=True)
    )
    path.with_suffix(".txt").write_text("".join(lines), encoding="utf-8")
    features = {"minn": 1, "maxn": 3, "minCount": 1000, "bucket": 2**20, "dim": 16}
    # With fewer than ten threads, fastText leaves part of its weights uninitialised.
    learning = {"epoch": 10, "lr": 0.2, "thread": 10, "verbose": 0}
    model = fasttext.train_supervised(str(path.with_suffix(".txt")), **features, **learning)
    model.save_model(str(path))


def _load_fasttext(path: Path) -> Classifier:
    import fasttext

    model = fasttext.load_model(str(path))
    place = {label: at for at, label in enumerate(_PAIRS)}.__getitem__

    def classify(texts: Sequence[str]) -> list[np.ndarray]:
        labels, ranked = model.predict(_normalised(texts), k=-1)
        columns = np.fromiter(map(place, chain.from_iterable(labels)), int).reshape(len(texts), -1)
        joint = np.zeros((len(texts), len(_PAIRS)))
        np.put_along_axis(joint, columns, np.array(ranked), axis=1)
        joint = joint.reshape(len(texts), *map(len, CLASSES.values()))
        return [joint.sum(axis=2), joint.sum(axis=1)]

    return classify
