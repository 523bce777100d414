"""The other interfaces, each on a small input and a large one, from start to exit."""

import csv
import statistics
import subprocess
import time
from collections.abc import Iterable, Sequence
from itertools import cycle, islice
from pathlib import Path

import orjson
import pandas as pd

from benchmarks.speed.measure import KAKITE, peak_mb, running
from kakite import Enricher


def commands(comments: Sequence[bytes], corpora: Path, scratch: Path) -> None:
    def write(name: str, lines: Iterable[bytes]) -> Path:
        with (scratch / name).open("wb") as file:
            file.writelines(line + b"\n" for line in lines)
        return scratch / name

    def long_texts(count: int, length: int) -> Path:
        texts = _texts(comments, count, length)
        return write(f"{length}.jsonl", (orjson.dumps({"text": text}) for text in texts))

    fukui, ishikawa = corpora / "fukui.jsonl", corpora / "ishikawa.jsonl"
    visitors = ishikawa.read_bytes().splitlines()
    unlabelled = [orjson.dumps({"text": orjson.loads(line)["text"]}) for line in visitors[100:]]
    few, ten = write("few.jsonl", visitors[:1000]), write("ten.jsonl", comments[:10])
    target = write("target.jsonl", [*visitors[:100], *unlabelled])
    million = write("million.jsonl", islice(cycle(comments), 1_000_000))
    with (scratch / "table.csv").open("w", encoding="cp932", errors="replace", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *(orjson.loads(x).values() for x in comments)])
    enriched, bundle = scratch / "enriched.jsonl", scratch / "own.kakite"

    cases = {
        "`enrich`, 10 records": ["enrich", ten, "--output", enriched],
        "`shares`, 10 records": ["shares", enriched],
        "`enrich`, a million records": ["enrich", million, "--output", enriched],
        "`shares`, a million records": ["shares", enriched],
        f"`enrich`, {len(comments):,} rows of CP932 CSV": [
            "enrich",
            file.name,
            "--encoding",
            "cp932",
        ],
        "`enrich`, 1,000 texts of 10,000 characters": ["enrich", long_texts(1000, 10_000)],
        "`enrich`, 100 texts of 100,000 characters": ["enrich", long_texts(100, 100_000)],
        "`train`, 1,000 texts": ["train", few, "--output", bundle],
        "`train`, Fukui": ["train", fukui, "--writer-field", "writer", "--output", bundle],
        "`evaluate`, 1,000 texts": ["evaluate", few],
        "`evaluate`, Fukui": ["evaluate", fukui, "--writer-field", "writer"],
        "`adapt`, 1,000 labelled texts": ["adapt", few, "--output", bundle],
        "`adapt`, Ishikawa with 100 labels": ["adapt", target, "--output", bundle],
        "`words`": ["words"],
        "`words --text`, 10,000 characters": ["words", "--text", *_texts(comments, 1, 10_000)],
    }
    print("| | seconds | peak MB |\n| --- | --- | --- |")
    for name, words in cases.items():
        started, peak = time.monotonic(), 0.0
        with running([KAKITE, *words], stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                peak = max(peak, peak_mb(process))
                time.sleep(0.02)
        if process.returncode:
            raise RuntimeError(f"{name} failed")
        print(f"| {name} | {time.monotonic() - started:.1f} | {peak:.0f} |", flush=True)


def library(comments: Sequence[bytes]) -> None:
    frame = pd.DataFrame(map(orjson.loads, comments[:100_000]))
    print("| | median ms a call |\n| --- | --- |")
    for model in ("reviews", "reviews-fast"):
        enricher = Enricher(model)
        calls = {
            "one text of 10 characters": (enricher.enrich, _texts(comments, 1000, 10)),
            "one text of 10,000 characters": (enricher.enrich, _texts(comments, 100, 10_000)),
            "1,000 records": (
                enricher.enrich_many,
                [
                    list(map(orjson.loads, comments[at : at + 1000]))
                    for at in range(0, 20_000, 1000)
                ],
            ),
            "a frame of 100,000 rows": (enricher.enrich_frame, [frame]),
        }
        for name, (call, inputs) in calls.items():
            seconds = []
            for argument in inputs:
                started = time.perf_counter()
                call(argument)
                seconds.append(time.perf_counter() - started)
            print(f"| `{model}`, {name} | {statistics.median(seconds) * 1000:.2f} |", flush=True)


def _texts(comments: Sequence[bytes], count: int, length: int) -> list[str]:
    prose = "".join(orjson.loads(line)["text"] for line in comments) * 2
    return [prose[index * length : (index + 1) * length] for index in range(count)]
