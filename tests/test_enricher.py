import json

import pytest

from demo.reviews import stream_of
from kakite import Enricher, KakiteError


def test_dicts_get_what_bytes_get(pipeline):
    records = list(stream_of(300))
    values = [json.dumps(record).encode() for record in records]
    [outputs] = pipeline.enrich([(pipeline.tracker("test"), values)]).outputs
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


@pytest.mark.parametrize(
    ("records", "message"),
    [
        (["満足", 5], "record 1 is a number"),
        (["満足", {"text": 5}], "record 1: the field text is a number"),
        ("満足", "pass a single one to enrich"),
    ],
)
def test_a_bad_record_is_named_and_changes_nothing(records, message):
    enricher = Enricher()
    before = enricher.save()
    with pytest.raises(KakiteError, match=message):
        enricher.enrich_many(records)
    assert enricher.save() == before
