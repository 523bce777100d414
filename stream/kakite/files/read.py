"""Users' files as records, one at a time."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import orjson

from kakite.errors import KakiteError
from kakite.files.delimited import DelimitedFile
from kakite.files.documents import is_document, objects
from kakite.files.growing import GrowingFile
from kakite.files.header import HeaderSearch, Rows, Wanted
from kakite.files.lines import (
    STDIN,
    as_lines,
    is_live,
    is_same_file,
    name_of,
    read_pieces,
    wrong_encoding,
)
from kakite.files.settings import FileSettings, Format
from kakite.files.table import Table
from kakite.records.codecs.formats import codec_for
from kakite.records.record import Record, Rejected
from kakite.records.settings import RecordSettings, ValueFormat

_EXTENSIONS: dict[str, Format] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".txt": "text",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
}
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
_DELIMITERS = {"csv": ",", "tsv": "\t"}
_STREAMS = {1: "standard output", 2: "standard error"}
_ANYTHING = Wanted()

T = TypeVar("T")


class FileRow(NamedTuple, Generic[T]):
    source: str
    line: int
    value: T | Rejected

    @property
    def place(self) -> str:
        return f"{name_of(self.source)}:{self.line}"


def sources(settings: FileSettings) -> Sequence[str]:
    """The files to read, checked first so that a typing slip does not stop a job half way."""
    files = settings.files or (STDIN,)
    for source in files:
        path = Path(source)
        if source != STDIN and (path.is_dir() or not path.exists()):
            raise KakiteError(
                f"{source} is a folder" if path.is_dir() else f"{source} does not exist"
            )
        if path.suffix.lower() in _OTHER_WORKBOOKS and not settings.format:
            raise KakiteError(
                f"{source} is a kind of workbook that kakite cannot read; save it as .xlsx"
            )
        for descriptor, stream in _STREAMS.items():
            if is_same_file(source, descriptor):
                raise KakiteError(f"{name_of(source)} is an input, and {stream} also goes to it")
    return files


def format_of(source: str, settings: FileSettings) -> Format:
    return settings.format or _EXTENSIONS.get(
        Path(source.lower().removesuffix(".gz")).suffix, "json"
    )


def has_table(files: Iterable[str], settings: FileSettings) -> bool:
    return any(format_of(source, settings) in (*_DELIMITERS, "xlsx") for source in files)


def value_format(source: str, settings: FileSettings) -> ValueFormat:
    """That of what `read_values` gives."""
    return "text" if format_of(source, settings) == "text" else "json"


def read_objects(settings: FileSettings, wanted: Wanted = _ANYTHING) -> Iterator[FileRow[Record]]:
    """The records of every file."""
    for source in sources(settings):
        codec = codec_for(value_format(source, settings), RecordSettings())
        for line, value in _read(source, settings, wanted):
            decoded = codec.decode(value) if isinstance(value, bytes) else value
            yield FileRow(
                source, line, (decoded[0] or {}) if isinstance(decoded, tuple) else decoded
            )


def read_values(
    source: str,
    settings: FileSettings,
    wanted: Wanted = _ANYTHING,
    growing: GrowingFile | None = None,
) -> Iterator[FileRow[bytes]]:
    """One file's records as a topic would hold them: UTF-8 JSON, or under `text` the text."""
    for line, value in _read(source, settings, wanted, growing):
        yield FileRow(source, line, orjson.dumps(value) if isinstance(value, dict) else value)


def _read(
    source: str, settings: FileSettings, wanted: Wanted, growing: GrowingFile | None = None
) -> Iterator[tuple[int, bytes | Record | Rejected]]:
    name, format = name_of(source), format_of(source, settings)
    rows: Rows
    if format == "xlsx":
        from kakite.files.workbook import sheet_rows  # openpyxl is slow to import

        rows = sheet_rows(source, settings.sheet, HeaderSearch(name, wanted).succeeds)
        return Table(name, wanted, settings.header_rows).records(rows)
    pieces = read_pieces(source, settings.encoding, growing)
    if format in _DELIMITERS:
        delimiter = settings.delimiter or _DELIMITERS[format]
        file = DelimitedFile(name, delimiter, settings.encoding, settings.quotes)
        rows = file.rows(as_lines(pieces))
        return Table(name, wanted, settings.header_rows, delimiter, is_live(source)).records(rows)
    return _values(pieces, format, settings.encoding)


def _values(
    pieces: Iterator[str], format: Format, encoding: str
) -> Iterator[tuple[int, bytes | Rejected]]:
    document, pieces = is_document(pieces) if format == "json" else (False, pieces)
    for number, value in objects(pieces) if document else enumerate(as_lines(pieces), 1):
        try:
            if isinstance(value, Rejected):
                yield number, value
            elif value.strip():
                yield number, value.rstrip("\r\n").encode()
        except UnicodeEncodeError:
            yield number, wrong_encoding(encoding)
