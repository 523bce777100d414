"""The figures and words on the page, and her ways to choose them."""

import csv
import io
import json
import re

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from kakite.cli.main import main
from tests.dashboard.hotels import (
    FLAGS,
    FORMULA,
    MARKUP,
    SEA,
    SECRET,
    SPARSE,
    TINY,
    WOMEN,
    drawn,
    names,
    settled,
)


def printed(command, enriched, *flags):
    arguments = [command, str(enriched), *flags, "--output-format", "json"]
    return json.loads(CliRunner().invoke(main, arguments, catch_exceptions=False).stdout)


def test_an_audiences_timeline_and_ratings_are_what_shares_prints(visit, enriched):
    asked = "--audience", "male,60+", "--audience", "female", "--every", "month"
    groups = printed("shares", enriched, *FLAGS, *asked)["groups"]
    months = [x["audiences"] for x in groups if x["by"]["hotel"] == SEA and x["records"] == 700]
    page = visit(f"segment={SEA}&every=month")
    page.select_option("#audience [name=gender]", "male")
    page.select_option("#audience [name='age from']", "age_60_plus")
    page.select_option("#versus select", "audience")
    page.select_option("#versus [name='age from']", "age_20s")
    page.select_option("#versus [name='age to']", "age_60_plus")
    expect(page.locator("#answer h2")).to_have_text(f"Men, 60+ · {SEA}")
    for label, end in {"own": "value", "low": "low", "high": "high"}.items():
        assert drawn(page, label) == [each["male,60+"]["share"][end] for each in months]
    page.locator("#time").get_by_role("button", name="満足度").click()
    assert drawn(page) == [each["male,60+"]["means"]["stars"]["value"] for each in months]
    assert drawn(page, "other") == [each["female"]["means"]["stars"]["value"] for each in months]


def test_it_opens_on_the_first_audience_offered_and_answers_in_sentences(visit):
    page = visit(f"segment={SEA}")
    expect(page.locator("#audience .chips button")).to_have_text(["Women, 40s", "Women", "Men"])
    expect(page.locator("#answer h2")).to_have_text(f"Women, 40s · {SEA}")
    page.locator("#audience").get_by_role("button", name="Women", exact=True).click()
    share, stars, _ = settled(page).locator("#answer .cards > div").all()
    expect(share).to_contain_text(re.compile(r"Mar 2026: \d+%, lower than usual"))
    expect(stars).to_contain_text("Average 満足度")


def test_it_shows_what_they_say_complain_about_and_have_begun_to_say(visit):
    page = visit(f"audience=female&segment={SEA}&every=month")
    expect(page.locator("#says .term").first).to_have_text(re.compile("子供|段差"))
    expect(page.locator("#complains .term", has_text=re.compile("^段差$"))).to_have_count(1)
    expect(page.locator("#rising .term").first).to_have_text("花火")
    expect(page.locator("#rising .legend")).to_have_text("Mar 2026Feb 2026")
    page.locator("#audience").get_by_role("button", name="Men", exact=True).click()
    expect(page.locator("#says .term").first).to_have_text("道路")
    page.fill("#low", "0")
    page.press("#low", "Enter")
    expect(page.locator("#complains")).to_contain_text("Too few people")
    page.select_option("#audience [name=gender]", "")
    expect(page.locator("#voices")).to_contain_text("pick one that differs")
    expect(page.locator("#rising .term").first).to_have_text("花火")


def test_the_words_are_what_voices_prints(visit, enriched):
    asked = "--audience", "female", "--versus", "male,10-39", "--time-field", "at", "--top", "8"
    page = visit("audience=female&versus=male,10-39&until=2026-02-28")
    for panel, where in (("says", ()), ("complains", ("--where", "stars<=2"))):
        (found,) = printed("voices", enriched, *asked, *where, "--where=@time<2026-03")["lists"]
        subjects = [each for each in found["terms"] if each["kind"] == "subject"]
        assert subjects
        expect(page.locator(f"#{panel} .term")).to_have_text([each["term"] for each in subjects])
        rates = [f"{each['rate']['value']:.1%}" for each in subjects]
        expect(page.locator(f"#{panel} strong")).to_have_text(rates)


def test_segments_rank_by_share_among_all_and_those_with_few_reviews_come_last(visit):
    page = visit("audience=female")
    assert names(page)[0] == WOMEN
    assert (len(names(page)), TINY in names(page)) == (8, False)
    page.click("#more")
    assert names(page)[-2:] == [TINY, "(others with few Japanese reviews: 2)"]
    expect(page.locator("#segments tr").last).to_contain_text("are in Japanese")
    shares = page.locator("#segments tbody tr:not(.few) td:has(.range) strong").all_inner_texts()
    assert shares == sorted(shares, key=lambda text: -int(text[:-1]))


def test_segments_sort_by_a_rating_either_way(visit):
    page = visit("audience=female&all=1")

    def ratings():
        cells = "#segments tbody tr:not(.few) td:nth-of-type(3) strong"
        return [float(x) for x in settled(page).locator(cells).all_inner_texts() if x != "–"]

    page.locator("#segments thead").get_by_role("button", name="満足度").click()
    assert len(set(ratings())) > 5
    assert ratings() == sorted(ratings(), reverse=True)
    page.locator("#segments thead").get_by_role("button", name="満足度").click()
    assert ratings() == sorted(ratings())


def test_search_finds_any_segment_but_not_a_withheld_one(visit):
    page = visit()
    page.locator("#search").press_sequentially("民宿２９")
    assert names(page) == ["民宿29"]
    page.fill("#search", SECRET)
    expect(page.locator("#segments")).to_contain_text("Nothing matches")


def test_a_narrow_span_withholds_what_it_makes_small(visit):
    page = visit(f"segment={SPARSE}&all=1")
    expect(page.locator("#count")).to_have_text("Based on 72 reviews")
    page.fill("#since", "2026-01-03")
    page.fill("#until", "2026-01-04")
    expect(page.locator("#count")).to_have_text("Based on 2 reviews")
    expect(page.locator("#answer")).to_contain_text("to protect people")
    assert SPARSE not in page.inner_text("main")
    assert not re.search(r"\d%", page.inner_text("#figures"))
    view = page.request.get(page.url.replace("#", "api/view?")).json()
    assert not view["voices"]["says"]["terms"]
    page.fill("#since", "2030-01-01")
    expect(page.locator("#notices")).to_contain_text("no reviews between these dates")
    page.get_by_role("button", name="All dates").click()
    expect(page.locator("#count")).to_have_text("Based on 72 reviews")


def test_english_texts_are_not_called_few(visit):
    page = visit()
    page.get_by_role("button", name="Last 3 months").click()
    expect(page.locator("#since")).to_have_value("2026-04-01")
    expect(page.locator("#count")).to_have_text("Based on 200 reviews")
    expect(page.locator("#answer")).to_contain_text("Too few of these reviews are in Japanese")
    expect(page.locator("#reasons p", has_text="Not Japanese")).to_contain_text("100%")


def test_reviews_with_no_date_are_counted_and_one_of_1970_takes_no_room(visit):
    page = visit(f"segment={SEA}")
    expect(page.locator("#time")).to_contain_text("no date, which count only in the totals: 40")
    expect(page.locator("#time [aria-pressed=true]").last).to_have_text("Month")
    assert drawn(page, axis="x") == [0, 1, 2]


def test_a_small_segment_by_week_gives_the_reason_and_a_longer_period(visit):
    page = visit(f"segment={SPARSE}&every=week")
    expect(page.locator("#time")).to_contain_text("No single week has the 10 people")
    expect(page.locator("#timeline")).to_be_hidden()
    page.get_by_role("button", name="Show by month instead").click()
    assert len([each for each in drawn(page) if each]) == 3


def test_changes_of_prior_and_domain_are_marked_where_they_happened(visit):
    page = visit("every=month")
    for kind in ("prior", "domain"):
        assert [y is not None for y in drawn(page, kind)] == [False, False, True]


def test_showing_all_makes_the_table_longer_and_no_chart_taller(visit):
    page = visit()
    height = page.locator("#abstentions").bounding_box()["height"]
    page.click("#more")
    assert len(names(page)) > 35
    assert page.locator("#abstentions").bounding_box()["height"] == height < 300


def test_a_reload_back_and_a_pasted_link_all_give_the_view(visit, served):
    page = visit()
    first = names(page)
    page.click("#more")
    page.get_by_role("button", name="Show the figures as a table").first.click()
    settled(page).locator("#segments").get_by_role("button", name=WOMEN).click()
    whole, link = settled(page).inner_text("main"), page.url
    page.reload()
    assert settled(page).inner_text("main") == whole
    for _ in range(3):
        page.go_back()
    expect(page.locator("#segments tbody th button")).to_have_text(first)
    expect(page.locator("#segment")).to_have_value("null")
    page.goto(link)
    expect(page.locator("#count")).to_have_text("Based on 400 reviews")
    assert settled(page).inner_text("main") == whole


def test_a_damaged_link_gives_the_nearest_view(visit):
    page = visit("audience=cats&every=never&since=soon&sort=x&measure=y&low=nan&by=z&segment=no")
    expect(page.locator("#answer h2")).to_have_text("Women, 40s")
    expect(page.locator("#notices")).to_contain_text("an audience that is not available")
    expect(page.locator("#notices")).to_contain_text("so all reviews are shown")


def test_markup_stays_text(visit):
    page = visit("all=1")
    page.locator("#segments button", has_text="onerror").click()
    expect(page.locator("#segment option:checked")).to_have_text(MARKUP)
    expect(page.locator("#answer h2")).to_contain_text(MARKUP)
    expect(page.locator("#status")).to_contain_text("<b>enriched.jsonl")
    page.fill(
        "#text", "&lt;img src=x onerror=alert(3)&gt; とても楽しかったですし、また来たいと思います"
    )
    expect(page.locator(".words").first).to_contain_text("楽しかった")
    expect(page.locator("body img, body script, header b")).to_have_count(0)


def test_the_view_downloads_as_a_table_in_which_no_text_is_a_formula(visit):
    page = visit("audience=female&lang=ja")
    with page.expect_download() as download:
        page.click("#download")
    content = download.value.path().read_bytes()
    assert content.startswith("\ufeff区分,宿,".encode())
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert {"まとめ", "推移", "対象別", "よく話題にすること"} < {row["区分"] for row in rows}
    hotels = {row["宿"] for row in rows}
    assert {f"'{FORMULA}", MARKUP, TINY} < hotels
    assert not {FORMULA, SECRET} & hotels
    shown = page.locator("#answer strong").first.inner_text()
    assert float(rows[0]["値"]) == pytest.approx(float(shown[:-1]), abs=0.5)
