"""Runs the manual. The words after a block's opening fence say what is done with it:

python, pycon    run as a script, or as a doctest
sh run           run by bash
text output      compared with what the block before printed; `...` matches anything
python PATH      compared with that file of the repository, which has a test of its own
sh               not run, but every flag of a kakite command in it must exist

A page's blocks run in order in one folder, which starts with demo/ and reviews.jsonl.
"""

import doctest
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from demo.reviews import stream_of
from docs import make_settings
from kakite.cli.main import COMMANDS, main

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*.md")])
RUNNERS = {
    "python": [sys.executable],
    "pycon": [sys.executable, "-m", "doctest", "-o", "ELLIPSIS"],
    "sh run": ["bash", "-e", "-o", "pipefail"],
}
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text())


def blocks(page):
    return [token for token in tokens(page) if token.type == "fence"]


def anchors(page):
    found = tokens(page)
    titles = (found[at + 1].content for at, each in enumerate(found) if each.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def run_examples(page, folder):
    (folder / "demo").symlink_to(ROOT / "demo")
    lines = (json.dumps(review, ensure_ascii=False) + "\n" for review in stream_of(2000))
    (folder / "reviews.jsonl").write_text("".join(lines))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script, printed = folder / "block.txt", None
    for block in blocks(page):
        place, kind = f"{page.name}:{block.map[0] + 1}", block.info.strip()
        if kind in RUNNERS:
            script.write_text(block.content)
            done = subprocess.run(
                [*RUNNERS[kind], script],
                cwd=folder,
                env=os.environ | {"PATH": path},
                input="",
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, f"{place} failed:\n{done.stdout}{done.stderr}"
            printed = done.stdout
        elif kind.endswith(" output"):
            assert printed is not None, f"{place} follows no block that is run"
            same = doctest.OutputChecker().check_output(block.content, printed, LOOSELY)
            assert same, f"{place} differs from what was printed:\n{printed}"
        elif kind.startswith("python "):
            source = (ROOT / kind.removeprefix("python ")).read_text()
            assert block.content == source, f"{place} differs from its file"


@each_page
def test_the_examples_run_and_print_what_is_shown(page, tmp_path):
    run_examples(page, tmp_path)


@pytest.mark.parametrize(
    "markdown",
    [
        "```python\nimport nothing_of_the_kind\n```",
        "```pycon\n>>> 1 + 1\n3\n```",
        "```sh run\nfalse | cat\ntrue\n```",
        "```sh run\necho one\n```\n```text output\ntwo\n```",
        "```python examples/pandas_frame.py\nprint()\n```",
    ],
)
def test_a_wrong_example_is_caught(markdown, tmp_path):
    (tmp_path / "page.md").write_text(markdown)
    with pytest.raises(AssertionError, match=r"page\.md:\d"):
        run_examples(tmp_path / "page.md", tmp_path)


@each_page
def test_the_flags_of_commands_exist(page):
    shell = "".join(block.content for block in blocks(page) if block.info.startswith("sh"))
    calls = re.findall(rf"kakite ({'|'.join(COMMANDS)})\b([^|;&#\n]*)", shell.replace("\\\n", ""))
    for name, words in calls:
        options = main.get_command(None, name).params
        known = {"--help", *(flag for each in options for flag in each.opts + each.secondary_opts)}
        assert set(re.findall(r" (--[\w-]+)", words)) <= known, f"kakite {name}{words}"


@each_page
def test_links_within_the_repository_lead_somewhere(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    for link in filter(None, (each.attrGet("href") or each.attrGet("src") for each in inline)):
        if "://" not in link:
            path, _, anchor = unquote(link).partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_the_settings_reference_is_current():
    assert make_settings.PAGE.read_text() == make_settings.page(), "python -m docs.make_settings"
