"""The names of records' fields, and which of them a message may show.

A name can be someone's data, as in a map keyed by e-mail address. So it is shown only if it nearly
matches what was asked for, or if several records share it.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import islice, takewhile
from typing import Any, Self

from kakite.records.record import KEY

_SEVERAL = 3
_SHOWN = 30
_LONGEST = 200
_DEPTH = 4
_RECORDS_SAMPLED = 50
_MOST_NAMES = 2000
_SEPARATORS = re.compile(r"[-_.]")
# A name this long is a survey's question, which nobody retypes with only one slip.
_QUESTION = 16
_ALIKE = 0.8


def fold(text: str) -> str:
    """One spelling for names or labels that differ in width, case, spaces or line breaks."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def nearly_matches(one: str, other: str) -> bool:
    """Whether they differ by one slip of typing at most, besides case, width and separators.

    Questions may differ by a fifth.

    >>> [nearly_matches(*x) for x in [("hotle", "Hotel"), ("id", "ip"), ("photo1", "photo2")]]
    [True, False, False]
    """
    one, other = fold(one[:_LONGEST]), fold(other[:_LONGEST])
    if not (one + other).isascii() and max(len(one), len(other)) >= _QUESTION:
        return SequenceMatcher(None, one, other, autojunk=False).ratio() >= _ALIKE
    one, other = _SEPARATORS.sub("", one), _SEPARATORS.sub("", other)
    if max(len(one), len(other)) < 3:
        return one == other
    for _ in range(2):  # strip what they share at the start, and then at the end
        shared = sum(takewhile(bool, map(str.__eq__, one, other)))
        one, other = one[shared:][::-1], other[shared:][::-1]
    swapped = len(one) == 2 and one == other[::-1]
    return (swapped or max(len(one), len(other)) <= 1) and not (one + other).isdigit()


def nearest(path: str, names: Iterable[str], besides: Iterable[str] = ()) -> str | None:
    """The first of the names that `path` may be a misspelling of, fit to print."""
    taken = set(map(fold, (path, *besides)))
    near = (name for name in names if nearly_matches(name, path) and fold(name) not in taken)
    return next(map(_printable, near), None)


def walk(record: Mapping[str, Any], depth: int = _DEPTH) -> Iterator[tuple[str, Any]]:
    """The dotted path and the value of each field, objects included."""
    for name, value in record.items():
        yield str(name), value
        if isinstance(value, dict) and depth > 1:
            yield from ((f"{name}.{path}", inner) for path, inner in walk(value, depth - 1))


@dataclass
class Names:
    """How many of a sample of `records` have each field."""

    records: int = 0
    counts: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, records: Iterable[Mapping[str, Any]]) -> Self:
        names = cls()
        for record in islice(records, _RECORDS_SAMPLED):
            paths = (path for path, _ in islice(walk(record), _MOST_NAMES))
            names.add(cls(1, Counter(path for path in paths if len(path) <= _LONGEST)))
        return names

    def add(self, other: "Names") -> None:
        if len(self.counts) < _MOST_NAMES:
            self.records += other.records
            self.counts.update(other.counts)

    def nearest(self, path: str, besides: Iterable[str] = ()) -> str | None:
        """The commonest name that `path` may be a misspelling of."""
        return nearest(path, (name for name, _ in self.counts.most_common()), besides)

    @property
    def shared(self) -> list[str]:
        """The innermost fields that several records have, and at least half of them.

        The estimates count as one field.
        """
        least = max(_SEVERAL, self.records / 2)
        names = [name for name, count in self.counts.items() if count >= least]
        parents = {name.rpartition(".")[0] for name in names}
        innermost = (KEY if x.startswith(f"{KEY}.") else x for x in names if x not in parents)
        return list(map(_printable, dict.fromkeys(innermost)))[:_SHOWN]


def _printable(name: str) -> str:
    return repr(" ".join(name.split()))[1:-1]
