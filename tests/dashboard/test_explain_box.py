import json
import re

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from kakite.cli.main import main

WOMAN = "主人と伺いました。お花が可愛かったです♪娘もとても喜んでいました。"


def explained(page, text):
    page.fill("#text", text)
    expect(page.locator(".words").first).to_contain_text(text[-3:])
    return page.locator("#explanation > div").all()


def test_words_and_length_add_up_to_the_change_shown(visit):
    for account in explained(visit(), "カニが安い"):
        steps = account.locator(".steps dd").all_inner_texts()
        before, words, length, after = (int(x.replace("−", "-").rstrip("%")) for x in steps)
        assert before + words + length == after
        expect(account.locator("[aria-pressed=true]")).to_contain_text(f" {after}%")
        each = account.locator(".strongest small").all_inner_texts()
        assert sum(float(x.replace("−", "-")) for x in each) == pytest.approx(words, abs=1.2)


@pytest.mark.parametrize(("text", "verdict"), [("カニが安い", "cannot tell"), (WOMAN, "Women")])
def test_the_verdict_and_the_range_are_those_of_enrich(visit, tmp_path, text, verdict):
    (path := tmp_path / "one.jsonl").write_text(json.dumps({"text": text}))
    CliRunner().invoke(main, ["enrich", str(path), "--output", str(tmp_path / "out.jsonl")])
    published = json.loads((tmp_path / "out.jsonl").read_bytes())["kakite"]
    page = visit()
    gender, age = explained(page, text)
    assert (published["gender"]["label"] is None) == (verdict == "cannot tell")
    expect(gender.locator("h3")).to_have_text(f"Gender: {verdict}")
    assert published["age"]["label"] is None
    expect(age.locator("h3")).to_have_text(re.compile(r"Age: cannot tell \(likely .*\d"))
    sent = page.request.post(page.url.partition("#")[0] + "api/explain", data=text).json()
    assert sent["attributes"]["age"]["range"] == published["age"]["range"]


def test_a_word_points_toward_one_class_and_away_from_the_other(visit):
    gender, _ = explained(visit(), WOMAN)
    expect(gender.locator(".words span").first).to_have_class("toward")
    gender.get_by_role("button", name=re.compile("^Men")).click()
    expect(gender.locator(".words span").first).to_have_class("away")


def test_a_long_text_is_whole_and_shows_its_strongest_words(visit):
    page, text = visit(), "駅から歩いて宿に着き、窓から海を見た。" * 360 + "妻と来た"
    gender, _ = explained(page, text)
    assert gender.locator(".words").text_content() == text
    expect(gender.locator(".strongest li")).to_have_count(6)
    strongest = gender.locator(".strongest li").evaluate_all("x => x.map(y => y.firstChild.data)")
    assert set(strongest) <= set(gender.locator(".toward, .away").all_text_contents())
    gender.get_by_role("button", name="Show every word").press("Enter")
    expect(gender.locator(".strongest li", has_text="妻")).to_contain_text(re.compile(r"\d\.\d"))
    page.fill("#text", text * 3)
    expect(page.locator("#explanation")).to_contain_text("at most 20,000 characters")
    assert len(page.input_value("#text")) == 3 * len(text)


def test_it_says_when_the_reviews_are_of_another_model(visit):
    page = visit()
    explained(page, WOMAN)
    expect(page.locator("#explanation .warning")).to_contain_text("may be read differently")


def test_a_text_that_is_not_japanese_says_so(visit):
    page = visit()
    page.fill("#text", "A lovely hotel.")
    expect(page.locator("#explanation")).to_have_text("Not Japanese")


def test_it_tries_again_after_a_network_cut(visit):
    page = visit()
    page.context.set_offline(True)
    page.fill("#text", WOMAN)
    expect(page.locator("#explanation")).to_contain_text("Trying again")
    page.context.set_offline(False)
    expect(page.locator(".words").first).to_have_text(WOMAN)
