import numpy as np
import pytest

from kakite.model.ranges import best_ranges, highest_price


def plain_best_range(p, price):
    runs = [(first, last) for first in range(len(p)) for last in range(first, len(p))]
    return max(runs, key=lambda run: sum(p[run[0] : run[1] + 1]) - price * (run[1] - run[0]))


@pytest.mark.parametrize("classes", [2, 3, 6])
def test_a_range_is_the_run_most_worth_its_price(classes):
    rng = np.random.default_rng(classes)
    p, price = rng.dirichlet(np.ones(classes), 300), rng.uniform(0, 0.4, 300)
    assert list(zip(*best_ranges(p, price), strict=True)) == list(map(plain_best_range, p, price))


@pytest.mark.parametrize("coverage", [0.6, 0.8, 0.95])
def test_the_price_found_gives_the_coverage_asked(coverage):
    rng = np.random.default_rng(0)
    p = rng.dirichlet(np.ones(6), 3000)
    truth = rng.multinomial(1, p).argmax(axis=1)
    price = highest_price(p, truth, np.full(len(p), 1 / len(p)), coverage)
    first, last = best_ranges(p, np.full(len(p), price))
    assert coverage <= ((first <= truth) & (truth <= last)).mean() < coverage + 0.01
