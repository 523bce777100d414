"""Context, keys and writers, from a record's fields to the output and the saved state."""

import json
import zlib
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from benchmarks.traffic import offline
from demo.reviews import stream_of
from kakite import Enricher
from kakite.mix.keys import MOST
from kakite.model import bundle
from kakite.pipeline.pipeline import Pipeline
from kakite.pipeline.settings import PipelineSettings

LABELS = ("gender=guest.gender", "age=guest.age")
FIELDS = {"context_field": ("hotel", "trip.kind"), "key_field": "hotel", "writer_field": "id"}
TEXT = "料理がおいしかったです"


@pytest.fixture(scope="module")
def reviews():
    """Men travel on business."""
    return [
        each
        | {"trip": {"kind": "出張" if (each["guest"] or {}).get("gender") == "男性" else "観光"}}
        for each in stream_of(2500, seed=3)
    ]


@pytest.fixture(scope="module")
def taught(reviews):
    enricher = Enricher("reviews-fast", label_field=LABELS, **FIELDS)
    return enricher, enricher.enrich_many(reviews)


def test_the_library_and_the_codec_agree(reviews, taught):
    pipeline = Pipeline(PipelineSettings(model="reviews-fast", label_field=LABELS, **FIELDS))
    values = offline(pipeline, (json.dumps(each).encode() for each in reviews))
    assert list(map(json.loads, values)) == taught[1]


def test_an_explanation_shows_the_contexts_part_and_teaches_nothing(taught):
    saved = taught[0].save()
    business, plain = {"text": TEXT, "trip": {"kind": "出張"}}, {"text": TEXT}
    gender, alone = (taught[0].explain(each).accounts[0] for each in (business, plain))
    assert taught[0].save() == saved
    assert gender.context["trip.kind"][1] > 0.5
    assert not gender.context["hotel"].any()
    assert softmax(np.log(alone.p) + gender.context["trip.kind"]) == pytest.approx(gender.p)

    resumed = Enricher("reviews-fast", label_field=LABELS, **FIELDS, state=saved)
    published = resumed.enrich(business)["kakite"]["gender"]["p"]
    assert list(published.values()) == pytest.approx(gender.p, abs=1e-4)


@pytest.mark.parametrize("text", [TEXT, "主人と伺いました。お花が可愛かったです♪", "A fine hotel."])
def test_an_explanation_leads_from_the_records_prior_to_its_verdict(taught, text):
    resumed = Enricher("reviews-fast", label_field=LABELS, **FIELDS, state=taught[0].save())
    record = {"text": text, "trip": {"kind": "出張"}}
    accounts, published = resumed.explain(record).accounts, resumed.enrich(record)["kakite"]
    for account in accounts:
        estimate = published[account.name]
        verdict = [estimate.get(key) for key in ("label", "abstain_reason", "range")]
        assert [account.label, account.abstain_reason, account.range] == verdict
        reached = list(estimate["prior"].values()) + account.moves.sum(axis=0)
        assert reached == pytest.approx([*(estimate["p"] or estimate["prior"]).values()], abs=3e-4)


def test_a_bundle_can_carry_what_a_context_says(taught, tmp_path):
    model, learners = bundle.load("reviews-fast"), taught[0]._tracker.learners
    attributes = (
        replace(attribute, context=np.array([[x, *sums] for x, sums in each.state.sums.items()]))
        for attribute, each in zip(model.attributes, learners, strict=True)
    )
    path = tmp_path / "context.kakite"
    path.write_bytes(bundle.dump(replace(model, attributes=tuple(attributes))))
    enricher = Enricher(path, context_field="trip.kind")
    enriched = enricher.enrich_many({"trip": {"kind": kind}} for kind in ("出張", "観光"))
    business, leisure = (each["kakite"]["gender"]["prior"]["male"] for each in enriched)
    assert business > 0.6 > 0.2 > leisure


def test_state_holds_no_text_key_id_or_context_value(reviews, taught):
    saved, last = taught[0].save(), reviews[-1]
    for value in (last["text"][:4], last["hotel"], last["id"], last["trip"]["kind"]):
        assert not any(value.encode(codec) in saved for codec in ("utf-8", "utf-16-le"))


def test_state_stays_under_64_kb_when_everything_is_full():
    settings = {"context_field": "id", "key_field": "key", "writer_field": "id"}
    enricher, sizes = Enricher("reviews-fast", label_field=LABELS, **settings), []
    reviews = stream_of(18_000, seed=1)
    for _ in range(180):
        batch = [next(reviews) for _ in range(100)]
        keys = (zlib.crc32(each["id"].encode()) % (MOST + 1) or None for each in batch)
        enricher.enrich_many(x | {"key": key} for x, key in zip(batch, keys, strict=True))
        sizes.append(len(enricher.save()))
    assert 55_000 < max(sizes) < 64_000


@pytest.mark.parametrize("value", [None, "", 3, 2.5, True, ["a"], {"b": 1}, "\ud800", "x" * 10_000])
def test_any_value_can_be_a_context_a_key_or_a_writer(value):
    enricher = Enricher("reviews-fast", context_field="x", key_field="x", writer_field="x")
    assert enricher.enrich({"text": TEXT, "x": value})["kakite"]["gender"]["p"]


@pytest.mark.parametrize("setting", FIELDS)
def test_a_misspelt_field_is_reported(setting, caplog):
    Enricher("reviews-fast", **{setting: "hotle"}).enrich({"text": TEXT, "hotel": "a"})
    assert f"{setting}: no record has the field hotle (did you mean hotel?)" in caplog.text
