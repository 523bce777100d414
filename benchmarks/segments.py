"""The figures of `shares` for real segments and real scores, beside the truth."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import orjson

from benchmarks import corpora
from benchmarks.traffic import offline
from kakite.audiences.estimate.report import Report
from kakite.audiences.read.entry import Entry
from kakite.audiences.settings import TallySettings
from kakite.audiences.specs import read_audience
from kakite.audiences.tally.tally import Counted, Tally
from kakite.pipeline.pipeline import Pipeline
from kakite.pipeline.settings import PipelineSettings
from kakite.records.labels import AGE_CLASSES, GENDER_CLASSES, read_label

LEAST_RECORDS = 100
REAL_GAP = 0.05  # if it is also over two standard errors
ENDS = ("value", "low", "high")
FIELDS = ("area", "companions", "month")
CLASSES = {"gender": GENDER_CLASSES, "age": AGE_CLASSES}
AUDIENCES = ("female,40-49", "male,60+", "10-39")
DECLARED = {"label_field": {name: f"said.{name}" for name in CLASSES}}
ONE_IN = 20
_SIGNS = {"above": 1, None: 0, "below": -1}


@dataclass(frozen=True)
class Trial:
    """A tally, and its records' true `members`, (records, classes and audiences), and `nps`."""

    counted: Counted
    settings: TallySettings
    names: np.ndarray
    members: np.ndarray
    nps: np.ndarray


def sources(folder: Path, tuning: bool) -> Iterator[tuple[str, Path, list[dict]]]:
    """A name, a model, and records by writers whom it has not seen."""
    model = corpora.stream_model(folder, tuning)
    yield "Fukui, at home", model, _dated(corpora.stream(folder, "fukui", tuning))
    for name in ("fukui", "ishikawa"):
        rows = zip(corpora.records(folder, name), corpora.reported(folder, name), strict=True)
        records = _dated([record for record, reported in rows if reported != tuning])
        yield f"{name.title()}, unseen", corpora.bundle_without(folder, name), records


def _dated(records: list[dict]) -> list[dict]:
    return [record | {"month": record["time"][:7]} for record in records]


def enrich(model: Path, records: list[dict], **settings: object) -> list[dict]:
    """The records whose text was scored."""
    pipeline = Pipeline(PipelineSettings.check({"model": str(model), **settings}))
    outputs = offline(pipeline, [orjson.dumps(record) for record in records])
    return [record for record in map(orjson.loads, outputs) if record["kakite"]["gender"]["p"]]


def declaring(records: list[dict], one_in: int, turn: int) -> list[dict]:
    """Some writers declare, for all of their texts. The split has used up the hash modulo 6."""
    return [
        record | {"said": record} if corpora.writer_hash(record) // 6 % one_in == turn else record
        for record in records
    ]


def tallied(records: list[dict], **settings: object) -> Tally:
    tally = Tally(TallySettings.check(settings), None)
    tally.add([Entry("", 0, record, "") for record in records])
    return tally


def members(records: list[dict], specs: tuple[str, ...]) -> np.ndarray:
    """(records, classes and then audiences) Whether the writer truly is one."""
    classes = np.hstack(
        [
            np.eye(len(names), dtype=bool)[[read_label(each[key], names) for each in records]]
            for key, names in CLASSES.items()
        ]
    )
    outside = (classes & ~read_audience(spec, CLASSES).members(CLASSES) for spec in specs)
    return np.column_stack([classes, *(~each.any(axis=1) for each in outside)])


def trial(records: list[dict], by: str, **settings: object) -> Trial:
    nps = np.array([each["nps"] if each["nps"] in range(11) else np.nan for each in records])
    records = [
        each | {"nps": score} if score >= 0 else each | {"nps": None}
        for each, score in zip(records, nps.tolist(), strict=True)
    ]
    tally = tallied(records, by=by, mean_field="nps", audience=AUDIENCES, **settings)
    names = np.array([each[by] or "" for each in records])
    return Trial(tally.counted(), tally.settings, names, members(records, AUDIENCES), nps)


def trials(model: Path, records: list[dict], turns: int) -> Iterator[tuple[str, bool, list[Trial]]]:
    """For each field: with no labels, and with some writers declaring and the field as context."""
    plain = enrich(model, records)
    for by in FIELDS:
        yield by, False, [trial(plain, by)]
        streams = (declaring(records, ONE_IN, turn) for turn in range(turns))
        enriched = (enrich(model, each, context_field=by, **DECLARED) for each in streams)
        yield by, True, [trial(each, by, **DECLARED) for each in enriched]


def observed(trials: list[Trial]) -> dict[str, np.ndarray]:
    """(large groups of all trials, classes and audiences), and for an estimate its three ends."""
    found = defaultdict(list)
    for each in trials:
        [by], everyone = each.settings.by, each.members.mean(axis=0)
        for group in Report(each.counted, each.settings, (by,)).segments():
            if group["records"] < LEAST_RECORDS or "folded" in group:
                continue
            columns = [x for own in group["attributes"].values() for x in own["classes"].values()]
            columns += group["audiences"].values()
            for kind in ("share", "gap", "mean"):
                found[kind].append([_ends(column[kind]) for column in columns])
            found["mark"].append([_SIGNS[column["mark"]] for column in columns])
            rows = each.names == (group["by"][by] or "")
            rated = rows & ~np.isnan(each.nps)
            share, count = each.members[rows].mean(axis=0), each.members[rated].sum(axis=0)
            error = np.sqrt(everyone * (1 - everyone) / rows.sum())
            found["true share"].append(share)
            found["true gap"].append(share - everyone)
            found["real"].append(np.abs(share - everyone) > np.maximum(REAL_GAP, 2 * error))
            total = each.nps[rated] @ each.members[rated]
            found["true mean"].append(total / np.where(count, count, np.nan))
    return {name: np.array(values) for name, values in found.items()}


def _ends(figure: dict | None) -> list[float]:
    return [figure[end] if figure else np.nan for end in ENDS]


def interval(found: dict, kind: str, columns: slice) -> tuple[float, float]:
    """How often the interval holds the truth, and half its mean width."""
    truth, (_, low, high) = found[f"true {kind}"][:, columns], found[kind][:, columns].T
    shown = ~np.isnan(truth.T + low)
    return ((low <= truth.T) & (high >= truth.T))[shown].mean(), (high - low)[shown].mean() / 2


def marks(found: dict, columns: slice) -> np.ndarray:
    """How many marks there are, and point the wrong way; how many real gaps, and marked ones."""
    agreement = (found["mark"] * np.sign(found["true gap"]))[:, columns]
    real = found["real"][:, columns]
    return np.array(
        [x.sum() for x in (agreement != 0, agreement < 0, real, real & (agreement > 0))]
    )
