"""`kakite enrich` and its peer, and how long each takes to start."""

import subprocess
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks.speed.measure import KAKITE, PEERS, Rate, alternate, running, spread, steady_rate


def race(path: Path, total: int, model: Path, rounds: int) -> None:
    commands = {
        "kakite": [KAKITE, "enrich", path],
        "kakite, `--jobs 2`": [KAKITE, "enrich", path, "--jobs", 2],
        "kakite, `reviews-fast`": [KAKITE, "enrich", path, "--model", "reviews-fast"],
        "scikit-learn": [*PEERS, "offline", model, path],
    }
    alternate({name: partial(_drain, each, total) for name, each in commands.items()}, rounds)


def start_up(path: Path, rounds: int) -> None:
    for name, command in {"`--help`": ["--help"], "first record": ["enrich", path]}.items():
        seconds = [_to_first_line([KAKITE, *command]) for _ in range(rounds)]
        print(f"{name}: {spread(seconds, 2)} s")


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
