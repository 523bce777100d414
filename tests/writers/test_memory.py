import random
from dataclasses import astuple

import numpy as np
import pytest

from kakite.errors import KakiteError
from kakite.pipeline.pipeline import Pipeline
from kakite.pipeline.settings import PipelineSettings
from kakite.records.record import Revision
from kakite.writers import memory as module
from kakite.writers.memory import BLOCK, CROWD, DAY_S, DEPTH, Memory, life_s
from kakite.writers.recalled import Recalled
from kakite.writers.sketch import ALIKE, agreement, sketch

DAYS = 30
NIL_UUID = "00000000-0000-0000-0000-000000000000"
START = 1_750_000_000
KANA = [chr(code) for code in range(ord("あ"), ord("ん"))]


def text(seed):
    return "".join(random.Random(seed).choices(KANA, k=40)) + "です。"


def record(writer, seed, day=0, **more):
    said = text(seed) if isinstance(seed, int) else seed
    return {"who": writer, "text": said, "at": START + round(day * DAY_S), **more}


@pytest.fixture(scope="module")
def pipeline():
    fields = {"writer_field": "who", "time_field": "at", "id_field": "id"}
    labels = "gender=gender", "age=age"
    return Pipeline(
        PipelineSettings(model="reviews-fast", remember_writers=DAYS, label_field=labels, **fields)
    )


@pytest.fixture
def memory(pipeline):
    return Memory(pipeline.model, DAYS)


@pytest.fixture
def recall(pipeline, memory):
    return lambda *rows: memory.observe(pipeline.score(pipeline.read(rows)).remarks).history


def test_a_record_recalls_its_writers_earlier_texts_within_the_span(pipeline, recall):
    rng = random.Random(0)
    rows = [record(f"w{rng.randrange(90)}", n, n / 4 + rng.random() * 5) for n in range(600)]
    history, evidence = recall(*rows), pipeline.score(pipeline.read(rows)).evidence
    for n, row in enumerate(rows):
        own = [m for m in range(n) if rows[m]["who"] == row["who"]]
        earlier = [m for m in own if abs(rows[m]["at"] - row["at"]) <= DAYS * DAY_S]
        weights = pipeline.model.reference.weight[evidence.band[earlier]]
        assert history.texts[n] == len(earlier)
        assert history.weight[n] == pytest.approx(weights.sum(), abs=0.01)
        assert history.evidence[n] == pytest.approx(evidence.log_ratio[earlier].sum(0), abs=0.01)
    assert history.texts.max() > 3


def test_neither_the_batching_nor_the_key_changes_what_is_recalled(pipeline):
    rng = random.Random(1)
    rows = [
        record(rng.randrange(200), rng.randrange(30), n / 20, id=rng.randrange(60))
        | {"gender": rng.choice(["f", None, None])}
        for n in range(2 * BLOCK + 500)
    ]
    remarks = pipeline.score(pipeline.read(rows)).remarks
    whole = Memory(pipeline.model, DAYS, b"one").observe(remarks)
    other = Memory(pipeline.model, DAYS, b"another")
    parts = [other.observe(remarks[start : start + 7]) for start in range(0, len(rows), 7)]
    np.testing.assert_equal(astuple(Recalled.joined(parts, pipeline.model)), astuple(whole))


@pytest.mark.parametrize(
    "again",
    [
        record("a", 1),
        record("a", f"<p>{text(1)}</p>\n"),
        record("a", text(1)[:20] + "本当に" + text(1)[20:]),
        record("a", 9, id="r1"),
        Revision(record("a", text(1)[:20] + text(9)[:20])),
    ],
    ids=["repeat", "markup", "light edit", "same id", "revision"],
)
def test_another_version_of_a_text_counts_once_and_is_no_evidence_for_itself(recall, again):
    history = recall(record("a", 1, id="r1"), record("a", 2, id="r2"), again, record("a", 3))
    assert history.texts.tolist() == [0, 1, 1, 2]
    second_alone = recall(record("b", 2), record("b", 3)).evidence[1]
    assert history.evidence[2].tolist() == second_alone.tolist()


def test_an_edit_of_a_review_that_is_not_remembered_replaces_no_other(recall):
    edit = Revision(record("a", 2, id="r2"))
    assert recall(record("a", 1, id="r1"), edit, record("a", 3)).texts.tolist() == [0, 1, 2]


def test_repeats_do_not_make_a_crowd(recall):
    repeats = [record("a", 1)] * 2 * CROWD
    assert recall(*repeats, record("a", 2)).texts[-1] == 1


def test_repeated_labels_with_no_text_push_no_text_out(recall):
    blanks = [record("a", "", gender="f")] * DEPTH
    assert recall(record("a", 1), *blanks, record("a", 2)).texts[-1] == 1


def test_the_latest_label_is_by_time_and_not_by_arrival(recall):
    history = recall(record("a", 1, 9, age=30), record("a", 2, 1, age=29), record("a", 3, 10))
    assert (history.declared[-1, 1], history.days[-1, 1]) == (2, 1)


def test_a_text_or_a_review_id_cannot_be_looked_up_without_the_key(pipeline):
    remarks = pipeline.score(pipeline.read([record("a", 1, id=7), record("b", 1, id=7)])).remarks
    notes = []
    for key in b"one", b"another":
        (memory := Memory(pipeline.model, DAYS, key)).observe(remarks)
        notes += map(memory.notes.get, (1, 2))
    assert len({note.sketch for note in notes}) == len({note.review for note in notes}) == 4


def test_an_edit_that_empties_a_review_takes_back_its_evidence(recall):
    assert recall(record("a", 1, id=7), record("a", "", id=7), record("a", 2)).texts[-1] == 0


def test_sketches_tell_light_edits_from_other_texts():
    texts = [text(seed) for seed in range(300)]
    edited = [each[:10] + "宿" + each[11:] for each in texts]
    own, near = sketch(texts).tolist(), sketch(edited).tolist()
    assert min(map(agreement, own, near)) >= ALIKE > max(map(agreement, own, own[1:]))
    assert own[:3] == [sketch([each])[0] for each in texts[:3]]


def test_an_unscored_text_adds_only_its_labels(recall, memory):
    rows = record("a", "Nice.", gender="f"), record("a", "", 2, age=34), record("b", "Nice.")
    history = recall(*rows, record("a", 1, 5))
    assert (history.texts[-1], memory.notes.writers) == (0, 1)
    assert (history.declared[-1].tolist(), history.days[-1].tolist()) == ([0, 2], [5, 3])


def test_a_label_outlasts_repeats_and_many_texts_but_not_the_span(recall):
    later = [record("a", n, 1) for n in range(3 * DEPTH)]
    history = recall(record("a", 0, gender="m"), *later, record("a", 99, DAYS + 0.5))
    assert history.declared[:, 0].tolist() == [-1, *[1] * len(later), -1]
    assert history.texts.max() == DEPTH


@pytest.mark.parametrize(
    "name",
    [None, "", " ", 0, -1, "-", "N/A", "Guest", "匿名さん", "(unknown)", False, {}, 1e20, NIL_UUID],
)
def test_a_placeholder_is_nobody(recall, memory, name):
    assert not recall(record(name, 1), record(name, 2)).texts.any()
    assert memory.notes.writers == 0


@pytest.mark.parametrize("name", [1, 10, "0a", "guest7", "nana", "匿名の旅人", 2**63 + 1])
def test_an_ordinary_id_is_somebody(recall, name):
    assert recall(record(name, 1), record(str(name), 2)).texts.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("field", "first", "second", "texts"),
    [("gender", "f", "m", 0), ("age", 25, 45, 0), ("age", 29, 30, 2)],
)
def test_an_id_whose_labels_contradict_recalls_nothing(recall, field, first, second, texts):
    rows = record("a", 1, **{field: first}), record("a", 2, **{field: second}), record("a", 3)
    history = recall(*rows)
    assert (history.texts[-1], history.declared[-1].max()) == (texts, 2 if texts else -1)


def test_an_id_with_a_crowds_number_of_texts_recalls_nothing(recall):
    busy = recall(*(record("999", n, n / 100) for n in range(2 * CROWD))).texts
    steady = recall(*(record("a", n, n / 2) for n in range(2 * CROWD))).texts
    assert (busy[CROWD - 1], busy[-CROWD // 2 :].max(), steady[-1]) == (DEPTH, 0, DEPTH)


@pytest.mark.parametrize("stray", ["1970-01-01", "2099-01-01", "0001-02-01", "9999-01-01"])
def test_a_stray_time_neither_wipes_the_memory_nor_lasts(recall, memory, stray):
    strays = [record(f"s{n}", 0) | {"at": stray} for n in range(BLOCK - 2)]
    history = recall(record("a", 1), record("a", 2) | {"at": stray}, *strays, record("a", 3))
    assert history.texts[[1, -1]].tolist() == [0, 1]
    recall(*(record(f"w{n}", 0, DAYS + 1) for n in range(2 * BLOCK)))
    assert memory.notes.writers == 2 * BLOCK


def test_an_undated_record_takes_the_time_of_the_one_before(recall):
    undated = record("a", 2) | {"at": None}
    rows = record("a", 1), undated, record("b", 1, DAYS + 1), undated | {"text": text(3)}
    assert recall(*rows).texts.tolist() == [0, 1, 0, 0]


def test_notes_leave_an_idle_memory_by_the_clock(pipeline):
    now = START
    memory = Memory(pipeline.model, DAYS, clock=lambda: now)
    memory.observe(pipeline.score(pipeline.read([record("a", 1) | {"at": "2099-01-01"}])).remarks)
    for now, writers in (START + life_s(DAYS), 1), (START + life_s(DAYS) + 1, 0):  # noqa: B007
        memory.expire()
        assert memory.notes.writers == writers


def test_past_its_capacity_the_least_recently_seen_are_forgotten(recall, memory, monkeypatch):
    monkeypatch.setattr(module, "CAPACITY", 4)
    recall(*(record(name, n) for n, name in enumerate("abcade")))
    kept = [name for name in "abcde" if memory.notes.of(memory.hasher(name.encode())[0])]
    assert kept == list("acde")


def test_a_writer_field_alone_remembers_nobody(pipeline):
    alone = Pipeline(PipelineSettings(model="reviews-fast", writer_field="who"))
    assert alone.score(alone.read([record("a", 1)])).remarks is None
    with pytest.raises(KakiteError, match="--remember-writers needs --writer-field"):
        PipelineSettings.check({"remember_writers": 30})
