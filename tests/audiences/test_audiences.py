"""Audiences, comparisons, mean age, marks and order, through the library and the command."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import kakite
from kakite.cli.main import main
from tests.audiences.world import CLASSES, lines, numbers, writers

LABELS = {"label_field": {"gender": "said.gender", "age": "said.age"}}
AGES = dict(zip(CLASSES["age"], ("20-39", "40-59", "60+"), strict=True))
CELLS = {f"{g},{AGES[a]}": (g, a) for g in CLASSES["gender"] for a in CLASSES["age"]}


def declaring(records, every=1):
    for record in records[::every]:
        record["said"] = record["truth"]
    return records


def rated(records):
    """Women over 60 rate a point higher. Everyone spends alike."""
    rng = np.random.default_rng(0)
    for record in records:
        fond = tuple(record["truth"].values()) == ("female", "age_60_plus")
        record |= {"rating": int(rng.integers(2, 5)) + fond, "yen": int(rng.integers(100, 900))}
    return records


def of(records, cell):
    return [record for record in records if tuple(record["truth"].values()) == cell]


def mean(records, field="rating"):
    return np.mean([record[field] for record in records])


def whole(records, **settings):
    [group] = kakite.shares(records, **settings).groups
    return group


@pytest.mark.parametrize("every", [1, 3, 10**6])
def test_cells_are_near_the_truth_and_add_up_to_the_classes(every):
    records = declaring(writers(3000), every)
    group = whole(records, audience=[*CELLS, "female", "40+"], **LABELS)
    shares = {spec: each["share"] for spec, each in group["audiences"].items()}
    for spec, cell in CELLS.items():
        assert shares[spec]["value"] == pytest.approx(len(of(records, cell)) / 3000, abs=0.025)
    assert shares["female"] == group["attributes"]["gender"]["classes"]["female"]["share"]
    cells = np.reshape([shares[spec]["value"] for spec in CELLS], (2, 3))
    assert cells[0].sum() == pytest.approx(shares["female"]["value"], abs=5e-4)
    assert cells[:, 1:].sum() == pytest.approx(shares["40+"]["value"], abs=5e-4)


def test_labels_show_a_link_between_gender_and_age_that_p_lacks():
    records = writers(9000)
    dropped = {id(each) for each in of(records, ("male", "age_20s"))}
    records = declaring([each for each in records if id(each) not in dropped], 5)
    blind, told = (
        whole(records, audience="male,20-39", **labels)["audiences"]["male,20-39"]["share"]
        for labels in ({}, LABELS)
    )
    assert told["value"] < 0.015 < 0.04 < blind["value"]


def test_figures_are_exact_when_all_declare():
    records = declaring(rated(writers(400)))
    fond, men = of(records, CELLS["female,60+"]), of(records, CELLS["male,40-59"])
    rest = [each for each in records if each not in fond]
    specs, fields = ["female,60+", "male,40-59"], ["rating", "yen"]
    group = whole(records, audience=specs, mean_field=fields, **LABELS)
    first, comparisons = group["audiences"]["female,60+"], group["comparisons"]
    expected = [
        (first["share"], len(fond) / 400),
        (first["mean"], mean(fond)),
        (first["means"]["yen"], mean(fond, "yen")),
        (comparisons[0]["share"], (len(fond) - len(men)) / 400),
        (comparisons[0]["mean"], mean(fond) - mean(men)),
        (comparisons[1]["mean"], mean(fond) - mean(rest)),
    ]
    years = [{"age_20s": 30, "age_40s": 50, "age_60_plus": 65}[x["truth"]["age"]] for x in records]
    for figure, truth in [*expected, (group["attributes"]["age"]["mean_age"], np.mean(years))]:
        assert numbers(figure) == pytest.approx([truth] * 3, abs=2e-4)
    assert [each["mean_marks"] for each in comparisons] == [{"rating": "above", "yen": None}] * 2


def test_a_tenth_declaring_show_how_an_audience_rates():
    records = declaring(rated(writers(8000)), 10)
    group = whole(records, audience="female,60+", mean_field="rating", **LABELS)
    found, truth = group["audiences"]["female,60+"]["mean"], mean(of(records, CELLS["female,60+"]))
    assert found["value"] == pytest.approx(truth, abs=0.2)
    assert found["high"] - found["low"] < 0.5
    assert group["comparisons"][0]["mean_mark"] == "above"


def test_the_mean_of_an_audience_does_not_give_away_the_few_beside_it():
    records = declaring(rated(writers(400)))
    young = of(records, CELLS["female,20-39"])
    records = [each for each in records if each not in young[1:]]
    group = whole(records, audience=["female,40+", "male,40+"], mean_field="rating", **LABELS)
    assert [each["mean"] is None for each in group["audiences"].values()] == [True, False]


def marks(groups):
    return [
        figures["mark"]
        for group in groups
        for found in group["attributes"].values()
        for figures in found["classes"].values()
    ]


def test_chance_is_not_marked_where_everyone_declared_but_a_real_change_is():
    records = declaring(writers(6000))
    for at, record in enumerate(records):
        record["at"] = f"{2020 + at // 1200}-{at // 100 % 12 + 1:02}-01"
    found = marks(kakite.shares(records, time_field="at", **LABELS).groups)
    assert len(found) == 300
    assert found.count(None) >= 294
    records += declaring(writers(100, 0.4, seed=1, at="2026-01-01"))
    assert marks(kakite.shares(records, time_field="at", **LABELS).groups[-1:])[0] == "below"


def test_chance_is_judged_by_the_declared_mix_where_p_is_far_from_it():
    records = declaring(writers(6000, 0.5, prior=0.97, domain="shifted"))
    groups = kakite.shares([x | {"g": at // 100} for at, x in enumerate(records)], by="g", **LABELS)
    assert marks(groups.groups).count(None) >= 294


SEGMENTS = declaring(
    rated(
        [
            record
            for g, (size, women) in enumerate([(200, 0.5), (300, 0.8), (100, 0.2), (4, 1.0)])
            for record in writers(size, women, seed=g, g=g)
        ]
    )
)


@pytest.mark.parametrize(
    ("sort", "ascending", "order"),
    [
        ("female", False, "102"),
        ("female", True, "201"),
        ("records", True, "201"),
        ("male,40+", False, "201"),
    ],
)
def test_groups_are_sorted_and_the_small_ones_stay_last(sort, ascending, order):
    result = kakite.shares(
        SEGMENTS, by="g", audience="male,40+", sort=sort, ascending=ascending, **LABELS
    )
    assert [group["by"]["g"] for group in result.groups] == [*order, "(small groups)"]


def test_groups_are_sorted_by_a_mean():
    result = kakite.shares(SEGMENTS, by="g", mean_field="yen", sort="yen=male", **LABELS)
    means = result.to_frame().query("`class` == 'male'")["mean"].dropna()
    assert (len(means), means.is_monotonic_decreasing) == (3, True)
    with pytest.raises(kakite.KakiteError, match=r"takes 'records', .*, 'male,40\+'\. A class"):
        kakite.shares(SEGMENTS, by="g", audience="male,40+", sort="share")


def test_a_field_that_is_named_twice_counts_once():
    once, twice = (kakite.shares(SEGMENTS, by=["g"] * n, mean_field=["yen"] * n) for n in (1, 2))
    assert twice.to_csv() == once.to_csv()


def test_the_command_a_path_records_and_a_frame_give_the_same(tmp_path):
    (path := tmp_path / "in.jsonl").write_bytes(lines(SEGMENTS))
    settings = {"by": "g", "audience": ["female,60+", "20-59"], "mean_field": ["rating", "yen"]}
    flags = ["shares", str(path), "--by=g", "--mean-field=rating", "--mean-field=yen"]

    def printed(output_format):
        variables = {"KAKITE_AUDIENCE": "female,60+; 20-59;", "KAKITE_OUTPUT_FORMAT": output_format}
        return CliRunner().invoke(main, flags, env=variables).stdout

    for data in (path, SEGMENTS, pd.DataFrame(SEGMENTS)):
        result = kakite.shares(data, **settings)
        assert result.groups == json.loads(printed("json"))["groups"]
    assert f"{result}\n" == printed("table")
    rows, frame = list(csv.DictReader(printed("csv").splitlines())), result.to_frame()
    assert list(rows[0]) == list(frame.columns)
    assert [(row["attribute"], row["class"]) for row in rows[5:9]] == [
        ("audience", "female,60+"),
        ("audience", "20-59"),
        ("comparison", "female,60+ vs 20-59"),
        ("comparison", "female,60+ vs (the rest)"),
    ]
    assert [(bool(row["share"]), bool(row["mean"])) for row in rows[7:9]] == [(1, 1), (0, 1)]
    assert float(rows[5]["mean:yen"]) == frame["mean:yen"][5] > 100


def test_a_bad_record_is_an_error_unless_someone_listens():
    records, told = [*SEGMENTS, {"text": "not enriched"}], []
    with pytest.raises(kakite.KakiteError, match="data:604"):
        kakite.shares(records)
    assert whole(records, on_problem=told.append)["records"] == 604
    assert len(told) == 1


def test_the_order_of_a_records_keys_does_not_matter():
    def reversed_keys(value):
        is_object = isinstance(value, dict)
        return {key: reversed_keys(value[key]) for key in reversed(value)} if is_object else value

    usual, turned = (
        whole(records, audience="female,40+")
        for records in (SEGMENTS, map(reversed_keys, SEGMENTS))
    )
    for part in (lambda group: group["attributes"]["age"], lambda group: group["audiences"]):
        assert numbers(part(turned)) == pytest.approx(numbers(part(usual)), abs=2e-4)
