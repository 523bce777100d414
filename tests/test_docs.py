"""The manual's examples, flags and links. docs/examples.py says how blocks are marked."""

import re
from urllib.parse import unquote

import pytest

from docs import make_settings
from docs.examples import PAGES, ROOT, ExampleError, alike, blocks, place, tokens, true_contents
from docs.update_examples import update
from kakite.cli.main import COMMANDS, main

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def anchors(page):
    found = tokens(page)
    titles = (found[at + 1].content for at, each in enumerate(found) if each.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def run_examples(page, folder):
    for block, truth in true_contents(page, folder):
        same = alike(block.content, truth) if "output" in block.info else block.content == truth
        assert same, f"{place(page, block)} needs `python -m docs.update_examples`:\n{truth}"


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
        "```sh run\necho one two\n```\n```text output\none ...\n```",
        "```text output\none\n```",
        "```python examples/sklearn_pipeline.py\nprint()\n```",
    ],
)
def test_a_wrong_example_is_caught(markdown, tmp_path):
    (tmp_path / "page.md").write_text(markdown)
    with pytest.raises((AssertionError, ExampleError), match=r"page\.md:\d"):
        run_examples(tmp_path / "page.md", tmp_path)


@pytest.mark.parametrize(
    ("shown", "printed", "same"),
    [
        ("p  0.8014", "p 0.8015", True),
        ("0.8", "0.7999", True),
        ("79 (71–87)", "80 (71–87)", True),
        ("hotels-afc387a5,", "hotels-d0ff3237,", True),
        ("hotels-afc387a5,", "guests-afc387a5,", False),
        ("0.8014", "0.8016", False),
        ("0.8014", "0.8114", False),
        ("0.8", "0.7001", False),
        ("+0.25", "-0.25", False),
        ("version 1", "version 2", False),
        ("0.5", "0.5 0.5", False),
    ],
)
def test_only_a_last_digit_or_a_checksum_may_differ(shown, printed, same):
    assert alike(shown, printed) == same


def test_updating_rewrites_each_output_and_nothing_else(tmp_path):
    form = "# A\n\n```sh run\nseq 2\n```\n```text output\n{}```\n\nB\n"
    page = tmp_path / "page.md"
    page.write_text(form.format("") + form.format("stale\n" * 3))
    update(page)
    assert page.read_text() == form.format("1\n2\n") * 2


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
