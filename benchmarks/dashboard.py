"""`kakite shares` and the dashboard after a million records.

    python -m benchmarks.dashboard --corpora DIR [--records N]

The records are Fukui's, enriched once and repeated, grouped by area and dated as they came.
"""

import shutil
import subprocess
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import click
import orjson
from playwright.sync_api import sync_playwright

from benchmarks.speed.measure import KAKITE, cpu_seconds, peak_mb, running, spread

FLAGS = ("--by", "area", "--time-field", "time")
OPENINGS = 5


def time_shares(path: Path) -> None:
    started, cpu, peak = time.monotonic(), 0.0, 0.0
    with running([KAKITE, "shares", path, *FLAGS]) as process:
        while process.poll() is None:
            cpu, peak = cpu_seconds(process), max(peak, peak_mb(process))
            time.sleep(0.05)
    if process.returncode:
        raise RuntimeError("kakite shares failed")
    print(f"shares: {time.monotonic() - started:.1f} s, {cpu:.1f} CPU s, {peak:.0f} MB")


def time_dashboard(path: Path, records: int) -> None:
    command = [KAKITE, "dashboard", path, *FLAGS, "--port", 0]
    with running(command, stdout=subprocess.PIPE) as process, sync_playwright() as playwright:
        url = process.stdout.readline().decode().strip()
        while orjson.loads(urlopen(url + "api/view").read())["entries"] < records:
            time.sleep(2)
        print(f"dashboard, reading: {cpu_seconds(process):.1f} CPU s")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for title, choices in (
            ("first page", ""),
            ("one area by day", "#segment=福井駅前 エリア&every=day"),
        ):
            seconds = []
            for _ in range(OPENINGS):
                page = browser.new_page()
                started = time.monotonic()
                page.goto(url + choices)
                page.wait_for_function("() => Chart.getChart('abstentions')")
                seconds.append(time.monotonic() - started)
                page.close()
            print(f"dashboard, {title}: {spread(seconds, 2)} s")
        print(f"dashboard, peak: {peak_mb(process):.0f} MB")


@click.command()
@click.option("--corpora", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--records", default=1_000_000)
def main(corpora: Path, records: int) -> None:
    with running([KAKITE, "enrich", corpora / "fukui.jsonl"], stdout=subprocess.PIPE) as process:
        lines = process.stdout.readlines()
    with TemporaryDirectory() as scratch:
        with (path := Path(scratch, "enriched.jsonl")).open("wb") as file:
            file.writelines(islice(cycle(lines), records))
        time_shares(path)
        time_dashboard(path, records)


if __name__ == "__main__":
    main()
