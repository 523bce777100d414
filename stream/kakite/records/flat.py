"""An annotation as flat columns, such as `kakite_gender_p_female`, and back.

A column's name is its path in the annotation, so it suits Avro, SQL and spreadsheets alike.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import groupby, repeat
from typing import Any, NamedTuple

from kakite.errors import KakiteError
from kakite.records.estimates import AttributeSchema, Belief, Prior, Schema, Status
from kakite.records.record import KEY, Record
from kakite.records.schema import annotation

PREFIX = f"{KEY}_"

# By the part of the annotation, or of an attribute's estimate. The rest are strings.
_NUMBERS = {"schema_version": int, "prior_version": int, "range": int, "p": float, "prior": float}


_Leaf = tuple[str, str, Callable[[str], object]]  # a key, its column, and what reads a cell


class Column(NamedTuple):
    """`type` is str, int or float. `path` leads to the value within the annotation."""

    name: str
    type: type
    nullable: bool
    path: tuple[str, ...]


@lru_cache(maxsize=64)
def columns(schema: Schema) -> tuple[Column, ...]:
    """The columns of a model's annotations, in the annotation's own order."""
    priors = tuple(Prior((0.0,) * len(each.classes)) for each in schema.attributes)
    sample = annotation(schema, Belief("unknown", priors), Status.SCORED, repeat(None))
    found = tuple(
        Column(PREFIX + "_".join(path), _NUMBERS.get(path[:2][-1], str), value is None, path)
        for path, value in _leaves(sample)
    )
    [(name, count)] = Counter(column.name.lower() for column in found).most_common(1)
    if count > 1:  # SQL ignores letter case
        raise KakiteError(f"{count} columns would be named {name}; rename a class and train again")
    return found


def flatten(note: Record, columns: Iterable[Column]) -> Record:
    """An annotation's value for each column."""
    flat = {}
    for column in columns:
        value: Any = note
        for step in column.path:
            value = value and value[step]
        flat[column.name] = value
    return flat


def values_of(notes: list[Record], column: Column) -> list[Any]:
    """Each annotation's value for one column."""
    values: list[Any] = notes
    for step in column.path:
        values = [value and value[step] for value in values]
    return values


def columns_among(names: Iterable[str]) -> tuple[Column, ...]:
    """The columns of the annotation in a table or record with these names, if it has one."""
    return _columns_among(tuple(name for name in names if name.startswith(PREFIX)))


def nest(flat: Mapping[str, Any], columns: tuple[Column, ...]) -> Record:
    """Undoes `flatten`. Cells may be strings, as in CSV. Whether they are sound is not checked."""
    note: Record = {}
    for steps, leaves in _parts(columns):
        inner = note
        for step in steps:
            inner = inner.setdefault(step, {})
        for key, name, read in leaves:
            cell = flat.get(name)
            inner[key] = read(cell) if isinstance(cell, str) else cell
    for estimate in note.values():
        if isinstance(estimate, dict):
            for part, values in estimate.items():
                if isinstance(values, dict) and [*values.values()] == [None] * len(values):
                    estimate[part] = None
    return note


@lru_cache(maxsize=64)
def _columns_among(names: tuple[str, ...]) -> tuple[Column, ...]:
    attributes = []
    for name in names:
        if (stem := name.removesuffix("_abstain_reason")) != name:
            start = f"{stem}_p_"
            classes = tuple(each.removeprefix(start) for each in names if each.startswith(start))
            decades = () if f"{stem}_range_min" not in names else (0,) * len(classes)
            attributes.append(AttributeSchema(stem.removeprefix(PREFIX), classes, decades))
    return columns(Schema("", tuple(attributes))) if attributes else ()


def _leaves(note: Record) -> Iterator[tuple[tuple[str, ...], object]]:
    for key, value in note.items():
        if isinstance(value, dict):
            yield from (((key, *path), leaf) for path, leaf in _leaves(value))
        else:
            yield (key,), value


@lru_cache(maxsize=64)
def _parts(columns: tuple[Column, ...]) -> list[tuple[tuple[str, ...], list[_Leaf]]]:
    """Each run of columns in one object, after the path to that object."""
    readers: dict[type, Callable[[str], object]] = {str: _text, float: _number, int: _whole}
    return [
        (steps, [(each.path[-1], each.name, readers[each.type]) for each in run])
        for steps, run in groupby(columns, lambda column: column.path[:-1])
    ]


def _text(cell: str) -> str | None:
    return cell.strip() or None


def _number(cell: str) -> object:
    try:
        return float(cell)
    except ValueError:
        return _text(cell)


def _whole(cell: str) -> object:
    number = _number(cell)  # pandas writes 20.0 in a column that has gaps
    return int(number) if isinstance(number, float) and number.is_integer() else number
