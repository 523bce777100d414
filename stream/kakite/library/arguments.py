"""What a caller gives a function: data, as paths, dicts or a frame, and settings by name."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard, TypeVar

from kakite.errors import KakiteError
from kakite.files.header import Wanted
from kakite.files.lines import STDIN
from kakite.files.read import FileRow
from kakite.records.python_values import plain_record
from kakite.records.record import Record, Rejected, describe
from kakite.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("kakite")

S = TypeVar("S", bound=Settings)

FilePath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = "FilePath | Iterable[FilePath] | Iterable[Mapping[str, Any]] | pd.DataFrame"
Records = Iterator[FileRow[Record]]

_KINDS = "a path, a list of paths, an iterable of dicts or a pandas DataFrame"
_NOTHING = object()


def read_arguments(
    kind: type[S], data: "Data | None", given: Mapping[str, object], needs_text: bool = True
) -> tuple[S, Records | None]:
    """The settings, and the records unless the settings say where to read them."""
    elsewhere = "files" in given or given.get("topic")
    if data is None and elsewhere:
        return kind.check(given), None
    if data is None or elsewhere:
        topic = " or a topic" * ("topic" in kind.model_fields)
        raise KakiteError(f"give the data once, as {_KINDS}{topic}")
    if is_frame(data):
        from kakite.files import frames

        settings = kind.check(given)
        texts = dict(settings)["text_field"] if needs_text else ()
        return settings, _numbered(frames.records(data, Wanted(texts)))
    items = _items(data)
    first = next(items, _NOTHING)
    if isinstance(first, str | os.PathLike):
        paths = [first, *items]
        if first is not data:
            _refuse_texts(paths)
        return kind.check({**given, "files": paths}), None
    every = () if first is _NOTHING else chain([first], items)
    return kind.check(given), _numbered(map(_record, every))


def is_frame(data: object) -> "TypeGuard[pd.DataFrame]":
    """Whoever has a frame has imported pandas."""
    return isinstance(data, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def is_series(data: object) -> "TypeGuard[pd.Series[Any]]":
    return isinstance(data, getattr(sys.modules.get("pandas"), "Series", ()))


def log_note(note: str) -> None:
    log.info(note)


def raise_problem(problem: str) -> None:
    raise KakiteError(problem)


def _items(data: object) -> Iterator[Any]:
    if isinstance(data, str | os.PathLike):
        return iter([data])
    # Iterating these would give names, or texts that pass for paths.
    is_table = hasattr(data, "columns") or hasattr(data, "to_frame")
    if is_table or isinstance(data, Mapping | bytes) or not isinstance(data, Iterable):
        raise KakiteError(f"the data is of type {type(data).__name__}; give {_KINDS}")
    return iter(data)


def _refuse_texts(paths: list[object]) -> None:
    """What is no file may be someone's text, so it is named only by its place."""
    for place, path in enumerate(paths):
        if isinstance(path, str) and path != STDIN and not os.path.exists(path):  # noqa: PTH110
            raise KakiteError(
                f"data:{place}: there is no such file. Strings in a list are paths; "
                "give each text in a dict, such as {'text': …}"
            )


def _record(item: object) -> Record | Rejected:
    if isinstance(item, Mapping):
        return plain_record(item)
    return Rejected("not_an_object", f"the record is {describe(item)}, not a dict")


def _numbered(records: Iterable[Record | Rejected]) -> Records:
    return (FileRow("data", place, record) for place, record in enumerate(records))
