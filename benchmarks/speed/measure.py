"""Timing other processes, and summing the timings up."""

import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

KAKITE = str(Path(sys.executable).with_name("kakite"))
PEERS = (sys.executable, "-m", "benchmarks.speed.peers")
# One thread each, so that no contestant is charged for a spinning BLAS pool.
ENVIRONMENT = os.environ | {"OMP_NUM_THREADS": "1", "KAKITE_LOG_LEVEL": "error"}

# The fastest contestants read the input this many times, to run long enough to be timed.
LAPS = 3

# By contestant, the CPU time that the same work took in each round.
Costs = dict[str, list[float]]

_WARM_UP = 0.1
_PATIENCE_S = 600


@dataclass(frozen=True)
class Rate:
    per_cpu_second: float
    per_second: float
    peak_mb: float


@contextmanager
def running(command: Sequence[object], **options: Any) -> Iterator[psutil.Popen]:
    options.setdefault("stdout", subprocess.DEVNULL)
    process = psutil.Popen([str(word) for word in command], env=ENVIRONMENT, **options)
    try:
        yield process
    finally:
        if process.poll() is None:
            process.kill()
        process.wait()


def cpu_seconds(process: psutil.Process) -> float:
    family = [process, *process.children(recursive=True)]
    return sum(sum(member.cpu_times()[:4]) for member in family)


def peak_mb(process: psutil.Process | subprocess.Popen[bytes]) -> float:
    """The high-water mark of resident memory, with the dictionary's mapped pages; 0 if unknown.

    `ru_maxrss` will not do, since a child starts with its parent's.
    """
    with suppress(OSError):
        if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            return int(peak[1]) * 1024 / 1e6
    return 0


def steady_rate(workers: Sequence[psutil.Popen], done: Callable[[], int], total: int) -> Rate:
    """The rate from a tenth of the way to nine tenths, which leaves start-up out for everyone."""
    deadline = time.monotonic() + _PATIENCE_S
    marks = []
    for goal in (total * _WARM_UP, total * (1 - _WARM_UP)):
        while (count := done()) < goal:
            if time.monotonic() > deadline or any(worker.poll() for worker in workers):
                raise RuntimeError(f"{workers[0].args} stopped at {count} of {total} records")
        marks.append((count, sum(map(cpu_seconds, workers)), time.monotonic()))
    records, cpu, wall = (after - before for before, after in zip(*marks, strict=True))
    return Rate(records / cpu, records / wall, max(map(peak_mb, workers)))


def alternate(contestants: Mapping[str, Callable[[], Rate]], rounds: int) -> Costs:
    """Run each in turn, `rounds` times over, and print medians and ranges."""
    rates = [{name: run() for name, run in contestants.items()} for _ in range(rounds)]
    print("| | records per CPU-second | records per second | peak MB |\n| --- | --- | --- | --- |")
    for name in contestants:
        own = [each[name] for each in rates]
        by_cpu, by_wall = [rate.per_cpu_second for rate in own], [rate.per_second for rate in own]
        peak = max(rate.peak_mb for rate in own)
        print(f"| {name} | {spread(by_cpu)} | {spread(by_wall)} | {peak:.0f} |", flush=True)
    return {name: [1 / each[name].per_cpu_second for each in rates] for name in contestants}


def take_turns(contestants: Mapping[str, Callable[[], float]], rounds: int, unit: str) -> Costs:
    """The same for contestants that give one figure."""
    figures = [{name: run() for name, run in contestants.items()} for _ in range(rounds)]
    costs = {name: [each[name] for each in figures] for name in contestants}
    print(f"| | {unit} |\n| --- | --- |")
    for name, own in costs.items():
        print(f"| {name} | {spread(own, 2)} |", flush=True)
    return costs


def cpu_to_exit(command: Sequence[object]) -> float:
    """The CPU seconds of a command that must succeed."""
    before = os.times()
    words = [str(word) for word in command]
    ended = subprocess.run(words, env=ENVIRONMENT, capture_output=True)
    if ended.returncode:
        raise RuntimeError(f"{words} failed: {ended.stderr.decode()}")
    return sum(os.times()[2:4]) - sum(before[2:4])


def spread(values: Sequence[float], digits: int = 0) -> str:
    low, middle, high = (f"{pick(values):,.{digits}f}" for pick in (min, statistics.median, max))
    return f"{middle} ({low}–{high})"
