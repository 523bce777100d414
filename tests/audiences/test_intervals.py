"""A 90% interval holds the truth about nine times in ten, and is no wider than that needs."""

import numpy as np
from scipy.stats import norm

from kakite.audiences.estimate.figures import Z
from kakite.mix.groups import SEGMENTS, Contrast, Response, correct
from tests.audiences.world import female, report, writers


def assert_calibrated(errors, margins):
    """Judged from both sides: by coverage, and by width against the errors that were made."""
    assert 0.82 <= np.mean(np.abs(errors) <= margins) <= 0.99
    needed = norm.ppf(0.95) * np.sqrt(np.mean(np.square(errors)))
    assert 0.75 < np.mean(margins) / needed < 1.4


def normal_sample(size, mean, deviation):
    """Even quantiles, which have no luck of their own."""
    return norm.ppf((np.arange(size) + 0.5) / size, mean, deviation)


def assert_segments_calibrated(segments):
    """`segments` are lists of records, numbered by their field `g`. Gives the gaps' errors."""
    found = report([record for each in segments for record in each], by="g").segments()
    found.sort(key=lambda group: int(group["by"]["g"]))
    truth = np.array([[x["truth"]["gender"] == "female" for x in each] for each in segments]).mean(
        1
    )
    for kind, true in (("share", truth), ("gap", truth - truth.mean())):
        figures = [female(group, kind) for group in found]
        value, low, high = (np.array([x[end] for x in figures]) for end in ("value", "low", "high"))
        assert_calibrated((low + high) / 2 - true, (high - low) / 2)
    return value - true


def test_small_segments_in_which_each_person_writes_twice():
    women = np.random.default_rng(0).binomial(30, 0.64, 200) / 30
    assert_segments_calibrated(
        [writers(30, share, each=2, seed=g, g=g) for g, share in enumerate(women)]
    )


def test_segments_that_all_differ_learn_so_from_each_other():
    women = normal_sample(80, 0.64, 0.14)
    errors = assert_segments_calibrated(
        [writers(400, share, seed=g, g=g) for g, share in enumerate(women)]
    )
    assert errors.std() < 0.6 * women.std()


def test_segments_whose_own_subjects_hide_how_their_writers_differ():
    women = normal_sample(80, 0.6, 0.07)
    assert_segments_calibrated(
        [writers(150, share, subject=0.5, seed=g, g=g) for g, share in enumerate(women)]
    )


# The next two worlds need millions of records, so their groups' mean evidence is drawn directly.


def errors_and_margins(shifts, rho, size=50_000):
    """For sibling groups of `size` records, with true `shifts` of shape (groups, axes)."""
    groups, zero = len(shifts), np.zeros_like(shifts)
    offset = rho * shifts + np.random.default_rng(0).normal(0, size**-0.5, shifts.shape)
    ones = np.ones((groups, 1))
    contrast = Contrast(
        offset=offset,
        sampling=ones / size,
        drift=0 * ones,
        error=zero,
        precision=zero,
        outside=ones,
        family=np.zeros(groups, int),
    )
    correction = correct(contrast, Response(rho, np.full_like(rho, 0.6), rho > 0), SEGMENTS)
    return rho * offset + correction.mean - shifts, Z * np.sqrt(correction.variance)


def test_large_gaps_that_texts_show_only_in_part():
    """Types of trip differ this much, and by this much more than their texts show."""
    rng, rho = np.random.default_rng(1), np.array([0.4])
    errors, margins = errors_and_margins(rng.choice([-0.5, 0.5], (500, 1)), rho)
    assert_calibrated(errors + rng.normal(0, 0.16, errors.shape), margins)


def test_gaps_between_classes_that_write_alike_are_judged_by_the_others():
    for size in (0.35, 0.15):
        shifts = np.random.default_rng(2).normal(0, [size, 0.75 * size], (500, 2))
        errors, margins = errors_and_margins(shifts, np.array([0.5, 0.02]))
        assert_calibrated(errors[:, 1], margins[:, 1])
