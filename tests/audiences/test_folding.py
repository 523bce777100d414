"""A withheld segment's name appears nowhere."""

import json

import pytest
from click.testing import CliRunner

from kakite.cli.main import main
from kakite.dashboard.board import Board
from kakite.dashboard.question import Question
from kakite.dashboard.settings import DashboardSettings
from tests.audiences.world import declare, entries, lines, report, unscored, writers

SECRET, FOLDED = "秘密", "(small groups)"
LARGE = [
    *writers(300, 0.8, g="inn", h="a", at="2026-01-05", n=4),
    *writers(200, 0.5, seed=1, g="spa", h="a", at="2026-02-05", n=2),
    *writers(3, seed=2, g="spa", h="a", at="2026-03-05", n=5),
]
SMALL = [
    record | {"g": f"{SECRET}{at // 2}", "n": at % 5}
    for at, record in enumerate(writers(24, seed=3, h="a", at="2026-01-05"))
]


def summary(groups):
    return [
        (*group["by"].values(), group["records"], group["attributes"]["gender"]["status"])
        for group in groups
    ]


@pytest.mark.parametrize("output_format", ["table", "csv", "json"])
@pytest.mark.parametrize("more", [[], ["--by=h"], ["--time-field=at"]], ids=str)
def test_no_format_names_a_withheld_segment(tmp_path, output_format, more):
    (path := tmp_path / "in.jsonl").write_bytes(lines(LARGE + SMALL))
    flags = ["--by=g", *more, "--output-format", output_format, "--log-level=debug"]
    result = CliRunner().invoke(main, ["shares", str(path), *flags])
    assert SECRET not in result.output
    assert (result.exit_code, FOLDED in result.stdout, "spa" in result.stdout) == (0, True, True)


def test_folding_leaves_the_other_segments_figures_as_they_are():
    folded, apart = (
        report(LARGE + SMALL, "month", by="g", time_field="at", mean_field="n", min_size=size)
        for size in (3, 1)
    )
    assert (len(folded.names), len(apart.names)) == (3, 14)
    assert folded.segments()[:2] == apart.segments()[:2]
    assert folded.periods("month")[:2] == apart.periods("month")[:2]


def test_the_folded_row_has_its_own_records_figures_when_it_is_large_enough():
    last = report(LARGE + declare(SMALL), by="g", label_field="gender=said").segments()[-1]
    women = sum(record["said"] == "female" for record in SMALL)
    assert (summary([last]), last["folded"]) == ([(FOLDED, 24, "ok")], 12)
    assert last["attributes"]["gender"]["classes"]["female"]["share"]["value"] == women / 24
    assert summary(report(LARGE + SMALL[:9], by="g").segments())[-1] == (FOLDED, 9, "withheld")


def test_size_counts_known_records_and_writers():
    silent = unscored(writers(40, g=SECRET)) + writers(2, g=SECRET)
    assert summary(report(silent, by="g").segments()) == [(FOLDED, 42, "withheld")]
    prolific = writers(40, g=SECRET, who="me") + writers(40, seed=1, g="other", who="you")
    assert summary(report(prolific, by="g", writer_field="who").segments()) == [
        (FOLDED, 80, "withheld")
    ]
    assert report(writers(1, g="a"), by="g", writer_field="who", min_size=1).names == [("a",)]


def test_a_crossed_segment_loses_all_of_its_names_and_a_small_period_keeps_its_row():
    records = LARGE + writers(2, g="inn", h=SECRET, at="2026-01-05")
    assert summary(report(records, "month", by=("g", "h"), time_field="at").periods("month")) == [
        ("inn", "a", 300, "ok"),
        ("spa", "a", 200, "ok"),
        ("spa", "a", 3, "withheld"),
        (FOLDED, FOLDED, 2, "withheld"),
    ]


def test_a_real_segment_is_not_taken_for_the_folded_one():
    found = report(writers(60, g=FOLDED) + SMALL, by="g").segments()
    assert summary(found) == [(FOLDED, 60, "ok"), (f"({FOLDED})", 24, "few")]


def test_the_dashboard_does_not_tell_a_withheld_segment_from_none_at_all():
    board = Board(DashboardSettings(by=("g", "h"), time_field="at"))
    board.add(entries(LARGE + SMALL))
    withheld, unknown, folded = (
        board.view(Question(by="g", segment=name, every="month"))
        for name in (f"{SECRET}0", "no such segment", FOLDED)
    )
    assert SECRET not in json.dumps(withheld, ensure_ascii=False, default=str)
    assert withheld == unknown
    assert (folded["unknown_segment"], len(folded["periods"])) == (False, 1)
