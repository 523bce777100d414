"""The README's picture of the dashboard: `python -m docs.make_picture --corpora DIR`.

It shows Fukui's reported writers, read by a model that has not seen them and with no declared
labels. Chromium needs a Japanese font, such as Noto Sans CJK.
"""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import orjson
from playwright.sync_api import sync_playwright

from benchmarks import corpora
from benchmarks.speed.measure import KAKITE, running

PICTURE = Path(__file__).with_name("images") / "dashboard.png"
FLAGS = (
    *("--by", "area", "--time-field", "time", "--writer-field", "writer"),
    *("--mean-field", "rating", "--mean-field", "nps", "--field-name", "area=Area"),
    *("--field-name", "rating=Rating", "--field-name", "nps=Recommendation"),
    *("--audience", "female,40-49", "--audience", "male,60+", "--audience", "10-39"),
)
WIDTH = 1200


def screenshot(url: str) -> bytes:
    """From the top of the page to the end of the table of areas."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(locale="en-US", viewport={"width": WIDTH, "height": 900})
        page.goto(url)
        page.wait_for_selector("#status.live", timeout=120_000)
        last = page.locator("#segments").bounding_box()
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": last["y"] + last["height"] + 12}
        return page.screenshot(full_page=True, clip=clip)


@click.command(help=__doc__)
@click.option("--corpora", "folder", required=True, type=click.Path(True, path_type=Path))
def main(folder: Path) -> None:
    model = corpora.stream_model(folder, tuning=False)
    reviews = b"\n".join(map(orjson.dumps, corpora.stream(folder, "fukui", tuning=False)))
    with TemporaryDirectory() as scratch:
        enrich = [KAKITE, "enrich", "--model", model, "--output", "fukui.jsonl"]
        subprocess.run(enrich, input=reviews, cwd=scratch, check=True)
        serve = [KAKITE, "dashboard", "fukui.jsonl", "--model", model, "--port", 0, *FLAGS]
        with running(serve, stdout=subprocess.PIPE, cwd=scratch) as process:
            PICTURE.write_bytes(screenshot(process.stdout.readline().decode().strip()))


if __name__ == "__main__":
    main()
