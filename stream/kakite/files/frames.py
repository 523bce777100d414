"""A pandas frame as records, and estimates as its columns. No other module loads pandas."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

import pandas as pd

from kakite.errors import KakiteError
from kakite.files.header import Wanted, distinct
from kakite.records import flat
from kakite.records.fields import matcher
from kakite.records.names import nearest
from kakite.records.python_values import plain_value
from kakite.records.record import KEY, Record

_ROWS_AT_ONCE = 5000
_DTYPES: dict[type, Any] = {str: "string", int: "Int64", float: "float64"}


def records(frame: pd.DataFrame, wanted: Wanted, only_wanted: bool = False) -> Iterator[Record]:
    """A record for each row, as from a table in a file. A named index is a field too."""
    names = [_name(label) for label in frame.columns]
    columns = [frame.iloc[:, at] for at in range(len(names))]
    for level, label in enumerate(frame.index.names):
        if label is not None and _name(label) not in names:
            names.append(_name(label))
            columns.append(frame.index.get_level_values(level).to_series())
    matches = {path: matcher(path).matches(names) for path in wanted.paths}
    if len(frame):
        _check(matches, names, wanted)
    texts = {name for path in wanted.texts for name, rest in matches[path] if not rest}
    # A field that is missing needs the other names, for a hint at its spelling.
    narrow = only_wanted and all(matches.values())
    used = {name for found in matches.values() for name, _ in found}
    fields = {
        name: _spelled(column)
        for name, column in zip(distinct(names), columns, strict=True)
        if name in used or not narrow
    }
    return _rows(fields, texts, len(frame))


def with_estimates(
    frame: pd.DataFrame, notes: Iterable[list[Record]], columns: Sequence[flat.Column]
) -> pd.DataFrame:
    """A copy that ends in the columns of each row's annotation, in place of any earlier ones.

    `notes` come in batches.
    """
    parts = [_flat(batch, columns) for batch in notes] or [_flat([], columns)]
    estimates = pd.concat(parts) if len(parts) > 1 else parts[0]
    names = [_name(label) for label in frame.columns]
    earlier = {KEY, *(column.name for column in (*columns, *flat.columns_among(names)))}
    own = frame.iloc[:, [at for at, name in enumerate(names) if name not in earlier]]
    if lower_levels := ("",) * (frame.columns.nlevels - 1):
        estimates.columns = pd.MultiIndex.from_tuples([(x, *lower_levels) for x in estimates])
    estimates.columns.names, estimates.index = frame.columns.names, frame.index
    estimates.attrs = frame.attrs  # `concat` keeps them only if both have them
    return pd.concat([own, estimates], axis=1)


def of_rows(header: Sequence[str], rows: Iterable[Sequence[object]]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=list(header))


def _flat(notes: list[Record], columns: Sequence[flat.Column]) -> pd.DataFrame:
    return pd.DataFrame(
        {each.name: pd.array(flat.values_of(notes, each), _dtype(each)) for each in columns}
    )


def _dtype(column: flat.Column) -> Any:
    return "int64" if column.type is int and not column.nullable else _DTYPES[column.type]


def _name(label: Hashable) -> str:
    """The levels of a column's name are the steps of a dotted path."""
    levels = label if isinstance(label, tuple) else (label,)
    return ".".join(filter(None, map(str, levels)))


def _check(matches: dict[str, list[tuple[str, str]]], names: list[str], wanted: Wanted) -> None:
    """A frame with no header has someone's data for names, so only a near miss is quoted."""
    for path, found in matches.items():
        if (count := sum(not rest for _, rest in found)) > 1:
            raise KakiteError(f"{count} columns are named {path}; rename all but one")
    if wanted.texts and not any(matches[path] for path in wanted.texts):
        near = nearest(wanted.texts[0], names, wanted.paths)
        raise KakiteError(
            f"the frame has no column named {' or '.join(wanted.texts)}"
            + f" (did you mean {near}?)" * bool(near)
            + "; name the one that holds the texts with text_field"
        )


def _spelled(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Times and narrow floats as pandas writes them, which depends on the whole column."""
    if column.dtype.kind == "M":
        return column.astype("string")
    if column.dtype.kind == "f" and getattr(column.dtype, "itemsize", 8) < 8:
        return pd.Series(
            column.to_numpy("float32", na_value=float("nan")).astype(str).astype(float)
        )
    return column


def _rows(fields: dict[str, "pd.Series[Any]"], texts: set[str], count: int) -> Iterator[Record]:
    for start in range(0, count, _ROWS_AT_ONCE):
        stop = min(start + _ROWS_AT_ONCE, count)
        cells = [_cells(column.iloc[start:stop], name in texts) for name, column in fields.items()]
        for row in zip(*cells, strict=True) if cells else repeat((), stop - start):
            yield dict(zip(fields, row, strict=True))


def _cells(column: "pd.Series[Any]", is_text: bool) -> list[Any]:
    cells = column.astype(object).where(column.notna(), None).tolist()
    if column.dtype.kind not in "iufb" and not isinstance(column.dtype, pd.StringDtype):
        cells = list(map(plain_value, cells))
    if is_text:  # an answer such as 5 or 0.0 is a text that pandas took for a number
        return [str(cell) if isinstance(cell, int | float) else cell for cell in cells]
    return cells
