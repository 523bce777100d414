"""What remembering writers gains, on texts in time order and with no labels.

python -m benchmarks.writers --corpora DIR
"""

from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np

import kakite
from benchmarks import corpora, replay
from benchmarks.replay import AGE, GENDER, HOME, head, row
from kakite.arrays import Ints, Mask
from kakite.corpus.corpus import Corpus, Labels, number
from kakite.evaluation.evaluation import DEPTHS, gains
from kakite.evaluation.measures import Estimate, calibration_error, reliability
from kakite.evaluation.outcomes import Outcomes
from kakite.evaluation.rehearsal import depths, rehearse
from kakite.pipeline.pipeline import Pipeline
from kakite.pipeline.settings import PipelineSettings
from kakite.records.labels import AGE_CLASSES, GENDER_CLASSES, read_labels

DAYS = 1825
"""Longer than Fukui's survey has run."""
FEMALE, MALE = map(GENDER_CLASSES.index, ("female", "male"))


def corpus_of(records: list[dict]) -> Corpus:
    labels = tuple(
        Labels(field, classes, read_labels([each[field] for each in records], classes))
        for field, classes in (("gender", GENDER_CLASSES), ("age", AGE_CLASSES))
    )
    writers = number(map(corpora.writer, records))
    return Corpus([each["text"] for each in records], writers, labels, records=records)


@cache
def streams(folder: Path, name: str, tuning: bool) -> tuple[Corpus, Ints, list[Path], Mask]:
    """The texts in time order, the fold of each, each fold's model, and the texts that count.

    At home, each fold of Fukui is a stream of its own, for a model trained like the shipped one.
    """
    if name == HOME:
        records, folds = corpora.records(folder, "fukui"), corpora.fukui_folds(folder)
        models = [corpora.bundle_without(folder, fukui=folds == x) for x in range(corpora.FOLDS)]
        counted = corpora.reported(folder, "fukui") != tuning
    else:
        records = replay.records_of(folder, name, tuning)
        folds, counted = np.zeros(len(records), int), np.ones(len(records), bool)
        models = [replay.model_for(folder, name, tuning)]
    order = np.argsort([each.get("time", "") for each in records], kind="stable")
    return corpus_of([records[at] for at in order]), folds[order], models, counted[order]


@cache
def paired(
    folder: Path,
    name: str,
    tuning: bool,
    days: int = DAYS,
    partitions: int = 1,
    prior: str = "auto",
) -> list[tuple[Outcomes, Outcomes, Ints]]:
    """For each attribute: its outcomes without and with the memory, and each text's depth.

    Each record goes to one of the `partitions` at random. Its depth is that in the whole stream.
    """
    corpus, folds, models, counted = streams(folder, name, tuning)
    place = folds * partitions + np.random.default_rng(0).integers(partitions, size=len(corpus))
    settings = {"writer_field": "writer", "remember_writers": days, "prior": prior}
    settings["time_field"] = None if name == "chat" else "time"
    pipelines = [Pipeline(PipelineSettings(model=str(each), **settings)) for each in models]
    parts = [
        rehearse(pipelines[each // partitions], corpus.take(place == each), 0)
        for each in np.unique(place)
    ]
    found = []
    for labels in corpus.labels:
        own = [part.attributes[labels.name] for part in parts]
        rows = place[labels.known].argsort(kind="stable").argsort()[counted[labels.known]]
        off = Outcomes.join([each.without for each in own]).take(rows)
        on = Outcomes.join([each.outcomes for each in own]).take(rows)
        found.append((off, on, depths(corpus)[labels.known & counted]))
    return found


def by_chance(seen: Outcomes, seeds: range) -> float:
    """The calibration error that exact probabilities would show on so few writers.

    Each writer draws one number, and is of the class in whose part of `p` it falls.
    """
    errors = []
    for seed in seeds:
        luck = np.random.default_rng(seed).random(seen.writers.max() + 1)[seen.writers, None]
        drawn = (luck > seen.p.cumsum(axis=1)[:, :-1]).sum(axis=1)
        errors.append(calibration_error(reliability(seen.p, drawn)))
    return float(np.mean(errors))


def _both(pair, measure, form: str = ".1%") -> str:
    found = (measure(each) for each in pair)
    return " → ".join("–" if x is None else format(getattr(x, "value", x), form) for x in found)


def _change(change: Estimate, scale: int = 1, digits: int = 3) -> str:
    reach = scale * (change.high - change.value)
    return f"{scale * change.value:+.{digits}f} ± {reach:.{digits}f}"


def _male_given(seen: Outcomes) -> float:
    return 100 * np.mean(seen.verdict[seen.truth == MALE] == MALE)


def _right(label: int):
    return lambda seen: np.mean(x == label) if len(x := seen.truth[seen.verdict == label]) else None


def _depths(off: Outcomes, on: Outcomes, depth: np.ndarray, has_range: bool):
    for name, gain in gains(off, on, depth, has_range).items():
        rows = (DEPTHS[name][0] <= depth) & (depth <= DEPTHS[name][1])
        yield name, gain.change, (gain.without, gain.remembering), (off.take(rows), on.take(rows))


def depth(folder: Path, tuning: bool, seeds: range) -> None:
    """At home, by the text's place among its writer's: without → with the memory"""
    gender, age = paired(folder, HOME, tuning, DAYS, 1, "auto")
    head(
        "text",
        "texts",
        "writers",
        "gender AUC",
        "gain",
        "accuracy",
        "calibration error",
        "by chance",
        "mean `p` of `female`",
        "by women",
    )
    for name, change, summaries, (_, on) in _depths(*gender, False):
        row(
            name,
            f"{len(on.truth):,}",
            f"{len(np.unique(on.writers)):,}",
            _both(summaries, lambda each: each.auc, ".3f"),
            _change(change.auc),
            _both(summaries, lambda each: each.accuracy),
            _both(summaries, lambda each: each.calibration_error, ".3f"),
            f"{by_chance(on, seeds):.3f}",
            f"{on.p[:, FEMALE].mean():.0%}",
            f"{np.mean(on.truth == FEMALE):.0%}",
        )
    head(
        "text",
        "age accuracy",
        "gain",
        "range holds",
        "decades wide",
        "calibration error",
        "by chance",
    )
    for name, change, summaries, (_, on) in _depths(*age, True):
        row(
            name,
            _both(summaries, lambda each: each.accuracy),
            _change(change.accuracy, 100, 1),
            _both(summaries, lambda each: each.range_holds),
            _both(summaries, lambda each: each.range_width, ".2f"),
            _both(summaries, lambda each: each.calibration_error, ".3f"),
            f"{by_chance(on, seeds):.3f}",
        )


def labels(folder: Path, tuning: bool, _: range) -> None:
    """The labels of the same texts"""
    for prior in ("auto", "fixed"):
        gender, age = paired(folder, HOME, tuning, DAYS, 1, prior)
        head(
            f"text, `--prior {prior}`",
            "`male` for 100 texts by men",
            "`male` right",
            "`female` right",
            "age labelled",
            "age right",
        )
        for (name, _, _, outcomes), (_, _, ages, _) in zip(
            _depths(*gender, False), _depths(*age, True), strict=True
        ):
            row(
                name,
                _both(outcomes, _male_given, ".1f"),
                _both(outcomes, _right(MALE)),
                _both(outcomes, _right(FEMALE)),
                _both(ages, lambda each: each.labelled),
                _both(ages, lambda each: each.precision),
            )


def _totals(folder: Path, tuning: bool, cases: dict[str, tuple[str, dict]]) -> None:
    head(
        "stream",
        "gender AUC",
        "gain, returning",
        "age accuracy",
        "gender labels right",
        "range holds",
    )
    for title, (name, options) in cases.items():
        both = paired(folder, name, tuning, **options)
        gender, age = (gains(*both[at], at == AGE) for at in (GENDER, AGE))
        genders, ages = ((x["all"].without, x["all"].remembering) for x in (gender, age))
        row(
            title,
            _both(genders, lambda each: each.auc, ".3f"),
            _change(gender["returning"].change.auc),
            _both(ages, lambda each: each.accuracy),
            _both(genders, lambda each: each.precision),
            _both(ages, lambda each: each.range_holds),
        )


def limits(folder: Path, tuning: bool, _: range) -> None:
    """At home, with a shorter memory, or on a topic that is not keyed by writer"""
    cases = {f"{days:,} days": (HOME, {"days": days}) for days in (DAYS, 365, 30)}
    cases |= {f"{count} partitions": (HOME, {"partitions": count}) for count in (3, 12)}
    _totals(folder, tuning, cases)


def shares(folder: Path, tuning: bool, _: range) -> None:
    """The share of women in each area and type of party, with no labels"""
    corpus, folds, models, counted = streams(folder, HOME, tuning)
    head("memory", "`--count`", "groups", "error of a share, in points", "intervals that hold")
    for days in (None, DAYS):
        records = []
        for fold, model in enumerate(models):
            enricher = kakite.Enricher(
                model, writer_field="writer", time_field="time", remember_writers=days
            )
            enriched = enricher.enrich_many(corpus.take(folds == fold).records)
            records += compress(enriched, counted[folds == fold])
        for count in ("records", "writers"):
            found = [*_women(records, "area", count), *_women(records, "companions", count)]
            error = np.mean([abs(share["value"] - truth) for share, truth in found])
            held = np.mean([share["low"] <= truth <= share["high"] for share, truth in found])
            row("on" if days else "off", count, len(found), f"{100 * error:.1f}", f"{held:.0%}")


def _women(records: list[dict], by: str, count: str):
    """The estimated and the true share, for each group of 100 or more."""
    unit = "writer" if count == "writers" else "id"
    for group in kakite.shares(records, by=by, writer_field="writer", count=count).groups:
        own = {x[unit]: x["gender"] for x in records if x.get(by) == group["by"][by]}
        if len(own) >= 100:
            truth = np.mean([gender == "female" for gender in own.values()])
            yield group["attributes"]["gender"]["classes"]["female"]["share"], truth


def away(folder: Path, tuning: bool, _: range) -> None:
    """On sources that the model has not seen"""
    cases = {
        f"{name}, `--prior {prior}`": (name, {"prior": prior})
        for name in ("fukui", "chat")
        for prior in ("auto", "fixed")
    }
    _totals(folder, tuning, cases)


if __name__ == "__main__":
    replay.command(__doc__, [depth, labels, limits, shares, away], seeds=200)()
