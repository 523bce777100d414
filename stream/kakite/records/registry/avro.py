"""Avro. A record is its fields end to end, so fields are dropped and added as bytes."""

import operator
import struct
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from kakite.errors import KakiteError
from kakite.records.codecs.debezium import AFTER, ROWS
from kakite.records.codecs.parsing import TOO_MANY_VALUES
from kakite.records.codecs.shape import Cell, Field, Kept, Shape, indivisible, select, template
from kakite.records.codecs.splicing import Output
from kakite.records.record import KEY, Record, Rejected, describe
from kakite.records.registry.avro_reading import Cursor, Readers, TooManyValuesError, read_long
from kakite.records.registry.avro_types import Type, kind_of, parse_type, write_type
from kakite.records.registry.client import Document
from kakite.records.registry.syntax import MAX_DEPTH, Syntax
from kakite.records.registry.varints import zigzag

# Reads a value and gives it as it is to be published. It is handed the added fields' bytes.
Copy = Callable[[Cursor, bytes], bytes]
Rewritten = tuple[Type, Copy]

# The branches of ["null", …].
_NULL, _PRESENT = zigzag(0), zigzag(1)
_TYPES = {str: "string", int: "long", float: "double"}

TOO_DEEP = Rejected("too_deep", f"the record is nested past the limit of {MAX_DEPTH} levels")
NOT_AVRO = Rejected(
    "not_avro",
    "the record is not Avro of the schema that it names",
    looks_like="values that do not match their schemas; is this the topic's own registry?",
)


class AvroSchema:
    def __init__(self, document: Document, referenced: Mapping[str, Document], _: object) -> None:
        self._type = parse_type(document.text, [each.text for each in referenced.values()])
        self._always_record = kind_of(self._type) == "record"
        self._readers = Readers()
        self._read = self._readers.of(self._type)

    def read(self, payload: bytes) -> Record | Rejected:
        try:
            record = self._read(cursor := Cursor(payload))
        except TooManyValuesError:
            return TOO_MANY_VALUES
        except RecursionError:
            return TOO_DEEP
        except (LookupError, ValueError):
            return NOT_AVRO
        if cursor.at != len(payload):
            return NOT_AVRO
        if self._always_record or self._is_record(payload):
            return record  # type: ignore[no-any-return]
        kind = "a map" if isinstance(record, dict) else describe(record)
        reason = f"the value is {kind}, not an Avro record"
        return Rejected("not_an_object", reason, looks_like=reason)

    def extend(self, shape: Shape) -> tuple[Document, Output]:
        rewriter = _Rewriter(self._readers, shape)
        rewrite = rewriter.event if shape.debezium else rewriter.row
        type, copy = rewriter.records(self._type, partial(rewrite, is_last=True))
        whole = self._always_record and not (shape.debezium or shape.kept)
        only_grows = whole and len(type["fields"]) == len(self._type["fields"]) + len(shape.added)
        return Document("AVRO", write_type(type)), Output(
            lambda values: template(_pieces(shape.added, values)),
            operator.add if only_grows else lambda payload, added: copy(Cursor(payload), added),
        )

    def _is_record(self, payload: bytes) -> bool:
        type = self._type
        branch = type[read_long(Cursor(payload))] if isinstance(type, list) else type
        return kind_of(branch) == "record"


class _Rewriter:
    """Makes each output type together with what copies its values. `is_last` in the payload."""

    def __init__(self, readers: Readers, shape: Shape) -> None:
        self._readers, self._shape = readers, shape
        self._added = [_field_type(field, "Annotation") for field in shape.added]
        self._rows: dict[int, Rewritten] = {}

    def records(self, type: Type, rewrite: Callable[[Type], Rewritten]) -> Rewritten:
        """Rewrites a record, or each record in a union."""
        if kind_of(type) != "union":
            return rewrite(type) if kind_of(type) == "record" else (type, self._verbatim(type))
        types, copies = zip(*(self.records(each, rewrite) for each in type), strict=True)

        def copy(cursor: Cursor, added: bytes) -> bytes:
            return zigzag(index := read_long(cursor)) + bytes(copies[index](cursor, added))

        return list(types), copy

    def event(self, type: Type, is_last: bool) -> Rewritten:
        changes: dict[str, Rewritten | None] = {KEY: None}
        blank = _NULL * len(self._added)
        for field in type["fields"]:
            if (name := field["name"]) in ROWS:
                if "map" in _kinds(field["type"]):
                    raise KakiteError(
                        f"--envelope debezium: {name} is a map, and a row is a record"
                    )
                row, copy = self.records(field["type"], self.row)
                changes[name] = row, (copy if name == AFTER else partial(_with, copy, blank))
        return self._record(type, changes, is_last)

    def row(self, type: Type, is_last: bool = False) -> Rewritten:
        if id(type) not in self._rows:  # before and after share their type, and must go on to
            changes = self._cuts(type, self._shape.kept) | dict.fromkeys(self._shape.replaced)
            own, copy = self._record(type, changes, is_last)
            extended = own | {"fields": own["fields"] + self._added}
            self._rows[id(type)] = extended, lambda cursor, added: copy(cursor, added) + added
        return self._rows[id(type)]

    def _cuts(self, type: Type, kept: Kept) -> dict[str, Rewritten | None]:
        inside = select([field["name"] for field in type["fields"]], kept)
        changes: dict[str, Rewritten | None] = {}
        for field in type["fields"]:
            name, own = field["name"], field["type"]
            if name not in inside:
                changes[name] = None
            elif inside[name]:
                if not _kinds(own) <= {"record", "null"}:
                    raise indivisible(name)
                changes[name] = self.records(own, partial(self._part, inside[name]))
        return changes

    def _part(self, kept: Kept, type: Type) -> Rewritten:
        return self._record(type, self._cuts(type, kept), is_last=False)

    def _record(
        self, type: Type, changes: Mapping[str, Rewritten | None], is_last: bool
    ) -> Rewritten:
        """A field whose change is None is dropped, and one with no change stays as it is."""
        fields, copies, changed = [], [], 0
        for field in type["fields"]:
            if field["name"] not in changes:
                fields.append(field)
                copies.append(self._verbatim(field["type"]))
                continue
            if change := changes[field["name"]]:
                # A default other than null was a value of the old type.
                others = {k: v for k, v in field.items() if k != "default" or v is None}
                fields.append(others | {"type": change[0]})
            copies.append(change[1] if change else self._dropped(field["type"]))
            changed = len(copies)
        if is_last:  # what follows the last change needs no reading
            copies[changed:] = [lambda cursor, _: cursor.data[cursor.at :]]

        def copy(cursor: Cursor, added: bytes) -> bytes:
            return b"".join([each(cursor, added) for each in copies])

        return type | {"fields": fields}, copies[0] if len(copies) == 1 else copy

    def _verbatim(self, type: Type) -> Copy:
        read = self._readers.of(type)

        def copy(cursor: Cursor, _: bytes) -> bytes:
            start = cursor.at
            read(cursor)
            return cursor.data[start : cursor.at]

        return copy

    def _dropped(self, type: Type) -> Copy:
        copy = self._verbatim(type)
        return lambda cursor, added: copy(cursor, added)[:0]


def _kinds(type: Type) -> set[str]:
    return set(map(kind_of, type if isinstance(type, list) else [type]))


def _with(copy: Copy, added: bytes, cursor: Cursor, _: bytes) -> bytes:
    return copy(cursor, added)


def _field_type(field: Field, name: str) -> Record:
    """`name` is for its type, if that needs one."""
    type: Type
    if isinstance(field.type, tuple):
        fields = [_field_type(each, f"{name}_{each.name}") for each in field.type]
        type = {"type": "record", "name": f"{KEY}.{name}", "fields": fields}
    else:
        type = _TYPES[field.type]
    optional = {"type": ["null", type], "default": None}
    return {"name": field.name} | (optional if field.nullable else {"type": type})


def _pieces(fields: tuple[Field, ...], values: Record) -> Iterator[bytes | Cell]:
    for field in fields:
        value = values[field.name]
        if isinstance(value, Cell) and field.type is not float:
            yield value
        elif value is None:
            yield _NULL
        else:
            yield _PRESENT * field.nullable
            if isinstance(field.type, tuple):
                yield from _pieces(field.type, value)
            else:
                yield value if isinstance(value, Cell) else _encode(field.type(value))


def _spell(value: object) -> bytes:
    """A cell that is no probability may be null, so it begins with its branch."""
    if value is None:
        return _NULL
    return _encode(value) if isinstance(value, float) else _PRESENT + _encode(value)


def _encode(value: object) -> bytes:
    if isinstance(value, str):
        return zigzag(len(encoded := value.encode())) + encoded
    return zigzag(value) if isinstance(value, int) else struct.pack("<d", value)


SYNTAX = Syntax("Avro", "AVRO", AvroSchema, _spell)
