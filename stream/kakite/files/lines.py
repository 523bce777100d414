"""A file or standard input as lines of text."""

import gzip
import io
import os
import re
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from kakite.errors import KakiteError
from kakite.files.growing import GrowingFile
from kakite.records.record import MAX_RECORD_BYTES, Rejected

STDIN = "-"
LINE_ENDS = ("\n", "\r")

# What `read_pieces` leaves where bytes did not decode, so that one bad line costs only itself.
UNDECODED = re.compile("[\udc80-\udcff]")


def name_of(source: str) -> str:
    """For messages and logs, which are UTF-8. A name from a Windows archive may not be."""
    return "<stdin>" if source == STDIN else UNDECODED.sub("\ufffd", source)


def is_live(source: str) -> bool:
    """Whether more may be written to it at any time, as to a pipe."""
    return source == STDIN or not Path(source).is_file()


def is_same_file(source: str, output: Path | int) -> bool:
    """Whether a path or descriptor is the file that `source` reads. A terminal is no such file."""
    try:
        read, written = (os.stat(each) for each in (0 if source == STDIN else source, output))  # noqa: PTH116
    except OSError:
        return False
    return stat.S_ISREG(read.st_mode) and os.path.samestat(read, written)


def wrong_encoding(encoding: str) -> Rejected:
    return Rejected(
        "wrong_encoding",
        f"the text is not {encoding}; name its encoding with --encoding "
        "(Japanese Excel writes cp932, and utf-16 for Unicode text)",
    )


def read_pieces(source: str, encoding: str, growing: GrowingFile | None = None) -> Iterator[str]:
    """Lines with the endings that they have. One past the record limit comes in several pieces.

    `growing` is the same file, to be read on as it grows.
    """
    try:
        with (
            io.BufferedReader(growing) if growing else open_bytes(source) as file,
            io.TextIOWrapper(file, encoding, errors="surrogateescape", newline="") as text,
        ):
            while piece := text.readline(MAX_RECORD_BYTES + 2):
                yield piece.removeprefix("\ufeff")
    except UnicodeError:
        raise KakiteError(f"{name_of(source)}: {wrong_encoding(encoding).message}") from None


def as_lines(pieces: Iterator[str]) -> Iterator[str]:
    """A line past the record limit is cut just past it."""
    for piece in pieces:
        yield piece
        while piece and not piece.endswith(LINE_ENDS):
            piece = next(pieces, "")


@contextmanager
def open_bytes(source: str) -> Iterator[BinaryIO]:
    try:
        with _open(source) as file:
            yield file
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise KakiteError(f"{source} is not a gzip file, or is damaged or cut off") from None


def _open(source: str) -> BinaryIO:
    if source == STDIN:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    if source.lower().endswith(".gz"):
        return cast(BinaryIO, gzip.open(source))
    return Path(source).open("rb")
