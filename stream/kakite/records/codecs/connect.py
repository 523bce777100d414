"""JSON as Kafka Connect's JsonConverter writes it: bare, or as {"schema": …, "payload": …}."""

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import orjson

from kakite.records.codecs import json_bytes
from kakite.records.codecs.debezium import ROWS
from kakite.records.codecs.json_codec import with_likely_format
from kakite.records.codecs.json_rows import json_output, on_one_line
from kakite.records.codecs.logical import Convert, converter
from kakite.records.codecs.parsing import parse
from kakite.records.codecs.shape import Field, Kept, Shape, select
from kakite.records.codecs.splicing import Opened, Output
from kakite.records.envelopes import is_wrapped
from kakite.records.record import KEY, MAX_RECORD_BYTES, Record, Rejected

_PAYLOAD = b'"payload":'
_LONGEST_REMEMBERED = 1 << 18
_DEEPEST = 100
_TYPES = {str: "string", int: "int64", float: "double"}

BAD_SCHEMA = Rejected("bad_schema", "the record's schema is not one of Connect's structs")


@dataclass(frozen=True)
class Bare:
    def output(self, shape: Shape) -> Output:
        return json_output(shape)


@dataclass(frozen=True)
class Wrapped:
    """The converter refuses other keys beside these two, and drops fields that the schema lacks."""

    schema: bytes

    def output(self, shape: Shape) -> Output:
        if schema := orjson.loads(self.schema):
            schema = _event_schema(schema, shape) if shape.debezium else _row_schema(schema, shape)
        return json_output(shape, b'{"schema":%b,%b' % (orjson.dumps(schema), _PAYLOAD), b"}")


@dataclass(frozen=True)
class JsonFraming:
    """Without `unwraps`, every value is bare."""

    unwraps: bool
    spell = staticmethod(orjson.dumps)

    def open(self, value: bytes) -> Opened | Rejected:
        if self.unwraps and (opened := _open_as_written(value)):
            return opened
        if isinstance(record := parse(value), Rejected):
            return with_likely_format(value, record)
        if not (self.unwraps and is_wrapped(record)):
            return Opened(record, Bare(), value)
        parts = {key: on_one_line(rest) for key, _, rest in json_bytes.members(value)}
        if record["payload"] is None:
            return Opened(None, Bare(), value)
        if isinstance(row := parse(parts["payload"]), Rejected):
            return row
        if (found := _read_schema(record["schema"])) is None:
            return BAD_SCHEMA
        source, convert = found
        return Opened(convert(row), source, parts["payload"])

    def end_batch(self) -> None:
        pass


def _open_as_written(value: bytes) -> Opened | None:
    """The converter's own layout. A schema is most of a value, and is read once for all."""
    start = value.find(_PAYLOAD, 0, _LONGEST_REMEMBERED) + len(_PAYLOAD)
    fits = len(_PAYLOAD) <= start and len(value) <= MAX_RECORD_BYTES and value.endswith(b"}")
    if not (fits and (found := _read_opening(value[:start]))):
        return None
    if isinstance(row := parse(payload := value[start:-1]), Rejected):
        return None
    source, convert = found
    return Opened(convert(row), source, payload)


@lru_cache(maxsize=32)
def _read_opening(opening: bytes) -> tuple[Wrapped, Any] | None:
    wrapper = parse(opening + b"null}")
    if isinstance(wrapper, Rejected) or not is_wrapped(wrapper):
        return None
    return _read_schema(wrapper["schema"])


def _read_schema(schema: Record | None) -> tuple[Wrapped, Any] | None:
    """The source, and what makes its payloads' dates and decimals readable; or None if unsound."""
    try:
        if schema is not None and schema["type"] != "struct":
            return None
        convert = schema and _converter(schema, _DEEPEST)
        return Wrapped(orjson.dumps(schema)), convert or dict
    except (AttributeError, LookupError, TypeError, RecursionError):
        return None


def _converter(schema: Record, depth: int) -> Convert | None:
    if not depth:
        raise RecursionError
    scale = (schema.get("parameters") or {}).get("scale", 0)
    inside = {}
    if schema["type"] == "struct":
        inside = {"" + each["field"]: _converter(each, depth - 1) for each in schema["fields"]}
    if logical := converter(schema.get("name"), scale):
        return logical
    if schema["type"] == "array" and (convert := _converter(schema["items"], depth - 1)):
        return lambda items: list(map(convert, items)) if isinstance(items, list) else items
    converters = {name: convert for name, convert in inside.items() if convert}
    return partial(_convert_fields, converters) if converters else None


def _convert_fields(converters: dict[str, Convert], struct: object) -> object:
    if isinstance(struct, dict):
        for name, convert in converters.items():
            if (value := struct.get(name)) is not None:
                struct[name] = convert(value)
    return struct


def _event_schema(schema: Record, shape: Shape) -> Record:
    fields = [
        _row_schema(each, shape) if each["field"] in ROWS and each["type"] == "struct" else each
        for each in schema["fields"]
        if each["field"] != KEY
    ]
    return schema | {"fields": fields}


def _row_schema(schema: Record, shape: Shape) -> Record:
    schema, replaced = _kept_schema(schema, shape.kept), shape.replaced
    own = [each for each in schema["fields"] if each["field"] not in replaced]
    return schema | {"fields": [*own, *map(_field_schema, shape.added)]}


def _kept_schema(schema: Record, kept: Kept) -> Record:
    if not kept:
        return schema
    if schema["type"] == "struct":
        inside = select([each["field"] for each in schema["fields"]], kept)
        fields = [
            # What has nothing kept inside it is left out of the payload.
            _kept_schema(each, below) | {"optional": True} if below else each
            for each in schema["fields"]
            if (below := inside.get(each["field"])) is not None
        ]
        schema = schema | {"fields": fields}
    return {key: value for key, value in schema.items() if key != "default"}


def _field_schema(field: Field) -> Record:
    kind: Record = (
        {"type": "struct", "fields": list(map(_field_schema, field.type))}
        if isinstance(field.type, tuple)
        else {"type": _TYPES[field.type]}
    )
    return kind | {"optional": field.nullable, "field": field.name}
