"""Labels as people write them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from kakite.arrays import Ints
from kakite.records.ages import OLDEST, birth_of, years_of
from kakite.records.names import fold
from kakite.records.numerals import LONGEST_VALUE, plain
from kakite.records.unread import Unread

UNKNOWN = -1
# What a map gives for a value that is to be left out.
NO_VALUE = "-"

GENDER_CLASSES = ("female", "male")
AGE_CLASSES = ("age_10s", "age_20s", "age_30s", "age_40s", "age_50s", "age_60_plus")

NO_CLASS = Unread(
    "is no label that kakite knows; give each code or word its class, as in "
    "--label-map gender:1=male, or leave it out with --label-map 無回答=-"
)
NO_SINGLE_CLASS = Unread("is an age that fits no class, or more than one")
UNDATED_BIRTH = Unread(
    "is a year or date of birth, and there is no time to count the age from; "
    "--time-field must name a field with the record's time"
)

_GENDERS = {
    **dict.fromkeys(("女", "女性", "女子", "おんな", "じょせい", "여성", "♀"), "female"),
    **dict.fromkeys(("f", "female", "woman", "women"), "female"),
    **dict.fromkeys(("男", "男性", "男子", "おとこ", "だんせい", "남성", "♂"), "male"),
    **dict.fromkeys(("m", "male", "man", "men"), "male"),
}
_GENDER = re.compile(
    rf"(?<![a-z])({'|'.join(sorted(_GENDERS, key=len, reverse=True))})(?!(?<=[a-z])[a-z0-9_])"
)
# The number or letter of a choice: 1.男性, (3)30代, b) female. Not the 34 of 34.5.
_CHOICE = re.compile(
    r"(?:\(?(?:\d\d?|[a-e])(?:[.:)_、]|(?<!\d\d) )|[【\[]\d\d?[】\]]) ?(?![\d ]*$|0)"
)
_BETWEEN_PARTS = re.compile(r"[/|・、,()【】]")
_AGE_CLASS = re.compile(r"age_([0-9]+)(?:s|_plus)")
_MINUS = re.compile(r"^[-−](?=[0-9])")
_SEPARATORS = re.compile(r"[-\s./]")
_WHOLE_FLOAT = re.compile(r"(?<=\d)\.0+$")


def read_labels(values: Sequence[object], classes: tuple[str, ...]) -> Ints:
    found = (read_label(value, classes) for value in values)
    return np.array([UNKNOWN if label is None else label for label in found], dtype=np.int64)


def read_label(value: object, classes: tuple[str, ...]) -> int | None:
    """The index of the class that `value` names, or None when it does not name exactly one.

    >>> read_label("女性", ("female", "male")), read_label(34, ("age_20s", "age_30_plus"))
    (0, 1)
    """
    found = interpret(str(value), classes) if isinstance(value, str | int | float) else None
    return found if isinstance(found, int) else None


def interpret(label: str, classes: tuple[str, ...]) -> int | Unread:
    """The index of the class that the label names, or why it names none."""
    return _interpret(label, classes) if len(label) <= LONGEST_VALUE else NO_CLASS


def decades_of(classes: tuple[str, ...]) -> tuple[int, ...] | None:
    """The first year of each class, if all are named like `age_30s` or `age_60_plus`."""
    years = tuple(int(match[1]) for match in map(_AGE_CLASS.fullmatch, classes) if match)
    return years if years and len(years) == len(classes) else None


def youngest_first(classes: tuple[str, ...]) -> tuple[str, ...]:
    """A database or a spreadsheet may have reordered them. Classes that are not ages stay put."""
    starts = decades_of(classes) or range(len(classes))
    return tuple(name for _, name in sorted(zip(starts, classes, strict=True)))


@lru_cache(maxsize=4096)
def _interpret(label: str, classes: tuple[str, ...]) -> int | Unread:
    names = [fold(name) for name in classes]
    genders, ages = _parts(label)
    gender = genders.pop() if len(genders) == 1 else None
    for name in (fold(label), fold(class_name(label)), gender):
        if name in names:
            return names.index(name)
    if not (decades := decades_of(classes)):
        return NO_CLASS
    if birth_of(label):
        return UNDATED_BIRTH
    # A lone digit is a code, since nobody so young writes.
    if not ages or len(map_key(label)) == 1:
        return NO_CLASS
    found = {sum(year >= start for start in decades) - 1 for span in ages for year in span}
    possible = all(youngest <= oldest <= OLDEST for youngest, oldest in ages)
    return found.pop() if possible and len(found) == 1 and -1 not in found else NO_SINGLE_CLASS


def _parts(label: str) -> tuple[set[str], list[tuple[int, int]]]:
    """The genders and spans of age in `30代 女性 / Female`, if the cell has nothing else."""
    text = plain(label)
    if choice := _CHOICE.match(text):
        text = text[choice.end() :]
    genders, words = genders_and_words(text)
    ages = [years_of(word) for word in words]
    return (genders, list(filter(None, ages))) if all(ages) else (set(), [])


def genders_and_words(text: str) -> tuple[set[str], list[str]]:
    """The genders that a plain text names, and its other parts."""
    genders = {_GENDERS[word] for word in _GENDER.findall(text)}
    parts = _BETWEEN_PARTS.split(_GENDER.sub("/", text))
    words = [part.strip(" の:=.-" if genders else " ") for part in parts]
    return genders, list(filter(None, words))


def map_key(text: str) -> str:
    """What a value is looked up by in a map. Exports write a code as 1.0 in a column with a gap."""
    return _WHOLE_FLOAT.sub("", fold(text))


def class_name(label: str) -> str:
    """A label as a key of the output.

    >>> class_name("first-time guest"), class_name("5"), class_name("-5")
    ('first_time_guest', '_5', 'minus_5')
    """
    name = _MINUS.sub("minus_", unicodedata.normalize("NFKC", label).strip())
    name = _SEPARATORS.sub("_", name)
    return f"_{name}" if name[:1].isdigit() else name
