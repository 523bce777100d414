"""What becomes of a row when it is published: the fields that it keeps, and those that it gains."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, groupby
from operator import itemgetter
from typing import Any, NamedTuple

from kakite.errors import KakiteError
from kakite.records.estimates import Belief, Schema, Status
from kakite.records.fields import matcher
from kakite.records.flat import Column, columns, flatten
from kakite.records.record import KEY, Record
from kakite.records.schema import annotation

# Lists of dotted paths. A field is kept if every list names it, so with no list all are kept.
Kept = tuple[tuple[str, ...], ...]
# Turns a row's cells, as `cells_of` spells them, into the bytes of the fields that it gains.
Writer = Callable[[tuple[Any, ...]], bytes]


class Field(NamedTuple):
    """`type` is str, int or float, or the fields inside."""

    name: str
    type: "type | tuple[Field, ...]"
    nullable: bool = True


@dataclass(frozen=True)
class Cell:
    """In place of a value that differs from row to row."""

    index: int


@dataclass(frozen=True)
class Shape:
    """With `debezium`, the rows are a value's `before` and `after`. Otherwise it is the row."""

    schema: Schema
    flat: bool
    debezium: bool
    kept: Kept

    @property
    def added(self) -> tuple[Field, ...]:
        return _added(self.schema, self.flat)

    @property
    def replaced(self) -> set[str]:
        """The names under which a row may have estimates already."""
        return {KEY, *(field.name for field in self.added)}

    def values(self, belief: Belief, status: int) -> Record:
        """Those of the added fields, with a `Cell` wherever rows differ."""
        if status == Status.SKIPPED:
            return {field.name: None for field in self.added}
        note = annotation(self.schema, belief, status, map(Cell, count()))
        return flatten(note, columns(self.schema)) if self.flat else {KEY: note}


def select(names: Sequence[str], kept: Kept) -> dict[str, Kept]:
    """The fields that are kept, and what is kept inside each."""
    selected: dict[str, Kept] = dict.fromkeys(names, ())
    for paths in kept:
        rests: dict[str, tuple[str, ...]] = {}
        for path in paths:
            for name, rest in matcher(path).matches(names):
                rests[name] = (*rests.get(name, ()), rest)
        selected = {
            name: inside if "" in rests[name] else (*inside, rests[name])
            for name, inside in selected.items()
            if name in rests
        }
    return selected


def indivisible(name: str) -> KakiteError:
    return KakiteError(
        f"--keep-field: the schema of the field {name} lets it be kept only whole, or not at all"
    )


def template(pieces: Iterable[bytes | Cell]) -> Writer:
    """Writes the pieces end to end."""
    listed = list(pieces)
    gapped = b"".join(b"%b" if isinstance(x, Cell) else x.replace(b"%", b"%%") for x in listed)
    if not (indexes := [each.index for each in listed if isinstance(each, Cell)]):
        return lambda _: gapped % ()
    pick = itemgetter(*indexes)
    return lambda cells: gapped % pick(cells)


@lru_cache(maxsize=64)
def _added(schema: Schema, flat: bool) -> tuple[Field, ...]:
    """Each may be null, as in a deleted row. That also lets a subject's model be replaced."""
    if flat:
        return tuple(Field(column.name, column.type) for column in columns(schema))
    return (Field(KEY, _nested(columns(schema), 0)),)


def _nested(leaves: Iterable[Column], depth: int) -> tuple[Field, ...]:
    fields = []
    for name, group in groupby(leaves, key=lambda column: column.path[depth]):
        first, *_ = inside = list(group)
        if len(first.path) > depth + 1:
            fields.append(Field(name, _nested(inside, depth + 1)))
        else:
            # Probabilities are null all together, and then so is the field that holds them.
            fields.append(Field(name, first.type, first.nullable and first.type is not float))
    return tuple(fields)
