"""The statistics of history, on writers whose evidence is drawn from a known model."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import softmax

from demo.reviews import stream_of
from kakite.corpus.corpus import Labels
from kakite.evaluation.measures import calibration_error, reliability
from kakite.mix.history import BELIEVED, LEAST_SHARE, History, informed
from kakite.model.attribute import USUAL_WRITER_CORRELATION
from kakite.pipeline.pipeline import Pipeline
from kakite.pipeline.settings import PipelineSettings
from kakite.training.writers import writer_correlation

GENDER, AGE = slice(0, 2), slice(2, 8)
MALE, FORTIES = 1, 3


class Stream:
    """Some texts, as they would be read after 2,000 others of a shifted domain."""

    def __init__(self, texts=300, **settings):
        self.pipeline = pipeline = Pipeline(PipelineSettings(model="reviews-fast", **settings))
        tracker = pipeline.tracker(None)
        self.earlier = pipeline.score(pipeline.read(list(stream_of(2000, seed=1)))).evidence
        tracker.observe(self.earlier)
        self.scored = pipeline.score(pipeline.read([*stream_of(texts, seed=2), {"text": "黌黐"}]))
        self.held = tracker.in_force(self.scored.evidence.facts)
        self.plain = pipeline.follow(self.scored, self.held)

    def after(self, texts=0, each=0.0, declared=(-1, -1), days=0):
        """Every writer has so many average-sized `texts`, with this evidence in `each`."""
        rows = len(self.plain.p)
        count, evidence = np.full(rows, float(texts)), np.zeros((rows, 8)) + texts * np.array(each)
        labels = np.tile(declared, (rows, 1))
        history = History(count, count, evidence, labels, np.full((rows, 2), float(days)))
        return self.pipeline.follow(self.scored, self.held, history)


@pytest.fixture(scope="module")
def stream():
    return Stream()


@pytest.fixture(scope="module")
def fixed():
    return Stream(prior="fixed")


def log_odds(p):
    return np.log(p[..., 1] / p[..., 0])


def manly(size):
    return [0, size, *[0] * 6]


def test_a_stranger_is_read_as_without_the_memory(stream):
    made = stream.after()
    np.testing.assert_array_equal(made.p, stream.plain.p)
    np.testing.assert_array_equal(made.prior, stream.plain.prior)
    for new, old in zip(made.decisions, stream.plain.decisions, strict=True):
        np.testing.assert_equal(vars(new), vars(old))


@pytest.mark.parametrize(
    "history",
    [{"texts": 3, "each": manly(1)}, {"texts": 16, "each": manly(-25)}, {"declared": (1, 3)}],
)
@pytest.mark.parametrize("at", [0, 1])
def test_the_texts_own_evidence_can_be_read_from_any_record(stream, history, at):
    made, own = stream.after(**history), (GENDER, AGE)[at]
    stranger, prior = stream.plain.prior[:, own], made.prior[:, own]
    assert (prior >= np.minimum(stranger, LEAST_SHARE)).all()
    # As `shares` reads it: from the published numbers, and under a prior of its own.
    odds = made.decisions[at].units / prior * stranger
    assert np.abs(odds / odds.sum(axis=1, keepdims=True) - stream.plain.p[:, own]).max() < 0.02


def test_each_further_text_adds_less_and_the_sum_has_a_limit(fixed):
    correlation = fixed.pipeline.model.attributes[0].writer_correlation
    moves = [log_odds(fixed.after(n, manly(0.5)).prior[0]) for n in (0, 1, 2, 3, 1000)]
    moves = np.array(moves[1:]) - moves[0]
    expected = [BELIEVED * 0.5 * n / (1 + correlation * n) for n in (1, 2, 3, 1000)]
    assert moves == pytest.approx(expected, abs=0.002)


def test_a_domains_offset_is_not_multiplied(stream):
    """Raw, the texts of this domain lean one way. Many of an average writer must say nothing."""
    correction = stream.held.corrections[0]
    neutral = (np.log(correction.mix) - correction.offset) / correction.slope
    assert np.ptp(neutral[AGE]) > 0.3
    np.testing.assert_allclose(stream.after(16, neutral).prior, stream.plain.prior, atol=1e-4)
    typical = stream.after(16, stream.earlier.log_ratio.mean(axis=0))
    assert np.abs(typical.prior - stream.plain.prior).max() < 0.25


def test_earlier_texts_can_be_the_evidence_for_a_label(stream):
    assert stream.plain.decisions[0].verdict[-1] < 0
    made = stream.after(5, manly(3))
    assert made.decisions[0].verdict[-1] == MALE
    np.testing.assert_allclose(made.p[-1], made.prior[-1])


def test_under_an_unknown_mix_of_ages_earlier_texts_narrow_no_range(stream, fixed):
    young = {"texts": 8, "each": [0, 0, 2, 2, 0, 0, 0, 0]}
    assert stream.held.corrections[0].rules[1].evenness == 1
    ages = stream.after(**young).decisions[1]
    np.testing.assert_array_equal(ages.first, stream.plain.decisions[1].first)
    np.testing.assert_array_equal(ages.last, stream.plain.decisions[1].last)
    assert fixed.after(**young).decisions[1].last.mean() < fixed.plain.decisions[1].last.mean() - 1


def test_a_declaration_outweighs_texts_but_is_never_certain(stream):
    made = stream.after(16, manly(-5), declared=(MALE, -1))
    assert made.prior[0, GENDER].tolist() == [0.01, 0.99]
    assert (made.decisions[0].verdict == MALE).mean() > 0.99
    assert made.foretold[0].tolist() == [True, False]


def test_a_declared_class_is_a_label_even_if_no_text_could_bear_it_out(fixed):
    assert fixed.held.corrections[0].rules[1].thresholds[FORTIES] == np.inf
    assert (fixed.after(declared=(-1, FORTIES)).decisions[1].verdict == FORTIES).all()


@pytest.mark.parametrize(
    ("declared", "years", "expected"),
    [
        (FORTIES, 0, [0, 0, 0, 1, 0, 0]),
        (FORTIES, 3, [0, 0, 0, 0.7, 0.3, 0]),
        (0, 12, [0, 0.8, 0.2, 0, 0, 0]),
        (FORTIES, 40, [0, 0, 0, 0, 0, 1]),
        (5, 3, [0, 0, 0, 0, 0, 1]),
    ],
)
def test_a_declared_age_moves_on(fixed, declared, years, expected):
    made = fixed.after(declared=(0, declared), days=365.25 * years)
    assert made.prior[0] == pytest.approx([1, 0, *expected], abs=0.015)


def simulated(correlation, writers, texts):
    """The log-odds of each text is calibrated, and so much of its noise is its writer's own."""
    rng = np.random.default_rng(0)
    male = rng.integers(2, size=(writers, 1))
    own, noise = rng.normal(size=(writers, 1)), rng.normal(size=(writers, texts))
    evidence = male - 0.5 + np.sqrt(correlation) * own + np.sqrt(1 - correlation) * noise
    p = softmax(np.c_[np.zeros(evidence.size), evidence.ravel()], axis=1)
    labels = Labels("gender", ("female", "male"), male.repeat(texts))
    return p, labels, np.arange(writers).repeat(texts)


@pytest.mark.parametrize("correlation", [0.15, 0.4, 0.8])
def test_training_finds_how_alike_a_writers_texts_are(correlation):
    assert writer_correlation(*simulated(correlation, 2000, 3)) == pytest.approx(
        correlation, abs=0.03
    )


def test_writers_who_only_repeat_themselves_leave_the_usual_value():
    p, labels, writers = simulated(0.9, 500, 1)
    twice = np.arange(500).repeat(2)
    found = writer_correlation(p[twice], labels.take(twice), writers[twice])
    assert found == writer_correlation(p, labels, writers) == USUAL_WRITER_CORRELATION


@pytest.mark.parametrize(("earlier", "most"), [(1, 0.02), (3, 0.03), (15, 0.04)])
def test_p_is_nearly_calibrated_at_every_depth(pipeline, earlier, most):
    usual = [replace(x, writer_correlation=0.3) for x in pipeline.model.attributes]
    model, writers = SimpleNamespace(attributes=usual, columns=[GENDER, AGE]), 20_000
    p, labels, _ = simulated(0.3, writers, earlier + 1)
    evidence = log_odds(p).reshape(writers, -1)
    count, sums = np.full(writers, float(earlier)), np.outer(evidence[:, 1:].sum(axis=1), manly(1))
    history = History(count, count, sums, np.full((writers, 2), -1), np.zeros((writers, 2)))
    even = np.tile([0.5, 0.5, *[1 / 6] * 6], (writers, 1))
    prior = informed(model, history, even, np.ones(8), np.zeros(8))
    published = softmax(np.log(prior[:, GENDER] * p[:: earlier + 1]), axis=1)
    truth = labels.values[:: earlier + 1]
    assert calibration_error(reliability(published, truth)) < most
