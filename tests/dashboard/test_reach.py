"""Her words, on her phone, by keyboard and by touch."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from kakite.dashboard.app import STATIC
from tests.dashboard.hotels import ENGLISH_DAY, LONG, SEA, names, settled

JARGON = re.compile(
    r"\b(shifted|ok|priors?|domains?|records?|segments?|withheld|abstain\w*|kakite \w+|undefined"
    r"|null|NaN)\b|--\w|\w_\w|ドメイン|レコード|セグメント|事前分布|ラベル",
    re.ASCII | re.IGNORECASE,
)
SPOKEN = "nodes => nodes.flatMap(x => [x.ariaLabel, x.title, x.placeholder]).join(' ')"


@pytest.mark.parametrize("language", ["ja", "en"])
def test_nothing_that_she_can_see_is_jargon(visit, language):
    everything = f"lang={language}&all=1&time-table=1&untold-table=1"
    for choices in ("versus=male", f"since={ENGLISH_DAY}", f"segment={SEA}&every=week"):
        page = visit(f"{everything}&{choices}")
        page.fill("#text", "カニが安い")
        expect(page.locator(".steps")).to_have_count(2)
        seen = settled(page).inner_text("main") + page.locator("main *").evaluate_all(SPOKEN)
        assert not JARGON.findall(seen)


def test_nor_is_anything_that_the_page_could_say():
    source = Path(STATIC, "words.js").read_text("utf-8")
    sentences = re.findall(r'"([^"\n]*)"', source.partition("export")[0])
    assert len(sentences) > 200
    assert not JARGON.findall("\n".join(sentences))


def test_unfamiliar_text_says_what_to_distrust_and_what_to_ask_for(visit):
    notices = visit().locator("#notices")
    expect(notices).to_contain_text("Do not rely on the ages")
    expect(notices).to_contain_text("real gender and age of about 100 reviewers")


def test_a_phone_shows_whole_names_and_what_the_page_is_about(browser, served):
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
    page, asked = browser.new_page(locale="ja-JP", **phone), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{served.url}#all=1&time-table=1")
    expect(page.locator("#status")).to_have_class("live")
    expect(page.get_by_text("お客様の層と声")).to_be_in_viewport()
    page.locator("#segments").get_by_role("button", name=LONG).tap()
    expect(page.locator("#answer h2")).to_contain_text(LONG)
    cut = "x => x.scrollWidth > x.clientWidth + 1 || x.getBoundingClientRect().right > 360"
    cells = page.locator("main :is(th, th button, td, h2, li)")
    assert cells.evaluate_all(f"all => all.filter({cut}).map(x => x.textContent)") == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert all(each.startswith(served.url) for each in asked)
    page.close()


def test_quick_arrow_presses_all_count_while_answers_are_late(visit):
    page, held = visit(), []
    options = page.locator("#segment option").all_text_contents()
    page.route("**/api/view?*", lambda route: held.append(route))
    page.focus("#segment")
    with page.expect_request("**/api/view?*"):
        page.keyboard.press("ArrowDown")
    for _ in range(4):
        page.keyboard.press("ArrowDown")
    page.unroute("**/api/view?*")  # which lets the late answer through
    expect(page.locator("#answer h2")).to_contain_text(options[5])
    expect(page.locator("#segment option:checked")).to_have_text(options[5])


def test_the_focus_stays_on_a_segment_whose_row_moves(visit):
    page = visit("audience=female&all=1")
    first = names(page)[0]
    page.locator("#segments tbody button").first.focus()
    page.evaluate("location.hash = 'audience=male&all=1'")
    expect(page.locator("#answer h2")).to_have_text("Men")
    assert names(page)[0] != first
    expect(page.locator(":focus")).to_have_text(first)


def test_a_charts_figures_are_under_the_pointer_and_in_a_table(visit):
    page, tooltip = visit(f"segment={SEA}"), "Chart.getChart('timeline').tooltip"
    page.locator("#timeline").hover()
    page.wait_for_function(f"() => {tooltip}.opacity > 0")
    assert page.evaluate(f"{tooltip}.title") == ["Feb 2026"]
    share = re.search(r"\d+%", page.evaluate(f"{tooltip}.body[0].lines[0]"))[0]
    page.locator("#time").get_by_role("button", name="Show the figures").press("Enter")
    expect(page.locator("#time tr", has_text="Feb 2026").locator("strong")).to_have_text(share)
