"""Simulated reviews with all that has gone wrong on the page, and ways to read the page."""

import json
import random
import time
from urllib.request import urlopen

from playwright.sync_api import expect

from tests.audiences.world import unscored, writers

FLAGS = ("--by", "hotel", "--time-field", "at", "--mean-field", "stars", "--mean-field", "nps")
MARKUP = '<img src=x onerror=alert(1)><script>alert(2)</script>"&amp;{0}$&'
FORMULA = "=HYPERLINK(1)"
LONG = "越前海岸の夕日と水仙がよく見える、たいへん名前の長い温泉旅館 別館"
SEA, WOMEN, TINY, SPARSE, ENGLISH, SECRET = (
    "海の宿",
    "花の宿",
    "豆の宿",
    "山の宿",
    "港の宿",
    "私の家",
)
ENGLISH_DAY = "2026-06-01"

_THINGS = ["朝食", "部屋", "景色", "夕食", "布団", "廊下", "売店", "玄関", "浴衣", "庭園"]


def said(records, seed=0, extra=""):
    """Women write of 子供 and men of 道路. Women who rate low write of 段差."""
    chance = random.Random(seed)
    for record in records:
        woman, low = record["truth"]["gender"] == "female", chance.random() < 0.3
        subjects = [*chance.sample(_THINGS, 3), "子供" if woman else "道路"]
        subjects += ["段差"] * (woman and low) + [extra] * bool(extra)
        record["text"] = "、".join(chance.sample(subjects, len(subjects))) + "。" + record["text"]
        record |= {"stars": 1 if low else 4 + woman, "nps": chance.randrange(11)}
    return records


def reviews():
    march = said(writers(700, 0.4, seed=2, hotel=SEA, at="2026-03-09"), 2, "花火")
    small = [(f"民宿{at:02}", 60) for at in range(30)] + [(x, 70) for x in (MARKUP, FORMULA, LONG)]
    later = [
        *(x for at, (name, size) in enumerate(small) for x in inn(name, size, 0.5, 10 + at)),
        *inn(WOMEN, 400, 0.97, 3),
        *inn(TINY, 13, 1, 4),
        *inn(SECRET, 5, 0.5, 5),
        *unscored(writers(200, seed=6, hotel=ENGLISH, at=ENGLISH_DAY), "not_japanese"),
        *said(writers(40, seed=7, hotel=SEA)),
    ]
    sparse = inn(SPARSE, 72, 0.5, 8)
    for at, record in enumerate(sparse):
        record["at"] = f"2026-{1 + at % 3:02}-{1 + at // 3:02}"
    for record in [*march, *later, *sparse]:
        record["kakite"]["domain"] = "shifted"
        record["kakite"]["gender"]["prior_version"] = 1
    return [
        *said(writers(1, seed=9, hotel=SEA, at="1970-01-01")),
        *said(writers(700, 0.85, hotel=SEA, at="2026-01-05")),
        *said(writers(700, 0.6, seed=1, hotel=SEA, at="2026-02-02"), 1),
        *march,
        *later,
        *sparse,
    ]


def inn(name, size, women, seed):
    return said(writers(size, women, seed=seed, hotel=name, at="2026-02-02"), seed)


def settled(page):
    expect(page.locator("#figures")).to_have_attribute("aria-busy", "false")
    return page


def drawn(page, label="own", axis="y"):
    """One series of the timeline."""
    series = "Chart.getChart('timeline').data.datasets.find(set => set.label === label)"
    return settled(page).evaluate(f"label => {series}.data.map(point => point.{axis})", label)


def names(page):
    """Those in the table of segments, from the top."""
    return settled(page).locator("#segments tbody th button").all_inner_texts()


def wait_until_live(process, reviews):
    """Fails unless the server comes to be live with just so many."""

    def get(route):
        with urlopen(f"{process.url}api/{route}") as response:
            return json.load(response)

    deadline = time.monotonic() + 60
    while not (get("status")["state"] == "live" and get("view")["entries"] == reviews):
        assert time.monotonic() < deadline
        time.sleep(0.1)
