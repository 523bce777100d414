"""Adding the `kakite` key to a record's own bytes.

Parsing and dumping would turn a 25-digit id into a float and 1.10 into 1.1, so values are never
rewritten. Every function here takes the bytes of an object that has already been parsed.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import orjson

from kakite.records.fields import matcher, opened
from kakite.records.record import KEY

_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
# A member up to its end, or up to the bracket that opens its value.
_MEMBER = re.compile(rb'[^"]*+(%b)(?:[^][{},"]++|%b)*+' % (_STRING, _STRING))
_TO_BRACKET = re.compile(rb'(?:[^][{}"]++|%b)*+(.)\s*+' % _STRING)
_AS_FIRST = b'"%b":' % KEY.encode()
_AS_NEXT = b"," + _AS_FIRST
_LINE_FEED, _RETURN = b"\n\r"
BEFORE_VALUE = b": \t\r\n"
_OUTSIDE = b"\xef\xbb\xbf \t\r\n"


def append(value: bytes, annotation: bytes) -> bytes:
    """The object on one line, with the annotation as its last member."""
    # In valid JSON, a raw line break can only be white space between tokens.
    if _LINE_FEED in value or _RETURN in value:
        value = value.translate(None, b"\r\n")
    opened = value.strip(_OUTSIDE)[:-1].rstrip()
    return b"".join((opened, _AS_FIRST if opened == b"{" else _AS_NEXT, annotation, b"}"))


def without_annotation(value: bytes) -> bytes:
    return _join([name + rest for key, name, rest in members(value) if key != KEY])


def keep_only(value: bytes, paths: Sequence[str]) -> bytes:
    """The object cut down to the dotted `paths`, in its own order."""
    found = list(members(value))
    rests: defaultdict[str, list[str]] = defaultdict(list)
    for path in paths:
        for key, rest in matcher(path).matches([key for key, _, _ in found]):
            rests[key].append(rest)
    kept = []
    for key, name, after in found:
        if below := rests.get(key):
            if "" in below:
                kept.append(name + after)
            elif inner := _keep_within(after.lstrip(BEFORE_VALUE), below):
                kept.append(name + b":" + inner)
    return _join(kept)


def _keep_within(value: bytes, paths: Sequence[str]) -> bytes | None:
    """What is kept of an object, or of a string that holds one."""
    if value.startswith(b'"') and opened(text := orjson.loads(value)):
        inner = _keep_within(text.lstrip().encode(), paths)
        return inner and orjson.dumps(inner.decode())
    return kept if value.startswith(b"{") and (kept := keep_only(value, paths)) != b"{}" else None


def _join(written: list[bytes]) -> bytes:
    return b"{" + b",".join(written) + b"}"


def members(value: bytes) -> Iterator[tuple[str, bytes, bytes]]:
    """Each top-level member's key, that key as written, and the bytes from there to its end."""
    end = 0
    while member := _MEMBER.match(value, end):
        end = member.end()
        if value[end] in b"{[":
            end = _past_brackets(value, end)
        yield orjson.loads(name := member[1]), name, value[member.end(1) : end]


def _past_brackets(value: bytes, start: int) -> int:
    """Where the object or array at `start` ends, with the white space after it."""
    depth = 0
    for passed in _TO_BRACKET.finditer(value, start):
        depth += 1 if passed[1] in b"{[" else -1
        if not depth:
            break
    return passed.end()
