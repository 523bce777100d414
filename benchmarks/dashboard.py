"""`kakite shares` and the dashboard after a million records.

    python -m benchmarks.dashboard --corpora DIR [--records N] [--only CASE]

The records are Fukui's, enriched once and repeated, grouped by area and dated as they came.
"""

import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import urlopen

import click
import orjson
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.speed.measure import KAKITE, cpu_seconds, peak_mb, running, spread
from benchmarks.traffic import Client, Sent
from docker.broker import Cluster

FLAGS = ("--by", "area", "--time-field", "time")
PAGE_FLAGS = ("--mean-field", "rating", "--mean-field", "nps")
PAGES = {
    "the first page": "",
    "two audiences": "#audience=female,40-49&versus=male,60%2B&all=1",
    "one area by day": "#segment=福井駅前 エリア&every=day",
}
CASES = ("shares", "file", "topic", "ids")
PARTITIONS = 4
ROUNDS = 5


def time_shares(path: Path) -> None:
    start, cpu, peak = time.monotonic(), 0.0, 0.0
    with running([KAKITE, "shares", path, *FLAGS]) as process:
        while process.poll() is None:
            cpu, peak = cpu_seconds(process), max(peak, peak_mb(process))
            time.sleep(0.05)
    if process.returncode:
        raise RuntimeError("kakite shares failed")
    print(f"shares: {time.monotonic() - start:.1f} s, {cpu:.1f} CPU s, {peak:.0f} MB")


@contextmanager
def started(flags: Sequence[object]) -> Iterator[tuple[psutil.Popen, str]]:
    """A dashboard and its address. It is stopped as a service would be."""
    command = [KAKITE, "dashboard", *flags, *FLAGS, *PAGE_FLAGS, "--port", 0]
    with running(command, stdout=subprocess.PIPE) as process:
        yield process, process.stdout.readline().decode().strip()
        process.terminate()
        process.wait()


def answer(url: str, route: str) -> Any:
    with urlopen(f"{url}api/{route}") as response:
        return orjson.loads(response.read())


def wait_for(url: str, *states: str) -> None:
    while answer(url, "status")["state"] not in states:
        time.sleep(0.1)


def time_dashboard(source: Sequence[object], folder: Path, records: int) -> None:
    flags = [*source, "--cache-dir", folder]
    with started(flags) as (process, url):
        wait_for(url, "words", "live")
        figures = cpu_seconds(process)
        wait_for(url, "live")
        print(f"  reading: {figures:.0f} CPU s; with the words, {cpu_seconds(process):.0f} CPU s")
        time_pages(url)
        print(f"  peak: {peak_mb(process):.0f} MB")
    print(f"  cache: {sum(each.stat().st_size for each in folder.iterdir()) / 1e6:.0f} MB")
    restarts = []
    for _ in range(ROUNDS):
        start = time.monotonic()
        with started(flags) as (process, url):
            wait_for(url, "live")
            live = time.monotonic() - start, cpu_seconds(process)
            if answer(url, "view")["whole"]["records"] != records:
                raise RuntimeError("the restarted dashboard has other records")
            restarts.append((*live, time.monotonic() - start, cpu_seconds(process)))
    live, live_cpu, shown, shown_cpu = (spread(each, 1) for each in zip(*restarts, strict=True))
    print(f"  restart until live: {live} s, {live_cpu} CPU s")
    print(f"  restart until the first view is answered: {shown} s, {shown_cpu} CPU s")


def time_pages(url: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for title, choices in PAGES.items():
            seconds = []
            for _ in range(ROUNDS):
                page = browser.new_page()
                start = time.monotonic()
                page.goto(url + choices)
                page.wait_for_selector("#figures[aria-busy=false]")
                seconds.append(time.monotonic() - start)
                page.close()
            print(f"  opening {title}: {spread(seconds, 2)} s")


def repeated(lines: Sequence[bytes], records: int) -> Iterator[bytes]:
    """Each with a `serial` of its own."""
    for serial, line in enumerate(islice(cycle(lines), records)):
        yield b'{"serial":%d,%b' % (serial, line[1:])


@click.command()
@click.option("--corpora", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--records", default=1_000_000)
@click.option("--only", type=click.Choice(CASES), multiple=True, default=CASES)
def main(corpora: Path, records: int, only: Sequence[str]) -> None:
    with running([KAKITE, "enrich", corpora / "fukui.jsonl"], stdout=subprocess.PIPE) as process:
        lines = process.stdout.readlines()
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        with (path := Path(scratch, "enriched.jsonl")).open("wb") as file:
            file.writelines(repeated(lines, records))
        if "shares" in only:
            time_shares(path)
        sources: dict[str, Sequence[object]] = {"file": [path], "ids": [path, "--id-field=serial"]}
        if "topic" in only:
            servers = stack.enter_context(Cluster()).bootstrap_servers
            (client := Client(servers)).create("enriched", PARTITIONS)
            values = enumerate(repeated(lines, records))
            client.send("enriched", (Sent(value, at % PARTITIONS) for at, value in values))
            sources["topic"] = ["--bootstrap-servers", servers, "--topic", "enriched"]
        for case in filter(sources.__contains__, only):
            print(f"dashboard, {case}", flush=True)
            time_dashboard(sources[case], Path(scratch, case), records)


if __name__ == "__main__":
    main()
