from dataclasses import replace

import numpy as np
import pytest
from river import evaluate, metrics

from kakite.mix.evidence import hashed_context
from kakite.mix.learner import VALUES, Learner
from kakite.mix.state import LearnerState
from tests.mix.world import write


def field(name, values):
    return np.array(hashed_context(name, (str(value).encode() for value in values)))[:, None]


def accuracy(made, texts):
    return (made.p[2000:, :2].argmax(axis=1) == texts.labels[2000:, 0]).mean()


@pytest.fixture(scope="module")
def texts():
    return write(8000).declaring(every=7)


@pytest.fixture(scope="module")
def walks(texts):
    """Four in five dog owners walk, and one in five others."""
    return field("walks", texts.labels[:, 0] ^ (np.random.default_rng(0).random(8000) < 0.2))


def test_a_telling_field_moves_the_prior_and_leaves_the_texts_evidence(world, texts, walks):
    alone, made = (world.read(world.tracker(), x) for x in (texts, texts.saying(context=walks)))
    assert accuracy(made, texts) > accuracy(alone, texts) + 0.05
    walker = (walks == field("walks", [1]))[-500:, 0]
    assert made.prior[-500:, 1][walker].mean() == pytest.approx(0.73, abs=0.08)
    assert made.prior[-500:, 1][~walker].mean() == pytest.approx(0.14, abs=0.08)

    evidence = np.log(made.p / made.prior)[-50:, :2] @ [1, -1]
    assert np.corrcoef(evidence, np.log(texts.scores.p[0][-50:]) @ [1, -1])[0, 1] > 0.999


@pytest.mark.parametrize("values", [5, 100, 10**9])
def test_a_useless_field_costs_next_to_nothing_even_beside_a_good_one(world, texts, walks, values):
    noise = field("noise", np.random.default_rng(1).integers(values, size=8000))
    tracker = world.tracker()
    both = world.read(tracker, texts.saying(context=np.hstack([walks, noise])))
    one = world.read(world.tracker(), texts.saying(context=walks))
    assert accuracy(both, texts) > accuracy(one, texts) - 0.003
    assert len(tracker.learners[0].state.sums) <= VALUES


def test_a_fixed_prior_ignores_the_context(world, texts, walks):
    made = world.read(world.tracker(fixed=True), texts.saying(context=walks))
    np.testing.assert_allclose(made.p, np.hstack(texts.scores.p))


def test_labels_flatten_scores_that_are_too_sure(world, texts):
    sharp = texts.scores.p[0] ** 2
    p = sharp / sharp.sum(axis=1, keepdims=True), texts.scores.p[1]
    tracker = world.tracker()
    world.read(tracker, replace(texts, scores=replace(texts.scores, p=p)))
    assert [learner.slope for learner in tracker.learners] == pytest.approx([0.55, 1], abs=0.12)


def test_river_can_validate_the_learner():
    learner = Learner(LearnerState((0.5, 0.5), {}, {}), ordered=False)
    x = {"logits": [0.0, 0.0], "evidence": [0.0, 0.0], "slope": 1.0}
    examples = [(x | {"context": [1 + label]}, label) for label in [0, 1] * 50]
    assert evaluate.progressive_val_score(examples, learner, metrics.Accuracy()).get() == 0.5
    learner.refit((0.5, 0.5))
    assert evaluate.progressive_val_score(examples, learner, metrics.Accuracy()).get() == 1
