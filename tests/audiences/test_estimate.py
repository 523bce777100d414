import numpy as np
import pytest

from tests.audiences.world import declare, female, holds, mean_p, numbers, report, unscored, writers

LABELS = {"label_field": "gender=said"}


def test_a_real_gap_survives_where_averaging_hides_it():
    shown, averaged, held = [], [], []
    for seed in range(0, 20, 2):
        a, b = writers(2000, 0.74, seed=seed, g="a"), writers(2000, 0.54, seed=seed + 1, g="b")
        first, second = report(a + b, by="g").segments()
        shown.append(female(first)["value"] - female(second)["value"])
        averaged.append(mean_p(a) - mean_p(b))
        held += [holds(female(first), 0.74), holds(female(second), 0.54)]
        held += [holds(female(first, "gap"), 0.1), holds(female(second, "gap"), -0.1)]
    assert np.mean(averaged) < 0.05
    assert 0.14 < np.mean(shown) < 0.22
    assert np.mean(held) >= 0.85


def test_noise_is_not_scaled_up():
    records = [each for seed in range(40) for each in writers(300, seed=seed, g=seed)]
    groups = report(records, by="g").segments()
    assert np.mean([abs(female(group)["value"] - 0.64) for group in groups]) < 0.02
    assert all(holds(female(group, "gap"), 0) for group in groups)


def test_a_difference_in_wording_is_not_taken_for_one_in_writers():
    # Scores differ as much as they do between groups 20 points apart.
    a, b = writers(2000, seed=3, wording=0.12, g="a"), writers(2000, seed=4, wording=-0.12, g="b")
    first, second = report(a + b, by="g").segments()
    assert mean_p(a) - mean_p(b) > 0.03
    assert female(first)["value"] - female(second)["value"] < 0.08
    assert holds(female(first), 0.64)
    assert holds(female(second), 0.64)


def test_the_prior_that_a_record_assumed_is_undone():
    a, b = writers(2000, seed=1, prior=0.8, g="a"), writers(2000, seed=2, prior=0.48, g="b")
    first, second = report(a + b, by="g").segments()
    assert mean_p(a) - mean_p(b) > 0.2
    assert holds(female(first, "gap"), 0)
    assert abs(female(first)["value"] - female(second)["value"]) < 0.07


def test_a_prior_that_is_plainly_wrong_is_overruled():
    records = writers(5000, 0.2)
    assert mean_p(records) > 0.5
    share = female(report(records).whole())
    assert share["value"] < 0.35
    assert holds(share, 0.2)


def test_a_shifted_domain_widens_the_interval_and_moves_little():
    records = writers(5000, wording=-0.25, domain="shifted")
    share, calm = female(report(records).whole()), female(report(writers(5000)).whole())
    assert share["value"] == pytest.approx(mean_p(records), abs=0.04)
    assert share["high"] - share["low"] > 2 * (calm["high"] - calm["low"])
    assert holds(share, 0.64)


def test_a_flood_of_one_text_says_little():
    record = max(writers(10), key=lambda each: mean_p([each]))
    share = female(report([record] * 3000).whole())
    assert share["low"] < mean_p([record]) < share["high"]


def test_declared_labels_are_counted_as_they_are():
    records = declare(writers(100, 0.3) + unscored(writers(100, 0.9, seed=1)))
    group = report(records, **LABELS).whole()
    assert female(group) == {"value": 0.6, "low": 0.6, "high": 0.6}
    assert [found["known"] for found in group["attributes"].values()] == [200, 100]


def test_a_few_labels_correct_the_rest():
    a = writers(4000, 0.3, seed=1, wording=0.6, g="a", domain="shifted")
    b = writers(4000, 0.6, seed=2, wording=0.2, g="b", domain="shifted")
    records = declare(a + b, every=10)
    blind = report(records, by="g").segments()
    first, second = report(records, by="g", **LABELS).segments()
    assert female(blind[0])["value"] > 0.55
    assert female(first)["value"] == pytest.approx(0.3, abs=0.06)
    assert female(second)["value"] == pytest.approx(0.6, abs=0.06)
    assert holds(female(first), 0.3)


def test_periods_show_a_change_within_a_segment():
    records = [
        *writers(3000, 0.8, seed=1, g="a", at="2026-01-05"),
        *writers(3000, 0.5, seed=2, g="a", at="2026-02-05"),
        *writers(3000, 0.64, seed=3, g="b", at="2026-01-05", wording=0.2),
    ]
    january, february, other = report(records, "month", by="g", time_field="at").periods("month")
    assert [january["period"], february["period"], other["by"]] == [
        "2026-01",
        "2026-02",
        {"g": "b"},
    ]
    assert female(january, "gap")["low"] > 0 > female(february, "gap")["high"]


def rated(records):
    noise = np.random.default_rng(0).integers(-1, 2, len(records)).tolist()
    for record, more in zip(records, noise, strict=True):
        record["rating"] = 3 + (record["truth"]["gender"] == "female") + more
    return records


def means(group):
    return [each["mean"] for each in group["attributes"]["gender"]["classes"].values()]


def test_the_mean_by_class_recovers_a_real_difference():
    women, men = means(report(rated(writers(8000)), mean_field="rating").whole())
    assert women["value"] - men["value"] == pytest.approx(1, abs=0.2)
    assert holds(women, 4)
    assert holds(men, 3)


def test_praise_that_reads_like_women_does_not_raise_their_mean():
    pleased = writers(4000, seed=1, wording=0.3, rating=5)
    women, men = means(report(pleased + writers(4000, rating=3), mean_field="rating").whole())
    assert abs(women["value"] - men["value"]) < 0.1


def test_the_mean_by_class_is_exact_when_all_declare():
    records = declare(rated(writers(300)))
    unscored(records[:40])
    for record in records[-30:]:
        del record["rating"]
    found = means(report(records, mean_field="rating", **LABELS).whole())
    for name, mean in zip(("female", "male"), found, strict=True):
        truth = np.mean([each["rating"] for each in records[:-30] if each["said"] == name])
        assert numbers(mean) == pytest.approx([truth] * 3, abs=1e-4)


def test_a_constant_is_its_own_mean():
    found = means(report(writers(300, rating=4.1), mean_field="rating").whole())
    assert numbers(found) == [4.1] * 6


@pytest.mark.parametrize("size", [1, 2, 11])
@pytest.mark.parametrize("change", [list, unscored, declare])
def test_the_smallest_inputs_give_ordered_figures_or_none(size, change):
    group = report(change(rated(writers(size))), min_size=1, mean_field="rating", **LABELS).whole()
    for found in group["attributes"].values():
        shares = [figures["share"] for figures in found["classes"].values()]
        if change is unscored:
            assert shares == [None] * len(shares)
        else:
            assert all(0 <= each["low"] <= each["value"] <= each["high"] <= 1 for each in shares)
            assert sum(each["value"] for each in shares) == pytest.approx(1, abs=1e-3)


def test_small_groups_are_marked_or_withheld():
    records = [each for size in (9, 10, 50) for each in rated(writers(size, seed=size, g=size))]
    few, enough, tiny = (
        group["attributes"]["gender"]
        for group in report(records, by="g", mean_field="rating").segments()
    )
    assert [tiny["status"], few["status"], enough["status"]] == ["withheld", "few", "ok"]
    assert numbers([tiny["classes"], tiny["abstained"]]) == []
    assert few["classes"]["male"]["share"] is not None
    assert few["classes"]["male"]["mean"] is None


def test_one_persons_many_texts_are_withheld():
    crowd = [record | {"who": record["id"]} for record in writers(60, seed=1, g="many")]
    found = report(writers(60, g="one", who="me") + crowd, by="g", writer_field="who").segments()
    assert [group["attributes"]["gender"]["status"] for group in found] == ["ok", "withheld"]


def test_a_prior_that_followed_biased_labels_is_not_confirmed_by_them():
    held = []
    for seed in range(4):
        records, rng = writers(8000, seed=seed, prior=0.68), np.random.default_rng(seed)
        rate = {"female": 0.065, "male": 0.025}
        declare([each for each in records if rng.random() < rate[each["truth"]["gender"]]])
        held.append(holds(female(report(records, **LABELS).whole()), 0.64))
    assert sum(held) >= 3


def test_labels_are_discounted_when_those_who_declare_write_unlike_the_rest():
    held = []
    for seed in range(3):
        records, rng = writers(8000, seed=seed), np.random.default_rng(seed)
        rate = {"female": 0.065, "male": 0.025}
        declare([each for each in records if rng.random() < rate[each["truth"]["gender"]]])
        share = female(report(records, label_field="gender=said").whole())
        assert share["value"] < 0.72
        held.append(holds(share, 0.64))
    assert sum(held) >= 2
