"""Remembered writers in the library and in `enrich`."""

import pickle
from dataclasses import replace

import orjson
import pytest
from click.testing import CliRunner

from benchmarks.traffic import by_writers, reviews
from kakite import Enricher, KakiteError
from kakite.cli.main import main
from kakite.mix.state import UnusableStateError
from kakite.pipeline.pipeline import Pipeline
from kakite.pipeline.settings import PipelineSettings
from kakite.writers import saved
from kakite.writers.memory import Memory

KEY = "a key that only tests use"
SETTINGS = {"writer_field": "writer", "time_field": "time", "remember_writers": 3}
RECORDS = list(map(orjson.loads, by_writers(reviews(2300), writers=100)))


def enricher(**changes):
    return Enricher("reviews-fast", **SETTINGS | {"writer_key": KEY} | changes)


@pytest.fixture(scope="module")
def state():
    (first := enricher()).enrich_many(RECORDS[:100])
    return first.save()


def test_a_saved_enricher_goes_on_as_enrich_does_without_a_key(tmp_path):
    made, state = [], None
    for start in range(0, len(RECORDS), 700):
        made += (current := enricher(state=state)).enrich_many(RECORDS[start : start + 700])
        state = current.save()
    (path := tmp_path / "reviews.jsonl").write_bytes(b"\n".join(map(orjson.dumps, RECORDS)))
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in SETTINGS.items()]
    result = CliRunner().invoke(main, ["enrich", str(path), "--model=reviews-fast", *flags])
    assert list(map(orjson.loads, result.stdout_bytes.splitlines())) == made
    assert not any(secret.encode() in state for secret in (KEY, RECORDS[-1]["writer"]))


def test_writers_are_never_saved_without_a_key_or_beside_it(state):
    with pytest.raises(KakiteError, match="give writer_key"):
        enricher(writer_key=None).save()
    with pytest.raises(KakiteError, match="beside their key"):
        pickle.dumps(enricher())
    with pytest.raises(KakiteError, match="not the key"):
        enricher(state=state, writer_key=KEY + "!")
    with pytest.raises(KakiteError, match="16 characters or more, in writer_key"):
        enricher(writer_key="short")


def test_a_forgotten_writer_is_a_stranger_and_is_not_saved(state):
    current, record = enricher(state=state, prior="fixed"), RECORDS[100] | RECORDS[99]
    record["text"] = RECORDS[100]["text"]
    stranger = enricher(prior="fixed")
    assert str(current.explain(record)) != str(stranger.explain(record))
    assert current.save() == enricher(state=state, prior="fixed").save()
    assert current.forget(record["writer"]) > 0
    assert enricher(state=current.save()).forget(record["writer"]) == 0
    gender = (each.enrich(record)["kakite"]["gender"]["p"] for each in (current, stranger))
    assert next(gender) == next(gender)


def test_state_passes_between_enrichers_that_do_and_do_not_remember(state, caplog):
    prior = Enricher("reviews-fast", state=state).save()
    assert (prior, caplog.messages) == (saved.prior_in(state), [])
    assert enricher(state=prior).forget(RECORDS[0]["writer"]) == 0
    assert enricher(state=state[:-9] + state[-8:]).forget(RECORDS[0]["writer"]) == 0
    assert caplog.messages.count("writers set aside") == 2


def test_notes_outlast_a_new_calibration_and_are_read_under_it(state):
    pipeline = Pipeline(PipelineSettings(model="reviews-fast", **SETTINGS))
    gender, age = pipeline.model.attributes
    shifted = replace(gender.calibration, offsets=gender.calibration.offsets + [1, 0])  # noqa: RUF005
    adapted = replace(
        pipeline.model, attributes=(replace(gender, calibration=shifted), age), checksum="new"
    )
    remarks = pipeline.score(pipeline.read(RECORDS[:200])).remarks
    saved.unpack(state, memory := Memory(adapted, 3, KEY.encode()), "writer")
    expected = Memory(adapted, 3).observe(remarks).history.evidence[100:]
    assert memory.observe(remarks[100:]).history.evidence.tolist() == expected.tolist()

    retrained = replace(pipeline.model, weights=pipeline.model.weights * 2)
    for model, field in (retrained, "writer"), (adapted, "another"):
        with pytest.raises(UnusableStateError, match=r"other weights|another field"):
            saved.unpack(state, Memory(model, 3, KEY.encode()), field)


def test_a_key_may_be_bytes(state):
    assert enricher(state=state, writer_key=KEY.encode()).forget(RECORDS[0]["writer"]) > 0


def test_true_does_not_pass_for_one_day():
    with pytest.raises(KakiteError, match="--remember-writers: give a number of days"):
        enricher(remember_writers=True)


def test_times_that_cannot_be_read_are_counted_in_a_warning(caplog):
    times = "last spring", "昨日", "", None, "2026-04-01"
    enricher().enrich_many([RECORDS[0] | {"time": time} for time in times])
    [warning] = caplog.messages
    assert warning.startswith("the field time is no")
    assert ("(2 records" in warning, "spring" in warning) == (True, False)
