import orjson
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from kakite.audiences.read.entry import Entry
from kakite.audiences.read.rows import RowReader
from kakite.audiences.settings import TallySettings
from kakite.audiences.tally.tally import Tally
from kakite.cli.main import main
from kakite.errors import KakiteError
from tests.audiences.world import entries, lines, numbers, report, report_of, writers

POOL = writers(60)
AREAS = ["海辺", "駅前", "Ｂ, c", None, "本館(1)", "別館(1)", ["駅前", "山"]]
RATINGS = [1, "2", "★★★", 4.0, None, "不満"]
TIMES = ["2025-12-31T15:00Z", "2026/3/31 23:59", "令和8年4月1日", "2026年6月", "2026-07-01", None]


def reader_of(values, *where, **given):
    reader = RowReader(TallySettings.check({"where": where, **given}), None)
    batch = reader.read(entries([POOL[0] | {"x": value} for value in values]))
    return reader, [entry.position - 1 for entry in batch.entries]


@pytest.mark.parametrize(
    ("values", "where", "kept"),
    [
        (AREAS, "x=海辺", [0]),
        (AREAS, " x ＝ 海辺、駅前", [0, 1, 6]),
        (AREAS, "x!=海辺,駅前", [2, 3, 4, 5]),
        (AREAS, "x=b,c", [2]),
        (AREAS, "x=本館(1)", [4]),
        (AREAS, "x=", [3]),
        (AREAS, "x!=", [0, 1, 2, 4, 5, 6]),
        (RATINGS, "x<=2", [0, 1, 5]),
        (RATINGS, "x≦不満", [0, 1, 5]),
        (RATINGS, "x<2", [0]),
        (RATINGS, "x>3", [3]),
        (RATINGS, "x=3,4", [2, 3]),
        (RATINGS, "x=2..3", [1, 2, 5]),
        (RATINGS, "x=3..", [2, 3]),
        ([101, 102, 101102], "x=101,102", [0, 1]),
        ([1, 1500, 2500], "x=1,000..2,000", [1]),
        (TIMES, "x=2026", [0, 1, 2, 3, 4]),
        (TIMES, "x<=2026-03-31", [0, 1]),
        (TIMES, "x>2026-03", [2, 3, 4]),
        (TIMES, "x<2026-03-31T12:00", [0]),
        (TIMES, "x=2026-Q2", [2, 3]),
        (TIMES, "x=2026年4月..2026年6月", [2, 3]),
        (TIMES, "x!=2026-Q2", [0, 1, 4, 5]),
    ],
)
def test_a_condition_keeps_the_records_that_meet_it(values, where, kept):
    reader, found = reader_of(values, where, mean_map="不満=2")
    assert (found, reader.unread.counts, reader.filter.unmatched) == (kept, {}, [])


def test_the_time_of_a_record_is_its_time_field_or_its_timestamp():
    assert reader_of([20260401, 20250401], "@time>=2026", time_field="x")[1] == [0]
    reader = RowReader(TallySettings.check({"where": "@time=2026", "topic": "t"}), None)
    new_year = 1_767_193_200_000  # in Tokyo
    sent = [each._replace(time=new_year - 1 + at) for at, each in enumerate(entries(POOL[:2]))]
    assert reader.read(sent).entries == sent[1:]
    with pytest.raises(KakiteError, match="needs --time-field"):
        reader_of([], "@time=2026")


@pytest.mark.parametrize(
    ("value", "where", "why"),
    [
        ("よい", "x<3", "no number"),
        ("昨日", "x<2026-04", "no time"),
        ("2026年", "x<2026-04", "partly"),
    ],
)
def test_a_value_that_cannot_be_compared_is_left_out_and_counted(value, where, why):
    reader, kept = reader_of([value], where)
    assert kept == []
    assert why in next(reader.unread.news())
    assert not reader_of([value], where, "id=other")[0].unread.counts


@pytest.mark.parametrize("where", ["x", "=3", "x<", "x<=high", "@time=soon"])
def test_a_wrong_condition_is_refused_before_any_record(where):
    with pytest.raises(KakiteError, match=f"--where '{where}'"):
        RowReader(TallySettings.check({"where": where, "topic": "t"}), None)


def test_what_matches_nothing_is_named():
    assert reader_of([1, 2], "x>0", "x>5")[0].filter.problem.endswith("meets --where 'x>5'")
    assert "'x=1' and --where 'x=2'" in reader_of([1, 2], "x=1", "x=2")[0].filter.problem
    some = reader_of(AREAS, "x=海辺,駅まえ")[0].filter
    assert (some.problem, len(some.unmatched)) == (None, 1)
    assert some.unmatched[0].endswith("'駅まえ'")


def test_the_command_names_a_misspelt_field_and_splits_a_variable_at_semicolons(tmp_path):
    path = tmp_path / "enriched.jsonl"
    path.write_bytes(lines([each | {"rating": at % 5} for at, each in enumerate(POOL)]))
    arguments = ["shares", str(path), "--output-format", "json"]
    wrong = CliRunner().invoke(main, [*arguments, "--where", "ratng<2"])
    assert "no record has the field ratng (did you mean rating?)" in wrong.output
    right = CliRunner().invoke(main, arguments, env={"KAKITE_WHERE": "rating=1,2,3; rating<3"})
    assert orjson.loads(right.stdout)["groups"][0]["records"] == 24


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 7), st.integers(1, 5)), max_size=30), st.booleans())
def test_an_edit_moves_a_record_into_or_out_of_the_filter(edits, by_id):
    log = [*((at, 1) for at in range(len(POOL))), *edits]
    stream = [
        Entry("t", 0, orjson.dumps(POOL[at] | {"x": x}), "t", b"%d" % at, compacted=not by_id)
        for at, x in log
    ]
    tally = Tally(TallySettings.check({"where": "x<=2", "id_field": "id" if by_id else None}), None)
    for start in range(0, len(stream), 4):
        tally.add(stream[start : start + 4])
    expected = report([POOL[at] | {"x": x} for at, x in dict(log).items() if x <= 2], where="x<=2")
    assert numbers(report_of(tally).segments()) == pytest.approx(
        numbers(expected.segments()), abs=2e-4
    )
