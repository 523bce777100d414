import json
import math
import pickle
import subprocess
import sys

import pandas as pd
import pytest

from benchmarks.traffic import offline
from demo.reviews import stream_of
from kakite import Enricher, KakiteError


def test_dicts_get_what_bytes_get(pipeline):
    records = list(stream_of(1100))
    values = [json.dumps(record).encode() for record in records]
    outputs = offline(pipeline, values)
    assert Enricher().enrich_many(records) == [json.loads(output) for output in outputs]
    assert all("kakite" not in record for record in records)


def test_a_text_becomes_a_record_whatever_the_text_field():
    assert Enricher(text_field="body").enrich("満足") == Enricher().enrich({"text": "満足"})


def test_saved_state_goes_on_exactly():
    records = [{**record, "declared": "male"} for record in stream_of(1200)]
    first = Enricher(label_field="gender=declared")
    first.enrich_many(records[:1050])
    second = Enricher(label_field="gender=declared", state=first.save())
    rest = second.enrich_many(records[1050:])
    assert rest == [first.enrich(record) for record in records[1050:]]
    assert rest[0]["kakite"]["gender"]["prior_version"] > 0


def test_a_pickle_keeps_the_settings_and_the_state():
    records = [{"body": record["text"], "declared": "male"} for record in stream_of(1200)]
    first = Enricher(text_field="body", label_field="gender=declared", precision="gender=0.7")
    first.enrich_many(records[:1050])
    second = pickle.loads(pickle.dumps(first))
    assert second.enrich_many(records[1050:]) == first.enrich_many(records[1050:])


@pytest.mark.parametrize("missing", [None, math.nan, pd.NA])
def test_a_missing_value_of_a_table_is_no_text_and_no_label(missing):
    enricher = Enricher(label_field="age=age")
    found = enricher.enrich_many([missing, {"text": missing, "age": missing}])
    assert [record["kakite"]["age"]["abstain_reason"] for record in found] == ["no_text"] * 2
    assert all(record["text"] is missing for record in found)


@pytest.mark.parametrize(
    ("records", "message"),
    [
        (["満足", 5], "record 1: it is a number"),
        (["満足", {"text": 5}], "record 1: the field text is a number"),
        (["満足", 0.5], "record 1: it is a number"),
        (pd.DataFrame({"text": ["満足"]}), "takes a column"),
        ("満足", "pass a single one to enrich"),
    ],
)
def test_a_bad_record_is_named_and_changes_nothing(records, message):
    enricher = Enricher()
    before = enricher.save()
    with pytest.raises(KakiteError, match=message):
        enricher.enrich_many(records)
    assert enricher.save() == before


def test_following_a_stream_does_not_wait_for_scipys_statistics():
    program = (
        "import sys, orjson, kakite; from benchmarks.traffic import reviews\n"
        "kakite.Enricher('reviews-fast').enrich_many(map(orjson.loads, reviews(1000)))\n"
        "print('river.stats' in sys.modules, 'scipy.stats' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"True", b"False"]
