"""The commands and the library, without Kafka."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

import orjson

from benchmarks.speed.measure import (
    ENVIRONMENT,
    KAKITE,
    LAPS,
    PEERS,
    Costs,
    Rate,
    alternate,
    cpu_to_exit,
    running,
    steady_rate,
    take_turns,
)
from benchmarks.speed.released import RELEASE

_MORE_COPIES = 4


def race(values: Sequence[bytes], models: Mapping[str, Path], scratch: Path, rounds: int) -> Costs:
    def contestant(times: int, *command: object) -> Callable[[], Rate]:
        path = write_lines(scratch / f"input-{times}.jsonl", [*values] * times)
        return partial(_drain, [*command, path], len(values) * times)

    contestants = {
        "`reviews`": contestant(1, KAKITE, "enrich"),
        "`reviews`, `--jobs 2`": contestant(1, KAKITE, "enrich", "--jobs", 2),
        "`reviews-fast`": contestant(LAPS, KAKITE, "enrich", "--model", "reviews-fast"),
        "tokenizing": contestant(1, *PEERS, "offline", models["tokenizing"]),
        "characters": contestant(1, *PEERS, "offline", models["characters"]),
        "fastText": contestant(LAPS, *PEERS, "offline", models["fastText"]),
    }
    return alternate(contestants, rounds)


def start_up(path: Path, released: Sequence[str], rounds: int) -> None:
    commands = {
        "`--help`": [KAKITE, "--help"],
        "the first record": [KAKITE, "enrich", path],
        f"the first record, {RELEASE}": [*released, KAKITE, "enrich", path],
    }
    take_turns(
        {x: partial(_to_first_line, each) for x, each in commands.items()}, rounds, "seconds"
    )


def one_call(path: Path, released: Sequence[str], rounds: int) -> Costs:
    def milliseconds(prefix: Sequence[str], model: str) -> float:
        command = [*prefix, sys.executable, "-m", "benchmarks.speed.one_call", model, path]
        return float(subprocess.check_output(command, env=ENVIRONMENT))

    contestants = {
        f"`{model}`{version}": partial(milliseconds, prefix, model)
        for model in ("reviews", "reviews-fast")
        for version, prefix in (("", ()), (f", {RELEASE}", released))
    }
    return take_turns(contestants, rounds, "CPU ms a call")


def shares(reviews: Sequence[bytes], released: Sequence[str], scratch: Path, rounds: int) -> Costs:
    """By area and month. What a short file takes is subtracted, to leave start-up out."""
    enriched = subprocess.check_output(
        [KAKITE, "enrich"], input=b"\n".join(reviews), env=ENVIRONMENT
    )
    short, long = scratch / "short.jsonl", scratch / "long.jsonl"
    short.write_bytes(enriched)
    long.write_bytes(enriched * (1 + _MORE_COPIES))

    def microseconds(*prefix: str) -> float:
        command = [*prefix, KAKITE, "shares", "--by", "area", "--time-field", "time"]
        few, many = (cpu_to_exit([*command, "--every", "month", path]) for path in (short, long))
        return (many - few) / (_MORE_COPIES * len(reviews)) * 1e6

    contestants = {"`shares`": microseconds, RELEASE: partial(microseconds, *released)}
    return take_turns(contestants, rounds, "CPU µs a record")


def train(labelled: Sequence[bytes], scratch: Path) -> Costs:
    """One round, on every tenth of the distinct texts and on all of them."""
    distinct = list({orjson.loads(line)["text"]: line for line in labelled}.values())
    print(f"{len(distinct):,} distinct texts\n")

    bundle = scratch / "trained.kakite"

    def seconds(lines: Sequence[bytes]) -> float:
        path = write_lines(scratch / "corpus.jsonl", lines)
        return cpu_to_exit([KAKITE, "train", path, "--writer-field", "writer", "--output", bundle])

    sizes = {"a tenth": partial(seconds, distinct[::10]), "all": partial(seconds, distinct)}
    return take_turns(sizes, 1, "CPU seconds")


def write_lines(path: Path, lines: Iterable[bytes]) -> Path:
    with path.open("wb") as file:
        file.writelines(line + b"\n" for line in lines)
    return path


def _to_first_line(command: Sequence[object]) -> float:
    started = time.monotonic()
    with running(command, stdout=subprocess.PIPE) as process:
        if not process.stdout.readline():
            raise RuntimeError(f"{command} printed nothing")
        return time.monotonic() - started


def _drain(command: Sequence[object], total: int) -> Rate:
    lines = 0
    with running(command, stdout=subprocess.PIPE) as process:

        def written() -> int:
            nonlocal lines
            lines += process.stdout.read1(2**20).count(b"\n")
            return lines

        rate = steady_rate([process], written, total)
        if lines + process.stdout.read().count(b"\n") != total:
            raise RuntimeError(f"{command} did not write {total} records")
    return rate
