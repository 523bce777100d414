"""Which of the fields that the settings name are in a batch. It has no state, like scoring."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from kakite.records.envelopes import envelope_of
from kakite.records.fields import MISSING, lookup
from kakite.records.names import Names
from kakite.records.record import Rejected
from kakite.records.unread import Unread


@dataclass(frozen=True)
class Census:
    """`absent` are the paths that no record has. A field that is null or empty is there."""

    records: int
    absent: set[str]
    names: Names
    without_text: int
    names_without_text: Names
    unreadable: int
    unreadable_as: str
    envelope: str
    unread: Counter[tuple[str, Unread]] = field(default_factory=Counter)


def take_census(
    records: Sequence[Mapping[str, Any]],
    paths: Iterable[str],
    text_paths: Sequence[str],
    rejected: Iterable[Rejected] = (),
) -> Census:
    unreadable = [each.looks_like for each in rejected if each.looks_like]
    absent = {path for path in paths if all(lookup(each, path) is MISSING for each in records)}
    without_text = records if text_paths else ()
    for path in text_paths:
        without_text = [
            each for each in without_text if path not in each and lookup(each, path) is MISSING
        ]
    return Census(
        records=len(records),
        absent=absent,
        names=Names.of(records if absent else ()),
        without_text=len(without_text),
        names_without_text=Names.of(without_text),
        unreadable=len(unreadable),
        unreadable_as=unreadable[0] if unreadable else "",
        envelope=envelope_of(records[0]) if records else "",
    )
