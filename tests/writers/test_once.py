"""History reaches the output, and nothing that reads the stream counts it a second time."""

import json
import random

import numpy as np
import pytest
from scipy.special import softmax

import kakite
from demo.reviews import stream_of
from kakite.pipeline.enrichment import Enrichment
from kakite.pipeline.explain import explain_next
from kakite.pipeline.pipeline import Pipeline
from kakite.pipeline.settings import PipelineSettings
from kakite.records.codecs.json_codec import JsonCodec

SETTINGS = {
    "model": "reviews-fast",
    "writer_field": "member",
    "label_field": ("gender=guest.gender",),
    "context_field": "hotel",
}


@pytest.fixture(scope="module")
def reviews():
    """Members are of one gender. A review without a declaration is anyone's."""
    chance = random.Random(0)
    found = list(stream_of(3000, seed=4))
    for each in found:
        gender = each["guest"]["gender"] if each["guest"] else chance.choice(["女性", "男性"])
        each["member"] = f"{gender}{chance.randrange(300)}"
    return found


def enriched(reviews, **settings):
    pipeline = Pipeline(PipelineSettings(**SETTINGS, **settings))
    tracker, values = pipeline.tracker(None), [json.dumps(each).encode() for each in reviews]
    return pipeline, tracker, Enrichment(pipeline, JsonCodec()).enrich([(tracker, values)])


@pytest.fixture(scope="module")
def off(reviews):
    return enriched(reviews)


@pytest.fixture(scope="module")
def on(reviews):
    return enriched(reviews, remember_writers=30)


def test_the_tracker_and_its_learners_learn_the_same(off, on):
    plain, remembering = (tracker for _, tracker, _ in (off, on))
    assert plain.learners[0].state.offsets
    assert plain.records < 2500
    # All that differs is what stands for each recent writer.
    remembering._repeats.writers = plain._repeats.writers
    assert remembering.save() == plain.save()


def test_shares_finds_the_same_gaps_though_history_widens_those_of_p():
    regulars = [
        each | {"member": f"{each['hotel']}{each['guest']['gender']}{at % 20}"}
        for at, each in enumerate(stream_of(6000, seed=5))
        if each["guest"]
    ]

    def gaps(days):
        enricher = kakite.Enricher("reviews-fast", writer_field="member", remember_writers=days)
        records = enricher.enrich_many(regulars)
        groups = kakite.shares(records, by="hotel").groups
        shown = [x["attributes"]["gender"]["classes"]["female"]["gap"]["value"] for x in groups]
        p = [(x["hotel"], p["female"]) for x in records if (p := x["kakite"]["gender"]["p"])]
        means = [np.mean([x for hotel, x in p if hotel == each["by"]["hotel"]]) for each in groups]
        return shown, np.std(means)

    (plain, narrow), (remembered, wide) = gaps(None), gaps(30)
    assert wide > 1.3 * narrow
    assert remembered == pytest.approx(plain, abs=0.02)


def test_a_declaration_judges_an_estimate_only_if_it_is_the_writers_first(reviews, off, on):
    first = {}
    for at, review in enumerate(reviews):
        if review["guest"]:
            first.setdefault(review["member"], at)
    judging, every = (np.flatnonzero(made.declared[:, 0] >= 0) for *_, made in (on, off))
    assert judging.tolist() == sorted(first.values())
    assert len(every) > len(judging) + 100


def test_a_records_own_declaration_is_not_in_its_estimate(reviews):
    record = {"member": reviews[0]["member"], "text": "部屋が広くて快適でした"}
    notes = [
        json.loads(
            enriched([*reviews[:50], record | {"guest": {"gender": own}}], remember_writers=30)[
                2
            ].outputs[0][-1]
        )["kakite"]
        for own in ("女性", "男性", None)
    ]
    assert notes[0] == notes[1] == notes[2]


def test_an_explanation_shows_what_history_has_added(reviews, off, on):
    record = {"member": next(x["member"] for x in reviews if x["guest"]), "text": "良い宿でした"}
    plain, remembered = (
        explain_next(pipeline, tracker, pipeline.read([record])).accounts
        for pipeline, tracker, _ in (off, on)
    )
    assert remembered[0].prior.max() > 0.98
    for alone, account in zip(plain, remembered, strict=True):
        assert alone.history is None
        assert softmax(np.log(alone.p) + account.history) == pytest.approx(account.p)
