from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from kakite.model.bundle import load
from kakite.model.explain import explain
from kakite.records.estimates import Status
from kakite.text.families import KINDS, Family
from kakite.text.features import Featurizer, Recipe
from kakite.text.normalise import normalise
from kakite.text.vocabulary import Vocabulary, learn_vocabulary

TEXT = "僕たちは 温泉に入りました。料理が美味しかったので、また温泉に行きたい! iPhone 15"


@cache
def shipped():
    return load("reviews")


def model_of(families, vocabulary, weights):
    featurizer = Featurizer(Recipe(families), vocabulary, np.ones(len(vocabulary), np.float32))
    old = shipped()
    reference = replace(old.reference, common=old.reference.common[:0], axes=old.reference.axes[:0])
    return replace(old, featurizer=featurizer, weights=weights, reference=reference)


def assert_adds_up(model, text):
    explanation = explain(model, text)
    assert "".join(explanation.words) == normalise(text)
    length = np.array([len(normalise(text))])
    for attribute, account in zip(model.attributes, explanation.accounts, strict=True):
        assert account.evidence.shape == (len(explanation.words), len(attribute.classes))
        if account.evidence.any():
            start = attribute.calibration.apply(np.zeros((1, len(attribute.classes))), length)[0]
            total = softmax(np.log(start) + account.evidence.sum(axis=0))
            np.testing.assert_allclose(total, account.p, atol=1e-4)
            by_length = softmax(np.log(account.prior) + account.offset)
            np.testing.assert_allclose(by_length, start, atol=1e-4)
        else:
            np.testing.assert_allclose(account.p, attribute.prior)
        np.testing.assert_allclose(account.moves.sum(axis=0), account.p - account.prior, atol=2e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_the_evidence_of_every_kind_of_term_adds_up_to_the_score(kind):
    # A text with grammar alone, and no known spelling, is not scored.
    families = tuple(Family(each, 1, 3) for each in dict.fromkeys([kind, "pronoun"]))
    vocabulary = learn_vocabulary(families, [TEXT], np.zeros(1, dtype=int), 1)
    weights = np.random.default_rng(0).normal(size=(len(vocabulary), shipped().weights.shape[1]))
    model = model_of(families, vocabulary, weights / 10)
    assert vocabulary.terms[kind]
    assert explain(model, TEXT).accounts[0].evidence.any()
    assert_adds_up(model, TEXT)


@settings(max_examples=40)
@given(st.lists(st.sampled_from([*TEXT.split("。"), *"あ私ﾃﾞÐ😀 \n\0。", "<br>", "ー" * 600])))
def test_the_words_are_the_whole_text_and_their_evidence_the_whole_score(pieces):
    assert_adds_up(shipped(), "".join(pieces))


@pytest.mark.parametrize(
    ("kind", "term", "expected"),
    [
        ("char", "泉に入", {"温泉": 1, "に": 1, "入り": 1}),
        ("char", "温泉に", {"温泉": 2, "に": 1}),
        ("content_word", "入る", {"入り": 1}),
        ("pronoun", "僕 たち", {"僕": 1, "たち": 1}),
    ],
)
def test_a_term_is_spread_over_the_words_that_it_covers(kind, term, expected):
    weights = np.eye(1, shipped().weights.shape[1])
    model = model_of((Family(kind, 1, 3),), Vocabulary({kind: [term]}), weights)
    explanation = explain(model, "僕たちは温泉に入りました")
    gender = explanation.accounts[0]
    female = gender.evidence[:, 0]
    found = {word: part for word, part in zip(explanation.words, female, strict=True) if part}
    unit = min(found.values())
    assert unit > 0
    assert {word: part / unit for word, part in found.items()} == pytest.approx(expected)
    assert gender.degrees.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("text", "status"), [(" ", Status.NO_TEXT), ("A fine hotel.", Status.NOT_JAPANESE)]
)
def test_a_text_that_is_not_scored_has_no_evidence(text, status):
    explanation = explain(shipped(), text)
    assert explanation.status == status
    assert not any(account.evidence.any() for account in explanation.accounts)


def test_a_short_text_can_fall_by_its_length_though_its_words_rise():
    gender = explain(shipped(), "カニが安い").accounts[0]
    *words, length = gender.moves[:, 0]
    assert sum(words) > 0 > gender.p[0] - gender.prior[0] > length


def test_only_two_classes_have_degrees():
    gender, age = explain(shipped(), TEXT).accounts
    assert (gender.degrees > 0).all()
    assert age.degrees is None
