"""Whether the terms that `kakite voices` lists truly lean an audience's way.

    python -m benchmarks.voices --corpora DIR [--tuning]

Texts go through `enrich` with a model that has not seen their writers. The truth is what the
writers reported about themselves.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
import orjson

from benchmarks import corpora
from benchmarks.replay import HOME, command, head, model_for, records_of, row
from benchmarks.traffic import offline
from kakite.audiences.read.entry import Entry
from kakite.audiences.read.rows import RowReader
from kakite.audiences.specs import read_audience
from kakite.audiences.voices.lists import Question
from kakite.audiences.voices.mentions import Mentions, Scope
from kakite.audiences.voices.rates import Side
from kakite.audiences.voices.result import TermList
from kakite.audiences.voices.settings import VoicesSettings
from kakite.pipeline.pipeline import Pipeline
from kakite.pipeline.settings import PipelineSettings

SOURCES = {HOME: "Fukui", "ishikawa": "Ishikawa", "residents": "residents"}
AUDIENCES = ("female", "male", "10-39", "60+", "female,10-39", "female,40-49", "male,60+")
SAID = ["gender=said.gender", "age=said.age"]
TOP = 10


def heard(records: list[dict], labels: list[str], **given: object) -> Question:
    settings = VoicesSettings.check({"label_field": labels, "writer_field": "writer", **given})
    reader, mentions = RowReader(settings, settings.every), Mentions(settings)
    entries = [Entry("", at, record, "") for at, record in enumerate(records)]
    mentions.add(entries, reader.read(entries), reader)
    mentions.read_all()
    return Question(mentions, mentions.within(Scope()), top=TOP)


@cache
def enriched(folder: Path, name: str, tuning: bool, declared: float, seed: int) -> list[dict]:
    """This part of the writers declare, to `enrich` as well."""
    records = records_of(folder, name, tuning)
    writers = np.unique([corpora.writer(each) for each in records], return_inverse=True)[1]
    declares = (np.random.default_rng(seed).random(writers.max() + 1) < declared)[writers]
    values = [
        orjson.dumps(each | {"said": {key: each[key] for key in ("gender", "age") if says}})
        for each, says in zip(records, declares, strict=True)
    ]
    settings = {"model": str(model_for(folder, name, tuning)), "label_field": SAID}
    return list(map(orjson.loads, offline(Pipeline(PipelineSettings.check(settings)), values)))


class Truth:
    """The rates of terms by the labels of all these records."""

    def __init__(self, records: list[dict]) -> None:
        self.question = heard(records, ["gender=gender", "age=age"])
        assert (self.question.texts.rows["declared"] >= 0).all()

    def rates(self, spec: str, keys: Iterable[int]) -> np.ndarray:
        """In the audience and in the rest: (terms, 2)."""
        sample, layout = self.question.sample, self.question.mentions.layout
        side = Side.of(read_audience(spec, layout.classes), sample.texts.rows, layout)
        weights = sample.mass()[:, None] * np.c_[side.weight, side.rest().weight]
        terms = sample.texts.terms
        text = np.arange(len(weights)).repeat(np.diff(terms.indptr))
        counts = [weights[text[terms.indices == key]].sum(axis=0) for key in keys]
        return np.reshape(counts, (-1, 2)) / weights.sum(axis=0)


def ask(question: Question, spec: str) -> TermList:
    return question.distinctive(read_audience(spec, question.mentions.layout.classes), None)


def subjects(question: Question, spec: str) -> dict[int, dict]:
    """By key."""
    keys = dict(zip((x.spelling for x in question.sample.known), question.sample.keys, strict=True))
    return {keys[x["term"]]: x for x in ask(question, spec)["terms"] if x["kind"] == "subject"}


def commonest(question: Question) -> list[int]:
    sample = question.sample
    order = np.argsort(-sample.terms.sum(axis=0), kind="stable")
    return [sample.keys[at] for at in order if sample.known[at].is_subject][:TOP]


def leaning(folder: Path, tuning: bool, seeds: range) -> None:
    """Of the top ten subjects, those that truly lean the audience's way"""
    head("source", "texts", "declared", *AUDIENCES, "mean", "the commonest ten", "▲", "▲ and true")
    for name, title in SOURCES.items():
        for declared in (0, 0.05):
            right, plain, marked = defaultdict(list), [], []
            for seed in seeds if declared else [0]:
                records = enriched(folder, name, tuning, declared, seed)
                # Those who declared would vouch for a list that they helped to make.
                question, truth = heard(records, SAID), Truth([x for x in records if not x["said"]])
                for spec in AUDIENCES:
                    listed = subjects(question, spec)
                    leans = np.greater(*truth.rates(spec, listed).T)
                    right[spec].append(leans.sum())
                    marked += [x for x, y in zip(leans, listed.values(), strict=True) if y["clear"]]
                    plain.append(np.greater(*truth.rates(spec, commonest(question)).T).sum())
            means = [*map(np.mean, right.values()), np.mean([*right.values()]), np.mean(plain)]
            marks = f"{len(marked) / len(plain):.1f}", f"{np.mean(marked):.0%}" if marked else "-"
            row(title, f"{len(records):,}", f"{declared:.0%}", *(f"{x:.1f}" for x in means), *marks)


def sizes(folder: Path, tuning: bool, seeds: range) -> None:
    """The top ten of a sample with no labels, judged by all the writers of its source"""
    head("source", "texts", "listed", "truly lean", "▲", "▲ and true")
    for name, title in SOURCES.items():
        records = enriched(folder, name, tuning, 0, 0)
        truth = Truth(records)
        for size in (300, 1000):
            leans, clear = [], []
            for seed in seeds:
                question = heard(_part_of(records, size / len(records), seed), SAID)
                for spec in AUDIENCES:
                    listed = subjects(question, spec)
                    leans += np.greater(*truth.rates(spec, listed).T).tolist()
                    clear += [term["clear"] for term in listed.values()]
            counts = (
                np.sum([np.ones(len(leans)), leans, clear], axis=1) / len(seeds) / len(AUDIENCES)
            )
            marked = f"{np.compress(clear, leans).mean():.0%}" if any(clear) else "-"
            row(title, f"{size:,}", *(f"{x:.1f}" for x in counts), marked)


def intervals(folder: Path, tuning: bool, seeds: range) -> None:
    """How often the 90% intervals of the listed subjects hold"""
    figures = "`rate`", "`versus_rate`", "`ratio`", "true ratio is lower", "ratio shown", "true"
    head("source", "writers", "declared", *figures)
    for name, title in SOURCES.items():
        truth = Truth(enriched(folder, name, tuning, 0, 0))
        for part, declared in ((1, 0), (1, 0.05), (0.25, 0), (0.25, 1)):
            held, ratios = [], []
            for seed in [0] if (part, declared) == (1, 0) else seeds:
                records = enriched(folder, name, tuning, declared % 1, seed if declared % 1 else 0)
                records = _part_of(records, part, seed)
                question = heard(records, ["gender=gender", "age=age"] if declared == 1 else SAID)
                for spec in AUDIENCES:
                    listed = subjects(question, spec)
                    for term, rates in zip(listed.values(), truth.rates(spec, listed), strict=True):
                        ratio = rates[0] / max(rates[1], 1e-9)
                        figures = term["rate"], term["versus_rate"], term["ratio"]
                        pairs = zip(figures, [*rates, ratio], strict=True)
                        holds = [x["low"] <= y <= x["high"] for x, y in pairs]
                        held.append([*holds, ratio < term["ratio"]["low"]])
                        ratios.append((term["ratio"]["value"], ratio))
            cells = [f"{x:.0%}" for x in (part, declared, *np.mean(held, axis=0))]
            row(title, *cells, *(f"{x:.2f}" for x in np.median(ratios, axis=0)))


def chance(folder: Path, tuning: bool, seeds: range) -> None:
    """Lists with a ▲ where there is nothing to find"""
    head("source", "two periods of shuffled texts", "audiences of shuffled labels, all declared")
    for name, title in SOURCES.items():
        records, periods, audiences = enriched(folder, name, tuning, 0, 0), [], []
        for seed in range(4 * seeds.start, 4 * seeds.stop):
            others = np.random.default_rng(seed).permutation(len(records))
            # One text for each writer, so that each has one label.
            shuffled = {
                corpora.writer(each): each | {"said": records[at], "time": 2025 + int(at) % 2}
                for each, at in zip(records, others, strict=True)
            }
            question = heard([*shuffled.values()], SAID, time_field="time", every="year")
            periods.append(question.rising(None, "year"))
            audiences += [ask(question, spec) for spec in AUDIENCES]
        marked = ([any(x["clear"] for x in y["terms"]) for y in z] for z in (periods, audiences))
        row(title, *(f"{sum(each)} of {len(each)}" for each in marked))


def _part_of(records: list[dict], part: float, seed: int) -> list[dict]:
    writers = np.unique([corpora.writer(each) for each in records], return_inverse=True)[1]
    chosen = np.random.default_rng([seed, 1]).random(writers.max() + 1) < part
    return [each for each, writer in zip(records, writers, strict=True) if chosen[writer]]


if __name__ == "__main__":
    command(__doc__, [leaning, sizes, intervals, chance], seeds=3)()
