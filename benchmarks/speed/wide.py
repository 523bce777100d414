"""Each feature through each interface, beside plain JSON through `enrich`."""

import compileall
import logging
import os
import random
import secrets
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import orjson
import pandas as pd

import kakite
from benchmarks.speed import service
from benchmarks.speed.formats import Row, encoder, made_up, write_files
from benchmarks.speed.measure import KAKITE, peak_mb, running
from benchmarks.speed.offline import write_lines
from benchmarks.speed.topics import Topic

SMALL = 10  # too few records to cost more than starting does
# Each input's corpus and size.
INPUTS = {"reviews": ("hotels", SMALL), "comments": ("economy", 30_000), "chats": ("chat", 4000)}

CONTEXT = "--label-field gender=gender --context-field plan --context-field rating"
WRITERS = "--writer-field writer --time-field time --remember-writers 365"
SEGMENTS = "--by hotel --time-field time --every month"
AUDIENCE = "--audience female,40-49"

# `shares` and `voices` read what the rows above them wrote.
COMMANDS = {
    "`enrich`, JSON": "enrich json.in --output out.jsonl",
    "`enrich`, learning with context": f"enrich json.in {CONTEXT}",
    "`enrich`, remembered writers": f"enrich json.in {WRITERS}",
    "`enrich`, Connect": "enrich connect.in --envelope connect",
    "`enrich`, Debezium": "enrich debezium.in --envelope debezium --output debezium.out",
    "`enrich` from CSV": "enrich in.csv --encoding cp932",
    "`enrich` to CSV": "enrich json.in --output out.csv",
    "`enrich` from a workbook": "enrich in.xlsx",
    "`enrich` to a workbook": "enrich json.in --output out.xlsx",
    "`shares`, JSON": f"shares out.jsonl {SEGMENTS}",
    "`shares`, counting writers": "shares out.jsonl --count writers --writer-field writer",
    "`shares`, Debezium": f"shares debezium.out --envelope debezium {SEGMENTS}",
    "`shares` from CSV": f"shares out.csv {SEGMENTS}",
    "`shares` from a workbook": f"shares out.xlsx {SEGMENTS}",
    "`voices`": f"voices out.jsonl {AUDIENCE}",
    "`voices` by month": "voices out.jsonl --time-field time --every month",
}
# These read a large input several times, or the cost of its records would be lost in starting.
LAPS = dict.fromkeys(("`shares`, JSON", "`shares`, counting writers", "`shares` from CSV"), 6)
# The form of the values, and the flags.
SERVICES = {
    "`run`, JSON": ("json", ""),
    "`run`, learning with context": ("json", CONTEXT),
    "`run`, remembered writers": ("json", f"{WRITERS} --writer-key-file key"),
    "`run`, Avro": ("avro", "--format avro"),
    "`run`, Protobuf": ("protobuf", "--format protobuf"),
    "`run`, JSON Schema": ("json-schema", "--format json-schema"),
    "`run`, Connect": ("connect", "--envelope connect"),
    "`run`, Debezium": ("debezium", "--envelope debezium"),
}


@dataclass(frozen=True)
class Input:
    rows: list[Row]
    folder: Path


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    seconds: float
    peak_mb: float = 0
    laps: int = 1


Case = Callable[[Input], Cost]


def features(corpora: Path, scratch: Path, servers: str, registry_url: str) -> None:
    compileall.compile_dir(kakite.__path__[0], quiet=1)  # as installing does
    cases = on_files() | in_python() | on_kafka(servers, registry_url)
    compare(cases, list(inputs(corpora, scratch)))


def inputs(corpora: Path, scratch: Path) -> Iterator[Input]:
    for name, (corpus, size) in INPUTS.items():
        rows, folder = made_up(_texts(corpora, corpus)[:size]), scratch / name
        folder.mkdir(exist_ok=True)
        write_files(rows, folder)
        (folder / "key").write_text(secrets.token_hex())
        yield Input(rows, folder)


def compare(cases: dict[str, Case], given: Sequence[Input]) -> None:
    """The first case is the yardstick, and the first input shows what does not grow."""
    small, *large = given
    sized = [f"{len(each.rows):,} {each.folder.name}" for each in given]
    _head("", f"{sized[0]}, ms", *(f"{x}, µs a record" for x in sized[1:]), "peak MB")
    yardstick: list[float] = []
    for name, case in cases.items():
        fixed, costs = case(small).cpu_seconds, [case(each) for each in large]
        micros = [
            (cost.cpu_seconds - fixed) / (cost.laps * len(each.rows) - SMALL) * 1e6
            for cost, each in zip(costs, large, strict=True)
        ]
        yardstick = yardstick or micros
        beside = [f"{x:,.0f} ({x / y:.1f}×)" for x, y in zip(micros, yardstick, strict=True)]
        peak = max(cost.peak_mb for cost in costs)
        _row(name, f"{fixed * 1000:,.0f}", *beside, f"{peak:.0f}" if peak else "")


def on_files() -> dict[str, Case]:
    def case(name: str, given: Input) -> Cost:
        command, file, *flags = COMMANDS[name].split()
        laps = 1 if len(given.rows) == SMALL else LAPS.get(name, 1)
        return replace(to_exit([KAKITE, command, *[file] * laps, *flags], given.folder), laps=laps)

    return {name: partial(case, name) for name in COMMANDS}


def on_kafka(servers: str, registry_url: str) -> dict[str, Case]:
    def case(form: str, flags: str, given: Input) -> Cost:
        values = list(map(encoder(form, registry_url), given.rows))
        source, target = service.filled(servers, 1, values), Topic(servers, 1)
        run = service.kakite("--stop-at-end", "--schema-registry-url", registry_url, *flags.split())
        cost = to_exit(run(source, target), given.folder)
        target.read(len(values))
        return cost

    return {name: partial(case, *each) for name, each in SERVICES.items()}


def in_python() -> dict[str, Case]:
    """The model is loaded, and the argument made, before the clock starts."""
    logging.getLogger("kakite").setLevel(logging.ERROR)

    def dicts(given: Input) -> list[Row]:
        return given.rows

    def frame(given: Input) -> pd.DataFrame:
        return pd.DataFrame(given.rows)

    def enriched(given: Input) -> pd.DataFrame:
        return pd.read_csv(given.folder / "out.csv")

    def case(call: Callable[[Any], object], argument: Callable[[Input], Any], given: Input) -> Cost:
        # A small call is repeated, since the first pays for imports.
        made, repeats = argument(given), 9 if len(given.rows) == SMALL else 1
        costs = [_in_process(partial(call, made)) for _ in range(repeats)]
        return Cost(*map(statistics.median, zip(*costs, strict=True)))

    context = kakite.Enricher(label_field="gender=gender", context_field=["plan", "rating"])
    writers = kakite.Enricher(writer_field="writer", time_field="time", remember_writers=365)
    shares = partial(kakite.shares, by="hotel", time_field="time", every="month")
    calls = {
        "`enrich_many`": (kakite.Enricher().enrich_many, dicts),
        "`enrich_many`, learning with context": (context.enrich_many, dicts),
        "`enrich_many`, remembered writers": (writers.enrich_many, dicts),
        "`enrich_frame`": (kakite.Enricher().enrich_frame, frame),
        "`kakite.shares`, a frame": (shares, enriched),
        "`kakite.voices`, a frame": (partial(kakite.voices, audience="female,40-49"), enriched),
    }
    return {name: partial(case, *each) for name, each in calls.items()}


def million(corpora: Path, scratch: Path) -> None:
    """Each text is the halves of two comments, so that few are copies."""
    texts, rng = _texts(corpora, "economy"), random.Random(0)
    seeds = kakite.Enricher(prior="fixed").enrich_many(made_up(texts[:20_000]))

    def record(seed: Row) -> bytes:
        one, other = rng.choices(texts, k=2)
        return orjson.dumps(seed | {"text": one[: len(one) // 2] + other[len(other) // 2 :]})

    write_lines(scratch / "million.jsonl", map(record, islice(cycle(seeds), 1_000_000)))
    words = f"voices million.jsonl {AUDIENCE} --jobs 2"
    _whole({"`voices --jobs 2`, a million records": words}, scratch)


def commands(corpora: Path, scratch: Path) -> None:
    """The commands that read no stream, and texts far longer than any review."""
    prose = "".join(_texts(corpora, "economy")[:20_000])
    long_texts = (orjson.dumps({"text": prose[at * 100_000 :][:100_000]}) for at in range(10))
    write_lines(scratch / "long.jsonl", long_texts)
    visitors = (corpora / "ishikawa.jsonl").read_bytes().splitlines()
    unlabelled = [orjson.dumps({"text": text}) for text in _texts(corpora, "ishikawa")[100:]]
    write_lines(scratch / "few.jsonl", visitors[:1000])
    write_lines(scratch / "target.jsonl", [*visitors[:100], *unlabelled])
    (scratch / "fukui.jsonl").symlink_to(corpora.resolve() / "fukui.jsonl")
    cases = {
        "`enrich`, 10 texts of 100,000 characters": "enrich long.jsonl",
        "`train`, 1,000 texts": "train few.jsonl --output own.kakite",
        "`train`, `fukui.jsonl`": "train fukui.jsonl --writer-field writer --output own.kakite",
        "`evaluate`, 1,000 texts": "evaluate few.jsonl",
        "`evaluate`, `fukui.jsonl`": "evaluate fukui.jsonl --writer-field writer",
        "`adapt`, 1,000 labelled texts": "adapt few.jsonl --output own.kakite",
        "`adapt`, Ishikawa with 100 labels": "adapt target.jsonl --output own.kakite",
        "`words`": "words",
        "`words --text`, 10,000 characters": f"words --text {''.join(prose.split())[:10_000]}",
    }
    _whole(cases, scratch)


def to_exit(command: Sequence[object], folder: Path | None = None) -> Cost:
    """The command must succeed. Its CPU time includes its children's, but its memory does not."""
    before, peak = os.times(), 0.0
    with TemporaryFile() as errors, running(command, cwd=folder, stderr=errors) as process:
        while process.poll() is None:
            peak = max(peak, peak_mb(process))
            time.sleep(0.02)
        if process.returncode:
            errors.seek(0)
            raise subprocess.SubprocessError(f"{command} failed: {errors.read().decode()}")
    after = os.times()
    return Cost(sum(after[2:4]) - sum(before[2:4]), after.elapsed - before.elapsed, peak)


def _in_process(call: Callable[[], object]) -> tuple[float, float]:
    cpu, wall = time.process_time(), time.perf_counter()
    call()
    return time.process_time() - cpu, time.perf_counter() - wall


def _whole(cases: dict[str, str], folder: Path) -> None:
    _head("", "seconds", "CPU seconds", "peak MB")
    for name, words in cases.items():
        cost = to_exit([KAKITE, *words.split()], folder)
        _row(name, f"{cost.seconds:.1f}", f"{cost.cpu_seconds:.1f}", f"{cost.peak_mb:.0f}")


def _texts(corpora: Path, name: str) -> list[str]:
    lines = (corpora / f"{name}.jsonl").read_bytes().splitlines()
    return [orjson.loads(line)["text"] for line in lines]


def _head(*cells: str) -> None:
    _row(*cells)
    _row(*["---"] * len(cells))


def _row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |".replace("|  |", "| |"), flush=True)
