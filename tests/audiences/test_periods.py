from datetime import date
from zoneinfo import ZoneInfo

import pytest

from kakite.audiences.periods import day_of, name_of, start_of
from kakite.records.times import TimeReader

TOKYO = ZoneInfo("Asia/Tokyo")
APRIL_FIRST = date(2026, 4, 1).toordinal()


def test_a_month_or_a_year_is_not_passed_off_as_its_first_day():
    month, year = map(TimeReader(TOKYO).read, ("2026年4月", "2026年"))
    assert day_of(month, "month") == APRIL_FIRST
    assert "--every month" in day_of(month, "day").why
    assert "--every month" in day_of(month, "week").why
    assert "no month" in day_of(year, "month").why
    assert "no month" in day_of(year, "quarter").why
    assert day_of(month, "quarter") == day_of(month, "year") == APRIL_FIRST
    assert day_of(year, "year") == date(2026, 1, 1).toordinal()


def test_every_month_falls_in_its_quarter():
    starts = [start_of(date(2026, month, 28).toordinal(), "quarter") for month in range(1, 13)]
    assert [date.fromordinal(day) for day in starts] == [
        date(2026, month, 1) for month in (1, 4, 7, 10) for _ in range(3)
    ]


@pytest.mark.parametrize(
    ("every", "name"),
    [
        ("day", "2026-04-05"),
        ("week", "2026-03-30"),
        ("month", "2026-04"),
        ("quarter", "2026-Q2"),
        ("year", "2026"),
    ],
)
def test_a_period_is_named_for_its_start(every, name):
    assert name_of(start_of(APRIL_FIRST + 4, every), every) == name
