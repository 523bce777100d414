import logging
from copy import copy
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from kakite.mix.blocks import BLOCK
from kakite.mix.rounding import rounded
from kakite.records.estimates import Prior
from tests.mix.world import DIMENSIONS, HOME, PET, World, write

UNMOVED = (Prior(PET.prior), Prior(HOME.prior))
DOGS = (0.15, 0.85)


def dogs(belief):
    return belief.priors[0].mix[1]


def logged(caplog, message):
    return [record for record in caplog.records if record.message == message]


@pytest.mark.parametrize("seed", range(3))
def test_a_changed_mix_is_followed_and_the_other_attribute_left_alone(world, seed):
    last = world.follow(write(3000, pet=DOGS, seed=seed))[-1]
    assert dogs(last) == pytest.approx(0.85, abs=0.08)
    assert last.priors[1].mix == pytest.approx(HOME.prior, abs=0.03)
    assert last.domain == "ok"


def test_an_attribute_of_three_classes_is_followed(world):
    last = world.follow(write(3000, home=(0.1, 0.2, 0.7)))[-1]
    assert last.priors[1].mix == pytest.approx((0.1, 0.2, 0.7), abs=0.08)


@pytest.mark.parametrize("seed", range(3))
def test_an_unchanged_mix_seldom_leaves_the_training_prior(world, seed):
    beliefs = world.follow(write(10_000, seed=seed))
    assert np.mean([belief.priors == UNMOVED or dogs(belief) == 0.4 for belief in beliefs]) > 0.8
    assert np.mean([abs(dogs(belief) - 0.4) for belief in beliefs]) < 0.01


def test_a_sudden_change_is_detected_and_followed_within_800_records(world, caplog):
    caplog.set_level(logging.INFO)
    beliefs = world.follow(write(4000, pet=DOGS) + write(800, pet=(0.9, 0.1)))
    assert dogs(beliefs[3999]) > 0.75
    assert dogs(beliefs[-1]) < 0.25
    assert "change" in {line.cause for line in logged(caplog, "prior rebalanced")}


def test_new_wording_is_reported_once_and_not_taken_for_a_new_mix(world, caplog):
    texts = write(2000) + write(3000, reworded=0.3)
    assert texts.scores.p[0][2000:, 1].mean() > 0.45
    beliefs = world.follow(texts)
    assert [beliefs[i].domain for i in (0, 1999, 3000)] == ["unknown", "ok", "shifted"]
    assert dogs(beliefs[-1]) == pytest.approx(0.4, abs=0.04)
    (line,) = [line for line in logged(caplog, "domain changed") if line.domain == "shifted"]
    assert line.levelname == "WARNING"
    assert "kakite adapt" in line.advice


def test_the_domain_recovers_with_the_wording(world):
    beliefs = world.follow(write(2000, reworded=0.3) + write(1600))
    assert (beliefs[1999].domain, beliefs[-1].domain) == ("shifted", "ok")


def test_keeping_only_short_texts_is_no_change_of_audience(world):
    texts = write(6000)
    short = texts[texts.scores.length == 10]
    assert short.labels[:, 0].mean() > 0.5
    last = world.follow(short)[-1]
    assert (last.domain, dogs(last)) == ("ok", pytest.approx(0.4, abs=0.04))


def test_declared_labels_move_the_prior_where_the_wording_cannot_be_trusted(world):
    texts = write(3000, pet=(0.9, 0.1), reworded=0.5)
    assert dogs(world.follow(texts)[-1]) > 0.35
    assert dogs(world.follow(texts.declaring(every=25))[-1]) == pytest.approx(0.1, abs=0.08)


@pytest.mark.parametrize("row", [0, BLOCK - 1, BLOCK, 3 * BLOCK - 1])
def test_a_label_affects_only_later_records(world, row):
    texts = write(400, pet=DOGS).declaring(every=1)
    silent = texts.saying(declared=np.where(np.arange(400)[:, None] < row, texts.labels, -1))
    trip = np.arange(400)[:, None] % 3 + 1
    first, second = (world.read(world.tracker(), x.saying(context=trip)) for x in (texts, silent))
    np.testing.assert_array_equal(first.p[: row + 1], second.p[: row + 1])


def test_a_starting_prior_holds_until_the_stream_contradicts_it(world):
    start = {"pet": DOGS}
    agreeing = world.follow(write(3000, pet=DOGS), start=start)
    assert agreeing[0].priors == (Prior(DOGS), Prior(HOME.prior))
    assert np.mean([dogs(belief) == 0.85 for belief in agreeing]) > 0.8
    assert dogs(world.follow(write(3000), start=start)[-1]) == pytest.approx(0.4, abs=0.08)


def test_a_starting_prior_holds_when_the_wording_cannot_be_trusted(world):
    last = world.follow(write(3000, pet=DOGS, reworded=-0.6), start={"pet": DOGS})[-1]
    assert last.priors[0] == Prior(DOGS)


def test_a_fixed_prior_never_moves_and_still_reports_the_domain(world):
    texts = write(1500, pet=DOGS) + write(1500, reworded=0.3)
    beliefs = world.follow(texts.declaring(every=2), fixed=True)
    assert {belief.priors for belief in beliefs} == {UNMOVED}
    assert (beliefs[1499].domain, beliefs[-1].domain) == ("ok", "shifted")


def test_a_quiet_partition_stays_at_its_starting_prior(world):
    beliefs = world.follow(write(BLOCK, pet=(0, 1)).declaring(every=1))
    assert {(belief.domain, belief.priors) for belief in beliefs} == {("unknown", UNMOVED)}


@pytest.mark.parametrize("real_between", [0, 1, 9, 150])
def test_a_flood_of_one_text_counts_once(world, real_between):
    texts = write(3001).declaring(every=1)
    spam = texts.scores.p[0][:, 1].argmax()
    real = np.delete(np.arange(3001), spam)
    flood = np.insert(real, np.arange(0, 3000, real_between) if real_between else [0] * 5000, spam)
    flooded, clean = world.tracker(), world.tracker()
    world.feed(flooded, texts[flood])
    world.feed(clean, texts[np.append(spam, real)])
    assert (flooded.records, flooded.belief, flooded.drift) == (3001, clean.belief, clean.drift)


def test_texts_without_a_known_term_count_for_nothing(world):
    texts = write(1000, pet=DOGS).declaring(every=1)
    blank = csr_array(texts.scores.features.shape, dtype=np.float32)
    tracker = world.tracker()
    assert (
        len(world.feed(tracker, replace(texts, scores=replace(texts.scores, features=blank))))
        == 1000
    )
    assert tracker.save() == world.tracker().save()


def test_each_move_is_one_version_and_one_log_line(world, caplog):
    caplog.set_level(logging.INFO)
    beliefs = world.follow(write(2050, pet=DOGS) + write(2000, pet=(0.9, 0.1)))
    priors = list(dict.fromkeys(belief.priors[0] for belief in beliefs))
    lines = [line for line in logged(caplog, "prior rebalanced") if line.attribute == "pet"]
    assert [prior.version for prior in priors] == list(range(len(lines) + 1))
    for line, old, new in zip(lines, priors[:-1], priors[1:], strict=True):
        assert (tuple(line.old.values()), tuple(line.new.values())) == (old.mix, new.mix)
        assert old.mix != new.mix
        assert beliefs[line.records].priors[0] == new != beliefs[line.records - 1].priors[0]


def test_a_model_of_few_texts_is_followed_without_false_alarms():
    small = World(texts=150)
    assert "shifted" not in {belief.domain for belief in small.follow(write(5000))}
    assert dogs(small.follow(write(3000, pet=(0.02, 0.98)))[-1]) > 0.6


@settings(derandomize=True)
@given(st.lists(st.floats(0, 1), min_size=2, max_size=50).filter(lambda shares: sum(shares) > 0.01))
def test_a_prior_has_four_decimals_none_zero_and_sums_to_one(shares):
    mix = rounded(np.array(shares))
    assert all(share == round(share, 4) > 0 for share in mix)
    assert sum(mix) == pytest.approx(1, abs=1e-9)
    assert mix == pytest.approx(np.array(shares) / sum(shares), abs=1e-4 * len(shares))


def test_a_change_of_mix_is_measured_against_the_streams_own_wording(world):
    beliefs = world.follow(write(1500, reworded=0.3) + write(600, pet=DOGS, reworded=0.3))
    assert (beliefs[-1].domain, dogs(beliefs[1499])) == ("shifted", pytest.approx(0.4, abs=0.04))
    assert dogs(beliefs[-1]) == pytest.approx(0.85, abs=0.15)


def test_the_prior_does_not_wander_off_as_wording_comes_and_goes(world):
    tracker = world.tracker()
    for season in range(60):
        beliefs = world.feed(
            tracker, write(700, reworded=(0.3, 0.35, 0.25)[season % 3], seed=season)
        )
    assert dogs(beliefs[-1]) == pytest.approx(0.4, abs=0.08)


@pytest.mark.parametrize("seed", range(3))
def test_far_from_home_one_odd_block_does_not_move_the_prior(world, seed):
    usual, odd = write(3600, reworded=0.5, seed=seed), write(BLOCK, (0, 1), reworded=0.5, seed=seed)
    beliefs = world.follow(usual[:3000] + odd + usual[3000:])
    assert max(map(dogs, beliefs[3000:])) < 0.45


def test_scores_count_for_less_in_a_stream_whose_wording_wanders(world):
    def furthest_move(swing):
        seasons = (write(BLOCK, reworded=swing * (-1) ** at, seed=100 + at) for at in range(30))
        texts = reduce(add, seasons) + write(500, pet=(0.3, 0.7)) + write(500, seed=10)
        return max(map(dogs, world.follow(texts)[3000:]))

    assert furthest_move(swing=0.06) < furthest_move(swing=0) - 0.05


def test_those_who_declare_are_compared_with_the_others(world):
    texts = write(20_000, reworded=0.3)
    rates = np.where(texts.labels[:, :1] == 0, 0.02, 0.08)
    declares = np.random.default_rng(0).random(rates.shape) < rates
    assert texts.labels[declares[:, 0], 0].mean() > 0.7
    last = world.follow(texts.saying(declared=np.where(declares, texts.labels, -1)))[-1]
    assert 0.3 < dogs(last) < 0.55


def test_near_copies_count_once(world):
    texts = write(3000).declaring(every=1)
    rows = np.where(np.arange(3000) % 50, np.arange(3000), 0)
    stream, rng = texts[rows], np.random.default_rng(0)
    features = stream.scores.features.toarray() + rng.normal(0, 0.1, (3000, DIMENSIONS))
    edited = replace(
        stream.scores, fingerprint=texts.scores.fingerprint, features=csr_array(features)
    )
    tracker = world.tracker()
    world.feed(tracker, replace(stream, scores=edited))
    assert tracker.records == 3000 - 59


def test_one_writer_counts_once_and_texts_without_a_writer_all_count(world):
    tracker, numbers = world.tracker(), np.arange(1000)
    writers = np.select([numbers % 10 == 0, numbers % 10 == 1], [7, 0], 100 + numbers)
    world.feed(tracker, write(1000).saying(writer=writers))
    assert tracker.records == 1000 - 99


def test_a_bundle_that_only_guessed_its_mix_leaves_it_to_labels(world):
    unsure = np.zeros((5, 5))
    unsure[:2, :2] = 0.02 * np.array([[1, -1], [-1, 1]])
    guessed = copy(world)
    guessed.model = copy(world.model)
    guessed.model.reference = replace(world.model.reference, mix_covariance=unsure)
    texts = write(6000)
    sure, cautious = (
        x.read(x.tracker(), texts).decisions[0].verdict >= 0 for x in (world, guessed)
    )
    assert cautious[-1000:].mean() < 0.9 * sure[-1000:].mean()

    # The texts read as ever, and a third of the dogs' owners among them turn out to have cats.
    labels = texts.labels.copy()
    labels[::3, 0] = 0
    beliefs = guessed.follow(replace(texts, labels=labels).declaring(every=5))
    assert dogs(beliefs[-1]) == pytest.approx(labels[:, 0].mean(), abs=0.04)
