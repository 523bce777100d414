"""Audiences as people name them: `female`, `female,40-49`, `男性 60歳以上`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from kakite.arrays import Mask
from kakite.errors import KakiteError
from kakite.records.ages import OLDEST, YOUNGEST, years_of
from kakite.records.labels import class_name, decades_of, genders_and_words
from kakite.records.names import fold
from kakite.records.numerals import LONGEST_VALUE, plain
from kakite.settings import flag

# Each attribute's classes.
Classes = Mapping[str, tuple[str, ...]]

# A label needs only some year of 40代, but an audience needs its last.
_DECADE = re.compile(r"[代台]|\d'?s")
_PART_OF_DECADE = re.compile("前半|半ば|後半")
_DECADE_YEARS = 10


@dataclass(frozen=True)
class Audience:
    """Writers who are in one of `classes` for each attribute there. `spec` is as it was typed."""

    spec: str
    classes: dict[str, tuple[str, ...]]

    def members(self, classes: Classes) -> Mask:
        """Which of all attributes' classes, side by side, its writers may be in."""
        return np.array(
            [name in self.classes.get(key, each) for key, each in classes.items() for name in each]
        )


def read_audiences(specs: Iterable[str], classes: Classes) -> list[Audience]:
    return [read_audience(spec, classes) for spec in dict.fromkeys(map(str.strip, specs))]


def each_class(classes: Classes) -> list[Audience]:
    return [
        Audience(spec, {key: (name,)})
        for key, names in classes.items()
        for spec, name in zip(_specs(names), names, strict=True)
    ]


def read_audience(spec: str, classes: Classes, setting: str = "audience") -> Audience:
    """Classes of one attribute are alternatives, and those of several must all hold.

    >>> read_audience("女性、３０代以下", {"gender": ("female", "male"),
    ...     "age": ("age_20s", "age_30s", "age_40_plus")}).classes
    {'gender': ('female',), 'age': ('age_20s', 'age_30s')}
    """
    try:
        if len(spec) > LONGEST_VALUE:
            raise KakiteError(f"it has more than {LONGEST_VALUE} characters")
        parts = filter(None, map(str.strip, re.split("[,、]", plain(spec))))
        named = {each for part in parts for each in _named_by(part, classes)}
        if not named:
            raise KakiteError(f"it names no class; {_offer(classes)}")
    except KakiteError as error:
        raise KakiteError(f"{flag(setting)} {spec[:LONGEST_VALUE]!r}: {error}") from None
    chosen = {key: tuple(x for x in each if (key, x) in named) for key, each in classes.items()}
    return Audience(spec.strip(), {key: each for key, each in chosen.items() if each})


def _named_by(part: str, classes: Classes) -> Iterator[tuple[str, str]]:
    """Each attribute and class that the text between two commas names."""
    if found := _class_called(part, classes):
        yield found
        return
    genders, words = genders_and_words(part)
    for word in [*sorted(genders), *words]:
        if found := _class_called(word, classes):
            yield found
        elif years := years_of(word):
            yield from _age_classes(word, *years, classes)
        else:
            raise KakiteError(f"{word!r} is no class or span of ages; {_offer(classes)}")


def _class_called(word: str, classes: Classes) -> tuple[str, str] | None:
    """`attribute=class` tells apart classes of one name."""
    attribute, _, name = word.rpartition("=")
    found = [
        (key, each)
        for key, names in classes.items()
        for each in names
        if fold(each) in (fold(name), fold(class_name(name))) and fold(attribute) in ("", fold(key))
    ]
    if len(found) > 1:
        raise KakiteError(f"say which is meant: {' or '.join(map('='.join, found))}")
    return found[0] if found else None


def _age_classes(word: str, first: int, last: int, classes: Classes) -> list[tuple[str, str]]:
    ages = [(key, starts) for key, each in classes.items() if (starts := decades_of(each))]
    if not ages:
        raise KakiteError(f"the model has no ages; {_offer(classes)}")
    attribute, starts = ages[0]
    if _DECADE.search(word) and last % _DECADE_YEARS == 0 and last < OLDEST:
        last += _DECADE_YEARS - 1
    stop = min(last + 1, OLDEST)
    if first % _DECADE_YEARS or stop % _DECADE_YEARS or _PART_OF_DECADE.search(word):
        raise KakiteError(f"{word} is not whole decades; write a span such as 40-49, 10-39 or 60+")
    # A span that is open downwards starts with the model's youngest class.
    first = max(first, starts[0]) if first <= YOUNGEST else first
    if first >= stop or first not in starts or stop not in (*starts, OLDEST):
        spans = ", ".join(_specs(classes[attribute]))
        raise KakiteError(f"{word} cannot be made of the model's ages, which are {spans}")
    inside = zip(classes[attribute], starts, strict=True)
    return [(attribute, name) for name, start in inside if first <= start < stop]


def _specs(names: tuple[str, ...]) -> list[str]:
    """How each class of an attribute is written."""
    if not (starts := decades_of(names)):
        return list(names)
    stops = [f"-{start - 1}" for start in starts[1:]]
    return [f"{start}{stop}" for start, stop in zip(starts, [*stops, "+"], strict=True)]


def _offer(classes: Classes) -> str:
    return f"the model has {', '.join(each.spec for each in each_class(classes))}"
