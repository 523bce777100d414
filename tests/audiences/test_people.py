"""`shares --count writers`."""

import pytest

import kakite
from kakite.errors import KakiteError
from tests.audiences.world import declare, female, holds, numbers, writers

PEOPLE = {"count": "writers", "writer_field": "who"}


def signed(records, each=1, prefix="w"):
    return [record | {"who": f"{prefix}{at // each}"} for at, record in enumerate(records)]


def test_a_few_who_write_much_count_as_a_few():
    women = signed(writers(300, women=1), prefix="f")
    men = signed(writers(100, women=0, each=9, seed=1), each=9, prefix="m")
    records, said = declare(women + men), {"label_field": "gender=said"}
    [texts], [people] = (kakite.shares(records, **said, **x).groups for x in ({}, PEOPLE))
    assert (texts["records"], female(texts)["value"]) == (1200, 0.25)
    assert (people["records"], female(people)["value"]) == (400, 0.75)


def test_without_labels_the_gap_is_that_of_the_people():
    """Both hotels have as many women as men, but in one the men write ten times as much."""
    records = []
    for seed, (hotel, women, each) in enumerate([(0, 1, 1), (0, 0, 10), (1, 1, 1), (1, 0, 1)]):
        own = writers(1000, women, each=each, seed=seed, prior=0.5, hotel=hotel)
        records += signed(own, each, f"{seed}-")
    texts, people = (kakite.shares(records, by="hotel", **x).groups[0] for x in ({}, PEOPLE))
    assert female(texts, "gap")["high"] < 0
    assert holds(female(people, "gap"), 0)
    assert holds(female(people), 0.5)


def test_repeating_a_writers_record_changes_nothing():
    records = [
        x | {"g": at % 2, "n": at % 5} for at, x in enumerate(signed(declare(writers(200), 3)))
    ]
    settings = PEOPLE | {"by": "g", "mean_field": "n", "label_field": "gender=said"}
    once, again = (
        kakite.shares(x, **settings).groups for x in (records, records + records[:70] * 2)
    )
    assert numbers(again) == pytest.approx(numbers(once), abs=2e-4)


def test_a_writer_counts_once_in_each_group_and_an_unnamed_record_is_one_person():
    who = ["a", "ａ ", "a", "a", "guest", "guest", None, "b"]
    months = ["01", "01", "01", "02", "02", "02", "02", "02"]
    records = [
        record | {"who": name, "at": f"2026-{month}-05"}
        for record, name, month in zip(writers(8), who, months, strict=True)
    ]
    result = kakite.shares(records, time_field="at", min_size=1, **PEOPLE)
    assert [group["records"] for group in result.groups] == [1, 5]
    assert "% of writers" in str(result)


def test_an_edit_may_take_a_record_from_its_writer():
    first, second, third = writers(3)
    records = [first | {"who": "a"}, second | {"who": "a"}, third | {"who": "b"}]
    edits = [first | {"who": "c"}, third | {"who": "a"}]
    settings = PEOPLE | {"id_field": "id", "min_size": 1}
    edited, final = (kakite.shares(x, **settings) for x in (records + edits, [records[1], *edits]))
    assert edited.groups[0]["records"] == 2
    assert numbers(edited.groups) == pytest.approx(numbers(final.groups), abs=2e-4)


@pytest.mark.parametrize(
    ("field", "message"), [(None, "needs --writer-field"), ("woh", "no record has the field woh")]
)
def test_people_are_not_counted_without_their_ids(field, message):
    with pytest.raises(KakiteError, match=message):
        kakite.shares(signed(writers(20)), count="writers", writer_field=field)
