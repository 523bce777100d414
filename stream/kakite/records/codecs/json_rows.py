"""Adding fields to the rows of a JSON value, whose own members stay as they were written."""

import re
from collections.abc import Iterator
from functools import partial

import orjson

from kakite.records.codecs import json_bytes
from kakite.records.codecs.debezium import AFTER, ROWS
from kakite.records.codecs.shape import Cell, Kept, Shape, Writer, template
from kakite.records.codecs.splicing import Output
from kakite.records.record import KEY, Record

# An escape can spell a name too.
_MAY_HAVE_ESTIMATES = re.compile(rb"%b|\\u00[67]" % KEY.encode())
_AROUND = b"\xef\xbb\xbf: \t"


def json_output(shape: Shape, prefix: bytes = b"", suffix: bytes = b"") -> Output:
    rows = partial(_event if shape.debezium else _row, shape.kept, shape.replaced)
    return Output(_writer, lambda value, added: rows(on_one_line(value), added), prefix, suffix)


def on_one_line(value: bytes) -> bytes:
    """In valid JSON, a raw line break can only be white space between tokens."""
    return value.replace(b"\n", b"").replace(b"\r", b"").strip(_AROUND)


def _writer(values: Record) -> Writer:
    return template(json_pieces(values))


def json_pieces(values: Record) -> Iterator[bytes | Cell]:
    """The members of an object, without its braces."""
    for at, (name, value) in enumerate(values.items()):
        yield b"," * bool(at) + orjson.dumps(name) + b":"
        if isinstance(value, dict):
            yield from (b"{", *json_pieces(value), b"}")
        else:
            yield value if isinstance(value, Cell) else orjson.dumps(value)


def _event(kept: Kept, replaced: set[str], event: bytes, added: bytes) -> bytes:
    written = []
    for key, name, rest in json_bytes.members(event):
        if key in ROWS and (row := rest.strip(_AROUND)).startswith(b"{"):
            rest = b":" + _row(kept, replaced, row, added if key == AFTER else b"")
        if key != KEY:
            written.append(name + rest)
    return b"{%b}" % b",".join(written)


def _row(kept: Kept, replaced: set[str], row: bytes, added: bytes) -> bytes:
    for paths in kept:
        row = json_bytes.keep_only(row, paths)
    if _MAY_HAVE_ESTIMATES.search(row):
        members = json_bytes.members(row)
        own = b",".join(name + rest for key, name, rest in members if key not in replaced)
    else:
        own = row[1:-1].strip()
    return b"{%b%b%b}" % (own, b"," if own and added else b"", added)
