"""`kakite.voices` and its command, on made-up writers whose words are known."""

import csv
import io
import json
import random

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

import kakite
from benchmarks.traffic import Client, Sent
from kakite.audiences.read import source
from kakite.audiences.read.rows import RowReader
from kakite.audiences.voices import mentions, rates
from kakite.audiences.voices.settings import VoicesSettings
from kakite.cli.main import main
from kakite.errors import KakiteError
from tests.audiences.world import CLASSES, TRAINED, entries, estimate, holds, lines

NOUNS = ("温泉", "朝食", "駐車場", "子供", "道路", "庭園")
LABELS = {"label_field": "gender=said"}


def record(text, p=0.5, **fields):
    """`p` is the probability of `female`."""
    ps = {"gender": [p, round(1 - p, 4)], "age": list(TRAINED["age"])}
    estimates = {name: estimate(name, ps[name], TRAINED[name]) for name in CLASSES}
    head = {"schema_version": 1, "model": "world", "domain": "ok"}
    return {"text": text, **fields, "kakite": head | estimates}


def saying(count, text, p=0.5, **fields):
    """Each text ends in rare letters of its own, so that it is no copy of another."""
    chance = random.Random(repr((count, text, p, fields)))
    ends = ("".join(chr(chance.randrange(0xAC00, 0xD7A0)) for _ in range(30)) for _ in range(count))
    return [record(f"{text}。{end}", p, **fields) for end in ends]


def crowd(**fields):
    return saying(60, "素敵。子供と温泉", 0.85, **fields) + saying(60, "道路と温泉", 0.15, **fields)


def terms(records, **asked):
    (found,) = kakite.voices(records, **{"audience": "female"} | asked).lists
    return {term["term"]: term for term in found["terms"]}


@pytest.fixture
def command(tmp_path):
    def run(records, *flags):
        path = tmp_path / "enriched.jsonl"
        path.write_bytes(records if isinstance(records, bytes) else lines(records))
        return CliRunner().invoke(main, ["voices", str(path), *map(str, flags)])

    return run


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.integers(0, 24), st.sets(st.sampled_from(NOUNS)), st.integers(5, 95)),
        min_size=30,
        max_size=60,
    ),
    st.booleans(),
)
def test_rates_are_weighted_counts_in_which_each_writer_counts_once(texts, declared):
    records = [
        record(
            "、".join(["はい", *sorted(words)]), p / 100, who=who, said=["male", "female"][p % 2]
        )
        for who, words, p in texts
    ]
    texts = [(who, words, p % 2 if declared else p / 100) for who, words, p in texts]

    def mass(weight):
        return [weight(p) / sum(x[0] == who for x in texts) for who, _, p in texts]

    def rate(word, weight):
        return np.average([word in words for _, words, _ in texts], weights=mass(weight))

    assume(min(sum(mass(lambda p: p)), sum(mass(lambda p: 1 - p))) >= 2)
    found = terms(records, writer_field="who", min_size=1, **LABELS if declared else {})
    for word in NOUNS:
        own, rest = rate(word, lambda p: p), rate(word, lambda p: 1 - p)
        users = {who for who, words, p in texts if word in words and p}
        if word in found:
            assert own > rest
            assert len(users) >= 5
            assert found[word]["rate"]["value"] == pytest.approx(own, rel=1e-3)
            assert found[word]["versus_rate"]["value"] == pytest.approx(rest, rel=1e-3, abs=1e-9)
            assert holds(found[word]["rate"], found[word]["rate"]["value"])
            assert found[word]["writers"] == len({who for who, x, _ in texts if word in x})
        else:
            assert own < rest + 0.005 or len(users) < 5


@given(st.lists(st.integers(0, 97), min_size=1, max_size=12))
def test_discoveries_are_those_of_benjamini_and_hochberg(numbers):
    chance = (np.array(numbers) / 97) ** 3
    expected = false_discovery_control(chance) <= rates.FALSE_DISCOVERIES
    assert rates.discoveries(chance).tolist() == expected.tolist()


def test_subjects_come_first_and_the_most_distinctive_leads():
    found = terms(crowd() + saying(40, "素敵", 0.99) + saying(30, "朝食", 0.65))
    assert [(x["term"], x["kind"]) for x in found.values()] == [
        ("子供", "subject"),
        ("朝食", "subject"),
        ("素敵", "style"),
    ]
    assert [term["clear"] for term in found.values()] == [True, False, True]


def test_the_intervals_of_declared_writers_hold_nine_times_in_ten():
    rng, held = np.random.default_rng(0), []
    for _ in range(40):
        records = [
            record("、".join(["はい", *np.compress(rng.random(6) < rate, NOUNS)]), said=said)
            for said, rate in [("female", 0.3), ("male", 0.15)] * 150
        ]
        records = [each | {"who": at} for at, each in enumerate(records)]
        for x in terms(records, writer_field="who", **LABELS).values():
            held.append(
                [holds(x["rate"], 0.3), holds(x["versus_rate"], 0.15), holds(x["ratio"], 2)]
            )
    assert len(held) > 230
    assert np.mean(held, axis=0) == pytest.approx(0.9, abs=0.05)


def test_a_second_audience_takes_the_place_of_the_rest():
    said = {20: "子供", 40: "子供と道路", 65: "庭園"}
    records = [x for age, text in said.items() for x in saying(20, text, age=age)]
    asked = {"audience": "40-59", "label_field": "age=age"}
    assert list(terms(records, **asked)) == ["道路", "子供"]
    assert list(terms(records, versus="20-39", **asked)) == ["道路"]


def test_declared_labels_correct_what_the_model_has_wrong():
    records = crowd(said=None) + saying(150, "釣り", 0.4) + saying(100, "釣り", 0.4, said="female")
    records += saying(100, "温泉", 0.6, said="male")
    assert "釣り" not in terms(records)
    assert terms(records, **LABELS)["釣り"]["clear"]


def test_it_says_when_a_list_reflects_the_model(command):
    def said(records, *flags):
        return " ".join(command(records, *flags, "--audience", "female").stdout.split())

    declared = saying(20, "子供", 0.7, said="female") + saying(20, "道路", 0.3, said="male")
    assert "model's own training" in said(declared)
    assert "No declared labels were used" in said(declared)
    assert "correct that in part" in said(declared + crowd(), "--label-field", "gender=said")
    assert "training" not in said(declared, "--label-field", "gender=said")
    assert "own training" in command(declared + crowd(), "--output-format", "csv").stderr


@pytest.mark.parametrize(("writers", "shown"), [(4, False), (5, True)])
def test_a_term_needs_five_writers(writers, shown):
    others = [each | {"who": f"o{at}"} for at, each in enumerate(crowd())]
    rare = [x | {"who": at % writers} for at, x in enumerate(saying(40, "庭園", 0.95))]
    assert ("庭園" in terms(others + rare, writer_field="who")) == shown
    assert ("庭園" in terms(crowd() + saying(writers, "庭園", 0.95))) == shown


def test_copies_of_one_text_are_one_writer():
    text = "庭園を歩いてから帰りましたが、雨が降り続いて足元がすっかり濡れてしまいました"
    copies = [record(f"{text}{at}{'!ね'[at % 2]}", 0.95) for at in range(50)]
    assert "庭園" not in terms(crowd() + copies)


def test_a_misspelt_writer_field_is_refused():
    with pytest.raises(KakiteError, match="who"):
        terms(crowd(), writer_field="who")


def test_a_filter_shows_what_they_complain_about():
    low = saying(30, "駐車場が狭かった", 0.9, rating=1) + saying(30, "道路", 0.1, rating=2)
    assert list(terms(crowd(rating=5) + low, where="rating<=2")) == ["駐車場が狭い"]


def test_what_rises_from_one_period_to_the_next():
    records = crowd(at="2026-03-31") + crowd(at="2026-04-01") + crowd(at=None)
    records += saying(40, "庭園", at="2026-06-30")
    (found,) = kakite.voices(records, every="quarter", time_field="at").lists
    assert (found["previous"], found["period"], found["texts"]) == ("2026-Q1", "2026-Q2", 280)
    (term,) = found["terms"]
    assert (term["term"], term["rate"]["value"], term["clear"]) == ("庭園", 0.25, True)


def test_a_small_segment_is_not_named_and_a_small_side_is_withheld():
    records = crowd(inn="海") + saying(9, "子供", inn="秘密") + saying(30, "子供", 0.9, inn="山")
    found = kakite.voices(records, audience="female", by="inn")
    assert [(x["by"]["inn"], x["status"]) for x in found.lists] == [
        ("山", "withheld"),
        ("海", "ok"),
    ]
    assert "秘密" not in f"{found}{found.to_json()}"


def test_an_edit_replaces_what_a_record_said():
    before = [each | {"id": at} for at, each in enumerate(saying(60, "庭園", 0.9))]
    after = [each | {"id": at} for at, each in enumerate(crowd())]
    assert terms(before + after, id_field="id") == terms(after)


def test_the_order_of_records_does_not_matter():
    records = crowd() + saying(1100, "子どもと朝食", 0.7) + saying(1100, "子供と道路", 0.5)
    assert terms(records, examples=2) == terms(records[::-1], examples=2)


def test_the_lists_are_the_same_for_any_number_of_jobs(monkeypatch):
    monkeypatch.setattr(source, "_BATCH", 3)
    alone = terms(crowd(), examples=1)
    assert "子供" in alone
    assert terms(crowd(), examples=1, jobs=2) == alone


def test_a_missing_text_field_lists_the_estimates_as_one_field():
    with pytest.raises(KakiteError, match=r"Fields seen: text, kakite$"):
        terms(crowd(), text_field="body")


def test_examples_come_on_request_and_without_their_writers(command):
    records = saying(30, "子供の件は090-1234-5678へ", 0.8, inn="海") + crowd()[60:]
    assert "「" not in command(records).stdout
    assert all("examples" not in term for term in terms(records).values())
    examples = terms(records, examples=3)["子供の件"]["examples"]
    assert examples == ["子供の件は…へ。"]


def test_no_example_is_shown_where_it_would_place_its_writer():
    records = saying(30, "子供", said="female") + saying(30, "道路", said="male")
    assert terms(records, examples=1, **LABELS)["子供"]["examples"] == []
    for asked in ({"by": "said"}, {"where": "kakite.gender.label=female"}):
        with pytest.raises(KakiteError, match="attributes of each example's writer"):
            terms(records, examples=1, **LABELS, **asked)


def test_no_cell_of_the_csv_is_a_formula(command, tmp_path):
    records = saying(30, "=1+1と子供", 0.8, term="@A1") + saying(30, "道路", 0.2, term="@A1")
    flags = "--audience", "female", "--by", "term", "--examples", 1
    assert command(records, *flags, "--output", tmp_path / "out.csv").exit_code == 0
    (row,) = csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8")))
    assert (row["\ufeffby_term"], row["term"], row["example_1"]) == (
        "'@A1",
        "子供",
        "'=1+1と子供。",
    )


def test_the_command_prints_what_the_function_returns(command):
    found = kakite.voices(crowd())
    assert [each["audience"] for each in found.lists] == ["female", "male", "20-39", "40-59", "60+"]
    assert command(crowd()).stdout == f"{found}\n"
    assert json.loads(command(crowd(), "--output-format", "json").stdout)["lists"] == found.lists
    table = pd.read_csv(io.StringIO(command(crowd(), "--output-format", "csv").stdout))
    columns = ["audience", "term", "rate", "ratio_low", "clear"]
    assert table[columns].to_dict() == found.to_frame()[columns].to_dict()


def test_the_name_of_the_output_chooses_its_format(command, tmp_path):
    def written(name, *flags):
        assert command(crowd(), "--output", tmp_path / name, *flags).exit_code == 0
        return (tmp_path / name).read_bytes().decode("utf-8-sig")

    found = kakite.voices(crowd())
    assert (written("a.CSV"), written("a.json")) == (found.to_csv(), found.to_json())
    assert written("a.txt") == written("b.csv", "--output-format", "table") == f"{found}\n"
    assert command(crowd(), "--output", tmp_path / "a.xlsx").exit_code == 0
    assert pd.read_excel(tmp_path / "a.xlsx")["term"].tolist() == found.to_frame()["term"].tolist()
    assert "needs --output" in command(crowd(), "--output-format=xlsx").stderr


def test_a_topic_is_dated_by_its_timestamps_and_forgets_what_is_deleted(cluster):
    def sent(records, name, time):
        headers = [("kakite.source.timestamp", b"%d" % time)]
        keyed = (each | {"id": f"{name}{at}"} for at, each in enumerate(records))
        return [Sent(lines([each]), len(name) % 2, each["id"].encode(), headers) for each in keyed]

    april, client = 1774969200000, Client(cluster.bootstrap_servers)
    kept = sent(crowd(), "a", april - 1) + sent(crowd() + saying(40, "庭園"), "bb", april)
    deleted = sent(saying(40, "朝食"), "c", april)
    client.create("voices", partitions=2)
    client.send("voices", kept + deleted + [each._replace(value=None) for each in deleted])
    source = {"bootstrap_servers": cluster.bootstrap_servers, "topic": "voices"}
    (found,) = kakite.voices(every="month", id_field="id", **source).lists
    assert (found["period"], [x["term"] for x in found["terms"]]) == ("2026-04", ["庭園"])


def test_a_bad_record_is_named_and_the_rest_is_counted(command):
    result = command(b"{\n" + lines(crowd()))
    assert (result.exit_code, result.stdout) == (1, command(crowd()).stdout)
    assert "enriched.jsonl:1" in result.stderr
    with pytest.raises(KakiteError, match="data:120"):
        kakite.voices([*crowd(), {"text": "宿"}])


def test_a_table_that_was_saved_with_semicolons_is_told_so(tmp_path):
    path = tmp_path / "saved.csv"
    pd.json_normalize(crowd(), sep="_").assign(
        kakite_age_range_min=None, kakite_age_range_max=None
    ).to_csv(path, sep=";", index=False)
    with pytest.raises(KakiteError, match="--delimiter"):
        kakite.voices(path, on_problem=print)
    assert terms(path, delimiter=";") == terms(crowd())


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"audience": "female,male"}, "leaves nobody else"),
        ({"versus": "45-49"}, "--versus '45-49'"),
        ({"versus": "male", "every": "year"}, "--versus to compare audiences or --every"),
        ({"every": "year"}, "--every needs --time-field"),
        ({"text_field": "body"}, "not their texts"),
    ],
)
def test_a_question_with_no_answer_is_refused(asked, message):
    with pytest.raises(KakiteError, match=message):
        terms(crowd(), **asked)


def test_past_its_limit_it_refuses_or_if_live_forgets(monkeypatch):
    monkeypatch.setattr(mentions, "MAX_TEXTS", 100)
    monkeypatch.setattr(mentions, "LIVE_TEXTS", 60)
    with pytest.raises(KakiteError, match="more than 100 texts"):
        terms(crowd())
    asked = VoicesSettings.check({})
    reader, live, batch = RowReader(asked, None), mentions.Mentions(asked, True), entries(crowd())
    live.add(batch, reader.read(batch), reader)
    live.read_some()
    assert live.within(mentions.Scope()).rows["p"][:, 0] == pytest.approx([0.15] * 60)
    assert live.forgotten == 60
