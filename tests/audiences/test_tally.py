import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kakite.audiences.layout import PROFILE
from kakite.audiences.read.entry import Entry
from kakite.audiences.read.wording import GOLDEN, OPENING, profile
from kakite.audiences.settings import TallySettings
from kakite.audiences.tally import tally as limits
from kakite.audiences.tally.tally import Tally
from kakite.errors import KakiteError
from tests.audiences.world import declare, entries, numbers, report, report_of, writers

POOL = [
    record | {"g": at % 2, "rating": at % 5}
    for at, record in enumerate(declare(writers(160), every=3))
]
SETTINGS = {"by": "g", "mean_field": "rating", "label_field": "gender=said"}


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.integers(0, 7), st.none() | st.integers(100, 159)), max_size=40),
    st.integers(1, 50),
)
def test_edits_and_tombstones_leave_what_the_latest_records_give(changes, batch_size):
    latest = dict(enumerate(POOL[:100]))
    log = [*latest.items(), *((name, at and POOL[at]) for name, at in changes)]
    stream = [
        Entry("test", 0, record and orjson.dumps(record | {"id": name}), "test", b"k%d" % name)
        for name, record in log
    ]
    tally = Tally(TallySettings.check(SETTINGS | {"id_field": "id"}), None)
    for start in range(0, len(stream), batch_size):
        tally.add(stream[start : start + batch_size])
    expected = report([record for record in dict(log).values() if record], **SETTINGS)
    assert numbers(report_of(tally).segments()) == pytest.approx(
        numbers(expected.segments()), abs=2e-4
    )


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.integers(0, 1), st.integers(0, 3), st.none() | st.integers(99, 159)),
        max_size=40,
    ),
    st.integers(1, 50),
)
def test_a_compacted_log_gives_what_compaction_leaves(changes, batch_size):
    def tallied(log):
        tally = Tally(TallySettings.check(SETTINGS), None)
        for start in range(0, len(log), batch_size):
            tally.add(log[start : start + batch_size])
        return [*tally.counted().extent.flat, *numbers(report_of(tally).segments())]

    values = [orjson.dumps(record | {"rating": at}) for at, record in enumerate(POOL)]
    values[99] = b"not JSON"
    log = [
        Entry(f"topic[{partition}]", 0, at and values[at], "", b"%d" % key, compacted=True)
        for partition, key, at in [*((0, at, at) for at in range(1, 99)), *changes]
    ]
    latest = {(entry.origin, entry.key): entry for entry in log}.values()
    left = [entry._replace(compacted=False) for entry in latest if entry.value]
    assert tallied(log) == pytest.approx(tallied(left), abs=2e-4)


def test_the_order_of_records_does_not_matter():
    forward, backward = report(POOL, **SETTINGS), report(POOL[::-1], **SETTINGS)
    assert numbers(forward.segments()) == pytest.approx(numbers(backward.segments()), abs=2e-4)


def test_a_tombstone_may_be_keyed_by_the_id_and_may_remove_the_last_record():
    tally = Tally(TallySettings(id_field="id"), None)
    tally.add([Entry("test", 0, None, "test", b"never seen"), Entry("test", 0, None, "test")])
    tally.add(entries(POOL[:1]))
    assert tally.counted() is not None
    tally.add([Entry("test", 1, None, "test", POOL[0]["id"].encode())])
    assert tally.counted() is None


def test_ids_past_64_bits_stay_apart_and_records_without_one_all_count():
    tally = Tally(TallySettings(id_field="n"), None)
    body = orjson.dumps(POOL[0])
    values = [b'{"n": %d,' % (10**24 + n % 3) + body[1:] for n in range(5)] + [body] * 2
    tally.add([Entry("test", 0, value, "test") for value in values])
    assert report_of(tally).whole()["records"] == 5


def dated(days):
    return entries([POOL[day] | {"at": 1_767_225_600 + day * 86_400} for day in range(days)])


def test_too_many_groups_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_GROUPS", 20)
    with pytest.raises(KakiteError, match="more than 20 groups"):
        Tally(TallySettings(time_field="at"), "day").add(dated(21))


def test_an_endless_tally_forgets_old_dates_and_keeps_the_totals(monkeypatch):
    monkeypatch.setattr(limits, "MAX_GROUPS", 20)
    monkeypatch.setattr(limits, "MAX_LIVE_SEGMENTS", 3)
    settings = TallySettings(time_field="at", by=("id",), id_field="id", min_size=1)
    tally = Tally(settings, "day", endless=True)
    for entry in dated(100) + dated(10):
        tally.add([entry])
        assert len(tally.counted().sums) <= 20
    found = report_of(tally)
    assert found.names == [("(others)",), ("0-0",), ("0-1",), ("0-2",)]
    assert found.periods("day", ("(others)",))[-1]["period"] == "2026-04-10"
    assert numbers(found.whole()) == pytest.approx(numbers(report(POOL[:100]).whole()), abs=2e-4)


@given(st.lists(st.text(max_size=30) | st.just("あ" * 1000), min_size=1, max_size=5))
def test_a_profile_counts_each_texts_opening_characters(texts):
    for text, counts in zip(texts, profile(texts), strict=True):
        buckets = [(ord(each) * int(GOLDEN) % 2**32 >> 12) % PROFILE for each in text[:OPENING]]
        assert counts.tolist() == [buckets.count(bucket) for bucket in range(PROFILE)]


@settings(max_examples=20)
@given(
    st.dictionaries(st.integers(0, 39), st.sampled_from(["0.5", None, 1.5, float("nan"), 10**400]))
)
def test_each_unsound_record_of_a_batch_is_named_and_the_rest_are_read(faults):
    records = writers(40)
    for at, number in faults.items():
        records[at]["kakite"]["age"]["p"]["age_40s"] = number
    batch = Tally(TallySettings(), None).add([Entry("f", *each, "") for each in enumerate(records)])
    assert [problem.split(":")[1] for problem in batch.problems] == list(map(str, sorted(faults)))
    sound = [each for at, each in enumerate(records) if at not in faults]
    assert [entry.value for entry in batch.entries] == sound
    for row, record in zip(batch.rows, sound, strict=True):
        assert row["p"][0] == pytest.approx(record["kakite"]["gender"]["p"]["female"])
