"""Runs the manual's examples. The words after a block's opening fence say what is done with it:

python, pycon    run as a script, or as a doctest
sh run           run by bash
text output      what the block before printed to standard output
python PATH      a copy of that file of the repository, which has a test of its own
sh               not run, but every flag of a kakite command in it must exist

A page's blocks run in order in one folder, which starts with demo/ and reviews.jsonl.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from demo.reviews import as_json_lines

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("models/*.md")])

_RUNNERS = {
    "python": [sys.executable],
    "pycon": [sys.executable, "-m", "doctest"],
    "sh run": ["bash", "-e", "-o", "pipefail"],
}
# A lone digit is a version or a rank more often than a rounded figure.
_FIGURE = re.compile(r"\d+\.\d+|\d\d+")
_CHECKSUM = re.compile(r"(?<=[a-z]-)[0-9a-f]{8}\b")
_reviews = cache(as_json_lines)


class ExampleError(Exception):
    pass


def tokens(page: Path) -> list[Token]:
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def blocks(page: Path) -> list[Token]:
    return [token for token in tokens(page) if token.type == "fence"]


def place(page: Path, block: Token) -> str:
    return f"{page.name}:{block.map[0] + 1}"


def true_contents(page: Path, folder: Path) -> Iterator[tuple[Token, str]]:
    """Runs a page in `folder`. Gives each block that shows an output or a file, and the truth."""
    (folder / "demo").symlink_to(ROOT / "demo")
    (folder / "reviews.jsonl").write_text(_reviews(), "utf-8")
    printed = None
    for block in blocks(page):
        if block.info in _RUNNERS:
            done = _run(block, folder)
            if done.returncode:
                raise ExampleError(f"{place(page, block)} failed:\n{done.stdout}{done.stderr}")
            printed = done.stdout
        elif block.info.endswith(" output"):
            if printed is None:
                raise ExampleError(f"{place(page, block)} follows no block that is run")
            yield block, printed
        elif block.info.startswith("python "):
            yield block, (ROOT / block.info.removeprefix("python ")).read_text("utf-8")


def alike(shown: str, printed: str) -> bool:
    """Equal but for spacing, and what the CPU changes: a figure's last digit, and a model's id."""
    shown, printed = (_CHECKSUM.sub("", text) for text in (shown, printed))
    if _FIGURE.sub("#", shown).split() != _FIGURE.sub("#", printed).split():
        return False
    figures = (map(Decimal, _FIGURE.findall(text)) for text in (shown, printed))
    gaps = (one - other for one, other in zip(*figures, strict=True))
    return all(gap.as_tuple().digits in ((0,), (1,)) for gap in gaps)


def _run(block: Token, folder: Path) -> subprocess.CompletedProcess[str]:
    script = folder / "block.txt"
    script.write_text(block.content, "utf-8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        [*_RUNNERS[block.info], script],
        cwd=folder,
        env=os.environ | {"PATH": path},
        input="",
        capture_output=True,
        encoding="utf-8-sig",  # a terminal shows no byte-order mark either
    )
