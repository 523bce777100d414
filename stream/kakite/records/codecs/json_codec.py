"""JSON objects, and plain texts that are published as such."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, repeat

import orjson

from kakite.records.codecs import json_bytes
from kakite.records.codecs.codec import Decoded
from kakite.records.codecs.json_rows import json_pieces
from kakite.records.codecs.parsing import parse, parse_text
from kakite.records.codecs.shape import Cell, Writer, template
from kakite.records.estimates import Belief, Estimates, Schema, Status
from kakite.records.fields import text_as_record
from kakite.records.record import KEY, Rejected, Value
from kakite.records.schema import annotation, cells_of

# JSON never holds a raw NUL, so one can mark the gaps of a template.
_GAP = orjson.Fragment(b"\0")


@dataclass(frozen=True)
class JsonCodec:
    """With `kept_paths`, only those fields are published."""

    kept_paths: tuple[str, ...] = ()

    def decode(self, value: bytes) -> Decoded | Rejected:
        if isinstance(record := parse(value), Rejected):
            return with_likely_format(value, record)
        return record, self._body(json_bytes.without_annotation(value) if KEY in record else value)

    def encode(self, bodies: Sequence[Value], estimates: Estimates) -> list[Value]:
        """Filling a template for each belief with ready-made pieces beats dumping a dict."""
        schema, beliefs = estimates.schema, estimates.beliefs
        templates = [_template(schema, belief) for belief in beliefs]
        columns = estimates.belief.tolist(), estimates.status.tolist()
        return [
            json_bytes.append(
                body,
                _unscored(schema, beliefs[at], status)(cells) if status else templates[at] % cells,
            )
            if isinstance(body, bytes)
            else body
            for body, at, status, cells in zip(
                bodies, *columns, cells_of(estimates, orjson.dumps), strict=True
            )
        ]

    def keep_only(self, body: bytes, paths: Sequence[str]) -> bytes:
        return json_bytes.keep_only(body, paths)

    def _body(self, value: bytes) -> bytes:
        return json_bytes.keep_only(value, self.kept_paths) if self.kept_paths else value


@dataclass(frozen=True)
class TextCodec(JsonCodec):
    """Publishes {"text": …}, wherever `text_paths` say that other records have their text."""

    text_paths: tuple[str, ...] = ("text",)

    def decode(self, value: bytes) -> Decoded | Rejected:
        if isinstance(text := parse_text(value), Rejected):
            return text
        return text_as_record(text, self.text_paths), self._body(orjson.dumps({"text": text}))


@lru_cache(maxsize=4096)
def _template(schema: Schema, belief: Belief) -> bytes:
    """A scored row's annotation with `%b` in place of each cell."""
    with_gaps = orjson.dumps(annotation(schema, belief, Status.SCORED, repeat(_GAP)))
    return with_gaps.replace(b"%", b"%%").replace(b"\0", b"%b")


@lru_cache(maxsize=4096)
def _unscored(schema: Schema, belief: Belief, status: Status) -> Writer:
    note = annotation(schema, belief, status, map(Cell, count()))
    return template([b"{", *json_pieces(note), b"}"])


def with_likely_format(value: bytes, rejected: Rejected) -> Rejected:
    return replace(rejected, looks_like=_likely_format(value, rejected))


def _likely_format(value: bytes, rejected: Rejected) -> str:
    text = value[:3000].decode(errors="replace")[:1000]
    if text.lstrip("\ufeff \t\r\n").startswith(("{", "}", "[", '"')):
        return f"values that are not sound JSON objects ({rejected.message})"
    if "\ufffd" in text or any(character < "\t" for character in text):
        return (
            "binary values such as Avro or Protobuf, which need "
            "--format avro, protobuf or json-schema and --schema-registry-url"
        )
    return "plain text, which needs --format text"
