"""Finding values in a record by dotted path.

Letter case, width, spaces and line breaks in a name do not matter, but an exact name wins.
"""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Final

from kakite.records.codecs.parsing import parse
from kakite.records.names import fold
from kakite.records.record import Record, Rejected, describe
from kakite.text.normalise import MAX_TEXT_CHARACTERS

MISSING: Final = object()

_LONGEST_NAME = 2000  # folding a longer one can be quadratic
_MOST_REMEMBERED = 2000


class PathMatcher:
    """Tells which of a record's names are a path, or the start of it.

    Most records repeat the names of the last, so the `ordinary` ones are remembered: those that
    need no folding, since they are the exact `head` of the path or have nothing to do with it.
    """

    def __init__(self, path: str) -> None:
        dots = [at for at, character in enumerate(path[:-1]) if character == "."]
        self._rests = {path: ""} | {path[:at]: path[at + 1 :] for at in dots}
        self.head, _, self.rest = path.partition(".")
        self.ordinary = {self.head}
        self._folded_rests = {fold(start): rest for start, rest in self._rests.items()}

    def matches(self, names: Iterable[Any]) -> list[tuple[str, str]]:
        """Each name that matches, and the rest of the path. An exact name hides those like it."""
        found = [
            (name, rest)
            for name in names
            if (name == self.head or name not in self.ordinary)
            and (rest := self._rest_after(name)) is not None
        ]
        exact = {rest for name, rest in found if name in self._rests}
        return [(name, rest) for name, rest in found if name in self._rests or rest not in exact]

    def _rest_after(self, name: Any) -> str | None:
        if not isinstance(name, str) or len(name) > _LONGEST_NAME:
            return self._rests.get(name)
        if (rest := self._folded_rests.get(_fold_name(name))) is None:
            if len(self.ordinary) >= _MOST_REMEMBERED:
                self.ordinary = {self.head}
            self.ordinary.add(name)
        return rest


matcher = lru_cache(maxsize=256)(PathMatcher)
_fold_name = lru_cache(maxsize=256)(fold)


def lookup(record: Mapping[str, Any], path: str) -> Any:
    """The value at `path`, or MISSING. A key with dots in it, as a column has, comes first.

    Where several fields match equally well and their values differ, the value is `Rejected`.
    """
    if path in record:
        return record[path]
    match = matcher(path)
    if match.rest and (inner := record.get(match.head)) is not None:
        value = lookup(inner if type(inner) is dict else opened(inner), match.rest)
        if value is not MISSING:
            return value
    if match.ordinary.issuperset(record):
        return MISSING
    found = [
        value
        for name, rest in match.matches(record)
        if (value := lookup(opened(record[name]), rest) if rest else record[name]) is not MISSING
    ]
    if len(found) < 2:
        return found[0] if found else MISSING
    first, *others = [value for value in found if not is_blank(value)] or found[:1]
    return _ambiguous(path) if any(value != first for value in others) else first


def lookup_each(records: Sequence[Mapping[str, Any]], path: str) -> list[Any]:
    return [each[path] if path in each else lookup(each, path) for each in records]


def opened(value: object) -> Mapping[str, Any]:
    """The fields inside a value: an object's, or those of a string that holds a JSON object."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        value = parse(value.encode(errors="replace"))
    return value if isinstance(value, dict | Mapping) else {}


def ambiguity(record: Mapping[str, Any], paths: Iterable[str]) -> Rejected | None:
    """Why one of the paths cannot be told from another field, if that is so."""
    for path in paths:
        if isinstance(value := lookup(record, path), Rejected):
            return value
    return None


def _ambiguous(path: str) -> Rejected:
    return Rejected(
        "ambiguous_field",
        f"several fields match {path}, and their values differ; spell the name exactly",
    )


def is_null(value: object) -> bool:
    """None, or what stands for it in a table: NaN, or pandas' NA where pandas is in use."""
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or value is getattr(sys.modules.get("pandas"), "NA", None)


def is_blank(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else value is MISSING or is_null(value)


def text_as_record(text: object, paths: Sequence[str]) -> Record:
    """A record in which `text_of` finds this text."""
    return {"text": text} if "text" in paths else {"text": text, paths[0]: text}


def text_of(record: Mapping[str, Any], paths: Sequence[str]) -> str | Rejected:
    """The texts at `paths`, a line each. A field that is null or absent has none."""
    texts = []
    for path in paths:
        value = lookup(record, path)
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, Rejected):
            return value
        elif value is not MISSING and not is_null(value):
            return Rejected("not_text", f"the field {path} is {describe(value)}, not a string")
    text = "\n".join(texts)
    if len(text) > MAX_TEXT_CHARACTERS:
        return Rejected(
            "text_too_long",
            f"the text has {len(text):,} characters, over the limit of {MAX_TEXT_CHARACTERS:,}",
        )
    return text
