"""What `kakite adapt` makes of a source that the model has not seen, and what `evaluate` says.

    python -m benchmarks.adaptation --corpora DIR [--only REPORT]

Each survey goes through a model trained on the other two. `adapt` is given texts by tuning writers,
and its bundle is run on reported writers with no labels. Cells are as in `benchmarks.unseen`.
"""

import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import orjson
from sklearn.metrics import roc_auc_score

from benchmarks import corpora
from benchmarks.replay import (
    AGE,
    GENDER,
    UNSEEN,
    Outcome,
    Source,
    accuracy,
    command,
    head,
    joined,
    model_for,
    records_of,
    replay,
    row,
    source,
)
from benchmarks.unseen import COLUMNS, cells
from kakite.adaptation.adapt import Adapted, adapt
from kakite.corpus.corpus import Corpus, Labels
from kakite.evaluation.job import evaluate_models
from kakite.evaluation.measures import log_losses
from kakite.evaluation.settings import EvaluateSettings
from kakite.mix.evidence import Facts, gather
from kakite.mix.followed import follow
from kakite.mix.tracker import Tracker
from kakite.model import bundle
from kakite.model.model import Model

TEXTS = 2000
TARGETS = (0.8, 0.5)
# A rise in log loss, summed over the attributes, that counts a draw as worse.
WORSE = 0.01
CONTEXT = ("companions", "area")
A_DAY, PARTITIONS, DECLARING = 300, 12, 0.05
DAYS = (2, 3, 5, 8, 14)


@dataclass(frozen=True)
class Draw:
    """`adapt` is given the first `rows` of `own`. `test` are rows of `other`, by other writers."""

    own: Source
    rows: np.ndarray
    other: Source
    test: np.ndarray

    def adapted(self, declares: np.ndarray, context: tuple[str, ...] = ()) -> Adapted:
        """From as many texts as `declares` has, if there are so many."""
        texts, rows, declares = self.own, self.rows[: len(declares)], declares[: len(self.rows)]
        labels = tuple(
            Labels(each.name, each.classes, np.where(declares, values, -1))
            for each, values in zip(texts.model.attributes, texts.labels[rows].T, strict=True)
        )
        corpus = Corpus(texts.column("text")[rows].tolist(), texts.writer[rows], labels)
        values = np.column_stack(hashes(texts, rows, context)) if context else None
        return adapt(texts.model, corpus, "adapted", context=values)

    def run(self, model: Model, context: tuple[str, ...] = (), **settings) -> Outcome:
        values = hashes(self.other, self.test, context)
        return replay(under(model, self.other), self.test, context=values, **settings)


def draws(folder: Path, name: str, tuning: bool, seeds: range) -> list[Draw]:
    """A tuning run splits the tuning writers in two."""
    own, other, made = tuning_texts(folder, name, tuning), source(folder, name, tuning), []
    for rng in map(np.random.default_rng, seeds):
        rows, test = rng.permutation(len(own)), rng.permutation(len(other))
        if tuning:
            tested = (rng.random(own.writer.max() + 1) < 0.3)[own.writer]
            rows, test = rows[~tested[rows]], test[tested[test]]
        made.append(Draw(own, rows, other, test[:TEXTS]))
    return made


@cache
def tuning_texts(folder: Path, name: str, tuning: bool) -> Source:
    """Under the model that the run tests."""
    return Source.of(source(folder, name, tuning).model, records_of(folder, name, True))


def under(model: Model, texts: Source) -> Source:
    p = model.predict(texts.scores.features, texts.scores.length)
    return replace(texts, model=model, scores=replace(texts.scores, p=p))


def hashes(texts: Source, rows: np.ndarray, fields: tuple[str, ...]) -> list[np.ndarray]:
    return [texts.context(field, texts.column(field)[rows]) for field in fields]


def first(labels: int, texts: int = TEXTS) -> np.ndarray:
    return np.arange(texts) < labels


def log_loss(p: np.ndarray, truth: np.ndarray) -> float:
    """Summed over gender and age."""
    parts = zip(np.split(p, [2], axis=1), truth.T, strict=True)
    return sum(log_losses(own, labels).mean() for own, labels in parts)


def served(folder, tuning, seeds, declares: np.ndarray) -> None:
    """The promises, and then each draw beside the model that `adapt` was given."""
    head("source", "prior", *COLUMNS)
    gains = []
    for name in UNSEEN:
        made = draws(folder, name, tuning, seeds)
        adapted = [each.adapted(declares) for each in made]
        pairs = [(each, new.model) for each, new in zip(made, adapted, strict=True)]
        old, new = [x.run(x.own.model) for x in made], [x.run(model) for x, model in pairs]
        fixed = joined(each.run(model, fixed=True) for each, model in pairs)
        for prior, outcome in (
            ("given model", joined(old)),
            ("auto", joined(new)),
            ("fixed", fixed),
        ):
            row(name, prior, *cells(made[0].other, outcome, TARGETS))

        before, after = (np.array([log_loss(x.p, x.truth) for x in each]) for each in (old, new))
        own = [replay(under(model, x.own), x.rows[: len(declares)]) for x, model in pairs]
        methods = Counter(change.method for each in adapted for change in each.changes)
        right = (
            " → ".join(
                f"{accuracy(x.p[:, part], x.truth[:, at]):.1f}" for x in map(joined, (old, new))
            )
            for at, part in ((GENDER, slice(2)), (AGE, slice(2, None)))
        )
        gains.append(
            [
                name,
                f"{before.mean():.3f} → {after.mean():.3f}",
                f"{np.sum(after > before + WORSE)} (at most {np.max(after - before):+.3f})",
                *right,
                *(sum(each.shifted.any() for each in runs) for runs in (own, new)),
                ", ".join(f"{method} {count}" for method, count in methods.most_common()),
            ]
        )
    shifted = "own texts ever shifted", "further texts ever shifted"
    head("source", "log loss", "draws worse", "gender right", "age right", *shifted, "chosen")
    for each in gains:
        row(*each)


def hundred(folder, tuning, seeds) -> None:
    """100 labels in 2,000 texts. Targets: 80% and 50% right, 20% labelled, 78% held at 3.4."""
    served(folder, tuning, seeds, first(100))


def alone(folder, tuning, seeds) -> None:
    """100 labelled texts and no others. The same targets."""
    served(folder, tuning, seeds, first(100, 100))


def unlabelled(folder, tuning, seeds) -> None:
    """2,000 texts and no labels. Target: no worse than the given model."""
    served(folder, tuning, seeds, first(0))


def thousand(folder, tuning, seeds) -> None:
    """1,000 labels in 2,000 texts."""
    served(folder, tuning, seeds, first(1000))


def context(folder, tuning, seeds) -> None:
    """What `companions` and `area` gain, baked in from 300 labels."""
    head("source", "gender AUC", "age accuracy")
    for name in ("ishikawa", "fukui"):
        gains = []
        for each in draws(folder, name, tuning, seeds):
            model = each.adapted(first(300), CONTEXT).model
            without, within = (
                (
                    roc_auc_score(x.truth[:, GENDER], x.p[:, 1]),
                    accuracy(x.p[:, 2:], x.truth[:, AGE]),
                )
                for x in (each.run(model), each.run(model, CONTEXT))
            )
            gains.append(np.subtract(within, without))
        auc, age = np.mean(gains, axis=0)
        row(name, f"{auc:+.3f}", f"{age:+.1f}")


def probe(tracker: Tracker, draw: Draw) -> tuple[float, float, float]:
    """The log loss, share labelled and range width of the test texts, were each to come next."""
    model = tracker.model
    scores = under(model, draw.other).take(draw.test)
    evidence = gather(model, scores)
    made = follow(
        model, evidence, tracker.in_force(evidence.facts), model.may_label(scores.features)
    )
    gender, age = made.decisions
    loss = log_loss(made.p, draw.other.labels[draw.test])
    return loss, np.mean(gender.verdict >= 0), np.mean(age.last - age.first + 1)


def having_seen(model: Model, draw: Draw, declares: np.ndarray, records: slice) -> Tracker:
    rows, tracker = draw.rows[records], Tracker(model, "benchmark")
    declared = np.where(declares[records, None], draw.own.labels[rows], -1)
    facts = replace(Facts.none(len(rows), len(model.attributes)), declared=declared)
    tracker.observe(gather(model, under(model, draw.own).take(rows), facts))
    return tracker


def partitions(folder, tuning, seeds) -> None:
    """300 reviews a day, 5% declaring, at noon: log loss, gender labelled, decades in a range.

    Target: twelve partitions with a daily `adapt` do as well as one partition did two days before.
    """
    head("source", "day", "12 partitions", "12, adapted daily", "one", "one, two days before")
    for name in ("ishikawa", "fukui"):
        made = draws(folder, name, tuning, seeds)
        for day in DAYS:
            night, figures = (day - 1) * A_DAY, []
            noon = night + A_DAY // 2
            for draw, seed in zip(made, seeds, strict=True):
                declares = np.random.default_rng([seed, 1]).random(len(draw.rows)) < DECLARING
                given, daily = draw.own.model, draw.adapted(declares[:night]).model
                streams = (
                    (given, slice(0, noon, PARTITIONS)),
                    (daily, slice(night, noon, PARTITIONS)),
                    (given, slice(noon)),
                    (given, slice(max(noon - 2 * A_DAY, 0))),
                )
                figures.append([probe(having_seen(m, draw, declares, x), draw) for m, x in streams])
            row(name, day, *("{:.3f}, {:.0%}, {:.1f}".format(*x) for x in np.mean(figures, axis=0)))


def verdict(records: list[dict], *models: Path):
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch, "texts.jsonl")).write_bytes(b"\n".join(map(orjson.dumps, records)))
        writer = "writer" if "writer" in records[0] else None
        settings = EvaluateSettings(files=str(path), model=map(str, models), writer_field=writer)
        return evaluate_models(settings, None, lambda note: None).verdict


def verdicts(folder, tuning, seeds) -> None:
    """What `evaluate` says of 2,000 texts. Only a model's training data should be called that."""
    head("source", "the model", "outcome", "findings")
    for name in UNSEEN:
        draw = draws(folder, name, tuning, seeds[:1])[0]
        records = [draw.other.records[each] for each in draw.test]
        given = model_for(folder, name, tuning)
        with tempfile.NamedTemporaryFile() as adapted:
            Path(adapted.name).write_bytes(bundle.dump(draw.adapted(first(100)).model))
            cases = {
                "has not seen it": [given],
                "is compared with its adaptation": [given, adapted.name],
                "is compared in reverse": [adapted.name, given],
            }
            if name in corpora.SURVEYS:
                other = next(each for each in corpora.SURVEYS[::-1] if each != name)
                cases["was trained on it"] = [model_for(folder, other, tuning)]
            for case, models in cases.items():
                found = verdict(records, *models)
                kinds = dict.fromkeys(finding.kind for finding in found.findings)
                row(name, case, found.outcome, ", ".join(kinds))


if __name__ == "__main__":
    reports = [hundred, alone, unlabelled, thousand, context, partitions, verdicts]
    command(__doc__, reports, seeds=10)()
