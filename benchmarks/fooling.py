"""Streams that could fool the prior or `shares`, through the whole pipeline.

    python -m benchmarks.fooling --corpora DIR

Unless another source is named, the texts are Fukui's, by writers that the model has not seen.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from benchmarks.replay import (
    AGE,
    GENDER,
    HOME,
    accuracy,
    command,
    head,
    model_for,
    records_of,
    replay,
    row,
    source,
)
from benchmarks.shares import compare
from kakite import Enricher
from kakite.records.record import KEY

CLASSES = ("female", "male")
DECLARED = {"label_field": "gender=said"}


@cache
def _by_gender(folder, tuning) -> list[list[dict]]:
    records = records_of(folder, HOME, tuning)
    return [[each for each in records if each["gender"] == name] for name in CLASSES]


def _writers(folder, tuning, rng, women: float, size: int, **fields) -> list[dict]:
    counts = round(women * size), size - round(women * size)
    groups = zip(_by_gender(folder, tuning), counts, strict=True)
    drawn = [each for group, count in groups for each in np.resize(rng.permutation(group), count)]
    return [each | fields for each in rng.permutation(drawn)]


def _enrich(folder, tuning, records: list[dict], **settings) -> list[dict]:
    enriched = Enricher(model_for(folder, HOME, tuning), **settings).enrich_many(records)
    return [each for each in enriched if each[KEY]["gender"]["p"]]


def _figures(records: list[dict]) -> list[float]:
    """Accuracy, the mean prior for women, and how many labels of each class are given and right."""
    notes = [each[KEY]["gender"] for each in records]
    truth = np.array([CLASSES.index(each["gender"]) for each in records])
    labels = np.array([note["label"] or "" for note in notes])
    given = [labels == name for name in CLASSES]
    return [
        accuracy(np.array([list(note["p"].values()) for note in notes]), truth),
        100 * np.mean([note["prior"]["female"] for note in notes]),
        *(x for at, rows in enumerate(given) for x in (rows.sum(), (truth[rows] == at).sum())),
    ]


def _cells(figures: list[list[float]]) -> Iterator[str]:
    right, prior, *counts = np.mean(figures, axis=0)
    yield from (f"{right:.1f}", f"{prior:.0f}%")
    for given, hit in (counts[:2], counts[2:]):
        yield f"{given:.0f}, {hit / given:.0%}" if given else "none"


_COLUMNS = ("accuracy", "prior for women", "`female`: labels, right", "`male`: labels, right")


def keys(folder, tuning, seeds) -> None:
    """An inn of 85% women, 800 texts, beside a hotel of 80% men, 4,000 texts. The inn's figures."""
    ways = {"no key": {}, "`--prior fixed`": {"prior": "fixed"}, "keyed": {"key_field": "hotel"}}
    found: dict[str, list] = {name: [] for name in ways}
    shares: dict[str, list] = {name: [] for name in ways}
    for rng in map(np.random.default_rng, seeds):
        inn = _writers(folder, tuning, rng, 0.85, 800, hotel="inn")
        both = list(rng.permutation(inn + _writers(folder, tuning, rng, 0.2, 4000, hotel="large")))
        twin = [each | {"hotel": "twin"} for each in inn]
        for name, settings in ways.items():
            shared, alone = (_enrich(folder, tuning, each, **settings) for each in (both, twin))
            found[name].append(_figures([each for each in shared if each["hotel"] == "inn"]))
            estimated = compare(shared + alone, "hotel", "gender")
            small = estimated["truth"][:, 0] > 0.5
            by_name = dict(zip(estimated["name"][small], estimated["share"][small], strict=True))
            shares[name].append([by_name[hotel][0, 0] for hotel in ("inn", "twin")])
    head("settings", *_COLUMNS, "`shares`: the inn, its twin in another partition")
    for name in ways:
        row(name, *_cells(found[name]), "{:.0%}, {:.0%}".format(*np.mean(shares[name], axis=0)))

    head("80% men, from record 1,001", *_COLUMNS)
    for name, settings in (("no key", {}), ("keyed by writer", {"key_field": "writer"})):
        streams = (_writers(folder, tuning, np.random.default_rng(s), 0.2, 2500) for s in seeds)
        runs = (_enrich(folder, tuning, each, **settings)[1000:] for each in streams)
        row(name, *_cells(list(map(_figures, runs))))


def _near_copy(text: str, others: list[dict], rng) -> str:
    """One character is changed, and a number is added."""
    at, other = rng.integers(len(text)), rng.choice(others)["text"]
    return f"{text[:at]}{other[rng.integers(len(other))]}{text[at + 1 :]} {rng.integers(10**4)}"


def bots(folder, tuning, seeds) -> None:
    """5% of 5,000 writers declare. A bot adds 2% and declares male. The writers' figures."""
    found: dict[str, list] = {}
    for rng in map(np.random.default_rng, seeds):
        people = [
            each | {"said": each["gender"] if rng.random() < 0.05 else None}
            for each in _writers(folder, tuning, rng, 0.64, 5000)
        ]
        men = [each for each in _by_gender(folder, tuning)[1] if len(each["text"]) >= 30]
        text = rng.choice(men)["text"]
        copies = [_near_copy(text, people, rng) for _ in range(100)]
        varied = [each["text"] for each in rng.choice(men, 100)]
        cases = {
            "no bot": ([], {}),
            "near-copies": (copies, {}),
            "different texts": (varied, {}),
            "different texts, with `--writer-field`": (varied, {"writer_field": "writer"}),
        }
        for name, (texts, settings) in cases.items():
            stream = list(people)
            for place, each in zip(rng.integers(5000, size=len(texts)), texts, strict=True):
                stream.insert(place, {"text": each, "said": "male", "writer": "bot"})
            enriched = _enrich(folder, tuning, stream, **DECLARED, **settings)
            found.setdefault(name, []).append(_figures([x for x in enriched if "gender" in x]))
    head("bot", *_COLUMNS)
    for name, figures in found.items():
        row(name, *_cells(figures))


def seasons(folder, tuning, seeds) -> None:
    """In time order, the worst and the mean distance of the prior from the 1,000 records around."""
    head("source", "settings", "gender: worst, mean", "age: worst, mean")
    for name in (HOME, "ishikawa", "residents", "fukui"):
        texts = source(folder, name, tuning)
        rows = texts.in_time_order()
        ways = {
            "`--prior fixed`": (0, True),
            "the defaults": (0, False),
            "5% declare": (0.05, False),
        }
        for way, (declaring, fixed) in ways.items():
            distances = []
            # Each seed drops other records, so that blocks do not always fall in the same places.
            for rng in map(np.random.default_rng, seeds):
                kept = rows[rng.random(len(rows)) < 0.95]
                outcome = replay(texts, kept, rng.random(len(kept)) < declaring, fixed=fixed)
                distances.append([_distances(texts, outcome, each) for each in (GENDER, AGE)])
            by_attribute = map(np.concatenate, zip(*distances, strict=True))
            row(name, way, *(f"{each.max():.0f}, {each.mean():.0f}" for each in by_attribute))


def _distances(texts, outcome, attribute: int) -> np.ndarray:
    """Half the summed error, in points, for each record that has 500 on either side."""
    prior = outcome.prior[500:-500, texts.model.columns[attribute]]
    through = np.eye(prior.shape[1])[outcome.truth[:, attribute]].cumsum(axis=0)
    return 50 * np.abs(prior - (through[1000:] - through[:-1000]) / 1000).sum(axis=1)


def declarers(folder, tuning, seeds) -> None:
    """`shares` of the whole stream, when women and men declare at different rates."""
    records = [each | {"all": "all"} for each in records_of(folder, HOME, tuning)]
    head("women, men declare", "`enrich` sees labels", "true", "`shares`", "interval", "holds")
    unaware = _enrich(folder, tuning, records)
    for rates, aware in (((0.065, 0.025), False), ((0.065, 0.025), True), ((0.05, 0.05), False)):
        rate, found = dict(zip(CLASSES, rates, strict=True)), []
        for rng in map(np.random.default_rng, range(seeds.start, seeds.start + 4 * len(seeds))):
            stream = [
                each | {"said": each["gender"] if rng.random() < rate[each["gender"]] else None}
                for each in unaware
            ]
            stream = _enrich(folder, tuning, stream, **DECLARED) if aware else stream
            estimated = compare(stream, "all", "gender", **DECLARED)
            found.append([estimated["truth"][0, 0], *estimated["share"][0, 0]])
        truth, value, low, high = np.array(found).T
        row(
            "{:.1%}, {:.1%}".format(*rates),
            "yes" if aware else "no",
            *(f"{each.mean():.0%}" for each in (truth, value)),
            f"{low.mean():.0%} to {high.mean():.0%}",
            f"{np.mean((low <= truth) & (truth <= high)):.0%}",
        )


if __name__ == "__main__":
    command(__doc__, [keys, bots, seasons, declarers], seeds=5)()
