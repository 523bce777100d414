"""Teenagers are one in two hundred of the shipped models' writers."""

import numpy as np
import pytest

from kakite.mix.blocks import BLOCK, SHARE_UNIT, SPREAD_UNIT, Columns
from kakite.mix.filter import Filter
from kakite.model import bundle

TEENS, FIFTIES = 2, 6


@pytest.fixture(scope="module")
def model():
    return bundle.load("reviews")


def teenagers(model, sure_texts, labels):
    """Their share after a usual block in which so many texts read, or are declared, as theirs."""
    filter, columns = Filter(model, {}), Columns(model)
    totals, k = np.zeros(columns.width, int), len(filter.trained)
    totals[[columns.weight, columns.scatter]] = BLOCK * SPREAD_UNIT
    totals[columns.scores][[TEENS, FIFTIES]] = np.array([1, -1]) * sure_texts * SHARE_UNIT // 3
    totals[columns.declared][1] = labels
    totals[columns.labels][2:] = (np.eye(k)[TEENS] - filter.trained)[2:] * labels * SHARE_UNIT
    return filter.step(filter.initial, totals, BLOCK, np.zeros(k), np.zeros(k)).mean[TEENS]


@pytest.mark.parametrize("sure_texts", [1, 2, 3, 5])
def test_a_few_texts_that_read_like_a_rare_class_do_not_make_it_common(model, sure_texts):
    assert teenagers(model, sure_texts, labels=0) < 0.05


def test_labels_can_make_a_rare_class_the_largest(model):
    assert teenagers(model, sure_texts=1, labels=20) > 0.5
