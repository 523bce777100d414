"""How far `kakite shares` and the manual's SQL can be trusted.

    python -m benchmarks.shares --corpora DIR [--tuning]

The reported writers of `benchmarks.corpora` go through `enrich`, with its defaults and a model
that has not seen them. `--tuning` takes tuning writers instead, and seeds of its own.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from benchmarks import segments
from benchmarks.segments import ENDS, LEAST_RECORDS, enrich, tallied
from kakite.audiences.estimate.report import Report
from kakite.records.labels import read_label

DECADES = ("10-19", "20-29", "30-39", "40-49", "50-59", "60+")
# Columns of `segments.members`.
GENDER, CLASSES, AUDIENCES = slice(2), slice(8), slice(8, None)


def compare(records: list[dict], by: str, attribute: str, **settings: object) -> dict:
    """Each way's estimate of each large group's shares, beside the truth: (groups, classes)."""
    tally = tallied(records, by=by, **settings)
    groups = Report(tally.counted(), tally.settings, (by,)).segments()
    classes = tally.reader.layout.classes[attribute]

    notes = [record["kakite"][attribute] for record in records]
    p, prior = (np.array([list(note[key].values()) for note in notes]) for key in ("p", "prior"))
    truth = np.eye(len(classes))[[read_label(record[attribute], classes) for record in records]]
    labelled = np.array([[note["label"] == name for name in classes] for note in notes])
    evidence = p / prior / (p / prior).sum(axis=1, keepdims=True)
    stretch = p.mean(0) * (1 - p.mean(0)) / ((p * evidence).mean(0) - p.mean(0) * evidence.mean(0))
    names = np.array([record[by] for record in records])

    found = defaultdict(list)
    for group in groups:
        if group["records"] < LEAST_RECORDS or "folded" in group:
            continue
        rows, figures = names == group["by"][by], group["attributes"][attribute]["classes"].values()
        for kind in ("share", "gap"):
            found[kind].append([[each[kind][end] for end in ENDS] for each in figures])
        found["name"].append(group["by"][by])
        found["truth"].append(truth[rows].mean(0))
        found["true gap"].append(truth[rows].mean(0) - truth.mean(0))
        found["mean"].append(p[rows].mean(0))
        found["scaled"].append(p.mean(0) + stretch * (evidence[rows].mean(0) - evidence.mean(0)))
        found["labels"].append(labelled[rows].sum(0) / max(labelled[rows].sum(), 1))
    return {name: np.array(values) for name, values in found.items()}


def estimates(found: dict) -> list[np.ndarray]:
    return [found["share"][..., 0], found["mean"], found["scaled"], found["labels"]]


def errors(found: dict) -> list[float]:
    """Half the summed error over classes, which for gender is the error in the female share."""
    return [np.abs(each - found["truth"]).sum(axis=1).mean() / 2 for each in estimates(found)]


def shown_gaps(found: dict) -> list[float]:
    return [each[0, 0] - each[1, 0] for each in estimates(found)]


def intervals(found: dict) -> Iterator[float]:
    for kind, truth in (("share", found["truth"]), ("gap", found["true gap"])):
        _, low, high = np.moveaxis(found[kind], -1, 0)
        yield np.mean((low <= truth) & (truth <= high))
        yield np.mean(high - low) / 2


def two_groups(
    records: list[dict], shares: tuple[float, float], size: int, seed: int
) -> list[dict]:
    rng = np.random.default_rng(seed)
    women, men = (
        list(rng.permutation([record for record in records if record["gender"] == gender]))
        for gender in ("female", "male")
    )
    drawn = [
        (women if place < share * size else men).pop() | {"group": name}
        for name, share in zip("ab", shares, strict=True)
        for place in range(size)
    ]
    return list(rng.permutation(drawn))


def row(title: str, trials: list[dict], measure=errors) -> None:
    figures = 100 * np.mean([[*measure(each), *intervals(each)] for each in trials], axis=0)
    cells = "{:.1f} | {:.1f} | {:.1f} | {:.1f} | {:.0f}%, ±{:.1f} | {:.0f}%, ±{:.1f}"
    print(f"| {title.format(len(trials[0]['truth']))} | {cells.format(*figures)} |", flush=True)


def head(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n{'| --- ' * len(names)}|")


def against_sql(model: Path, fukui: list[dict], seeds: range) -> None:
    head("points", "`shares`", "mean of `p`", "scaled up", "labels", "`share` held", "`gap` held")
    real = enrich(model, fukui)
    for attribute in ("gender", "age"):
        for by in ("area", "month"):
            row(f"{attribute} error, {{}} {by}s", [compare(real, by, attribute)])
    for shares, size in (((0.74, 0.54), 2000), ((0.6, 0.4), 2000), ((0.74, 0.54), 500)):
        streams = (enrich(model, two_groups(fukui, shares, size, seed)) for seed in seeds)
        title = f"gap shown, {shares[0]:.0%} and {shares[1]:.0%} women, {size:,} each"
        row(title, [compare(stream, "group", "gender") for stream in streams], shown_gaps)


def cells(sources: list[tuple[str, Path, list[dict]]]) -> None:
    """The whole's share of each gender and decade, with no labels."""
    head("source", "records", "mean error of a cell", "largest error")
    specs = tuple(f"{gender},{ages}" for gender in ("female", "male") for ages in DECADES)
    for name, model, given in sources:
        records = enrich(model, given)
        tally = tallied(records, audience=specs)
        found = Report(tally.counted(), tally.settings, ()).whole()["audiences"].values()
        truth = segments.members(records, specs)[:, AUDIENCES].mean(axis=0)
        error = 100 * np.abs([each["share"]["value"] for each in found] - truth)
        print(f"| {name} | {len(records):,} | {error.mean():.1f} | {error.max():.1f} |")


def real_segments(sources: list[tuple[str, Path, list[dict]]], turns: int) -> None:
    marks = defaultdict(int)
    kinds = {"share": 100, "gap": 100, "mean": 1}
    head("source", "groups", "declare", *kinds, "gender alone", "audiences")
    for name, model, records in sources:
        for by, declared, trials in segments.trials(model, records, turns):
            found, part = segments.observed(trials), "5%" if declared else "none"
            row = [name, f"{len(found['mark']) // len(trials)} by `{by}`", part]
            for kind, scale in kinds.items():
                held, margin = segments.interval(found, kind, CLASSES)
                row.append(f"{held:.0%}, ±{scale * margin:.{1 + (scale == 1)}f}")
            for columns in (GENDER, AUDIENCES):
                held = (segments.interval(found, kind, columns)[0] for kind in kinds)
                row.append(", ".join(f"{each:.0%}" for each in held))
            counts = segments.marks(found, CLASSES) / len(trials)
            marks[part, f"`{by}`"] += counts
            marks[part, "`area` or `companions`"] += counts * (by != "month")
            marks[part, "all three"] += counts
            print(f"| {' | '.join(row)} |", flush=True)
    head("declare", "groups by", "marks", "wrong way", "real gaps", "marked")
    for key, counts in sorted(marks.items()):
        shown, wrong, real, marked = counts
        row = [f"{shown:.0f}", f"{wrong / (shown or 1):.1%}", f"{real:.0f}", f"{marked / real:.0%}"]
        print(f"| {' | '.join([*key, *row])} |")


@click.command()
@click.option("--corpora", "folder", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--tuning", is_flag=True)
@click.option("--seeds", "count", default=20, show_default=True)
@click.option("--turns", default=5, show_default=True, help="Sets of writers who declare.")
def main(folder: Path, tuning: bool, count: int, turns: int) -> None:
    logging.disable(logging.WARNING)
    sources = list(segments.sources(folder, tuning))
    cells(sources)
    real_segments(sources, turns)
    (_, model, fukui), first_seed = sources[0], 1000 if tuning else 100
    against_sql(model, fukui, range(first_seed, first_seed + count))


if __name__ == "__main__":
    main()
