"""Files that are watched after they have been read."""

import io
import time
from collections.abc import Iterator, Sequence

from kakite.bookmark import Bookmark, Prefix
from kakite.errors import SourceReplacedError
from kakite.files.batches import batches, followed_batches
from kakite.files.documents import is_document
from kakite.files.growing import PAUSE_S, GrowingFile, checksum_of, stamp_of
from kakite.files.lines import is_live, read_pieces
from kakite.files.read import FileRow, format_of, read_values
from kakite.files.settings import FileSettings

Batches = Iterator[list[FileRow[bytes]]]


def follow_files(files: Sequence[str], settings: FileSettings, bookmark: Bookmark) -> Batches:
    """Batches, each of one file, and an empty one whenever all that there is has been read.

    The last file may grow. Any other change raises `SourceReplacedError`. A pipe cannot be read
    again, so with one among the files the batches end when the last file does, and the bookmark
    is not used.
    """
    if any(map(is_live, files)):
        return _with_pipe(files, settings)
    return _watched(files, settings, bookmark)


def _with_pipe(files: Sequence[str], settings: FileSettings) -> Batches:
    *earlier, last = files
    yield from _once(earlier, settings)
    if is_live(last):
        yield from followed_batches(read_values(last, settings), lambda: True)
    elif _can_grow(last, settings):
        yield from _growing(last, settings, [Prefix()])
    else:
        yield from _once([last], settings)


def _watched(files: Sequence[str], settings: FileSettings, bookmark: Bookmark) -> Batches:
    read, last = bookmark.files, files[-1]
    grows = _can_grow(last, settings) and (not read or _can_read_on(last, read[-1]))
    fixed = files[:-1] if grows else files
    stamps, wholes = [*map(stamp_of, fixed)], [*map(_whole, fixed)]
    if not read:
        yield from _once(fixed, settings)
    elif wholes != [each._replace(lines=None) for each in read[: len(fixed)]]:
        raise SourceReplacedError
    bookmark.files = [*wholes, read[-1] if read else Prefix()][: len(files)]
    for batch in _growing(last, settings, bookmark.files) if grows else _idle():
        if not batch and [*map(stamp_of, fixed)] != stamps:
            raise SourceReplacedError
        yield batch


def _once(files: Sequence[str], settings: FileSettings) -> Batches:
    for source in files:
        yield from batches(read_values(source, settings), is_live(source))


def _growing(source: str, settings: FileSettings, read: list[Prefix]) -> Batches:
    """It starts after the last of `read`, and moves that before each empty batch."""

    def at_end() -> bool:
        read[-1] = (waiting_after := growing.waiting_after) or read[-1]
        return waiting_after is not None

    with GrowingFile(source, after=read[-1]) as growing:
        rows = read_values(source, settings, growing=growing)
        if skipped := read[-1].lines:
            rows = (row._replace(line=row.line + skipped) for row in rows)
        yield from followed_batches(rows, at_end)


def _idle() -> Batches:
    while True:
        yield []
        time.sleep(PAUSE_S)


def _whole(source: str) -> Prefix:
    with io.FileIO(source) as file:
        size = file.seek(0, io.SEEK_END)
        return Prefix(size, checksum_of(file, size), lines=None)


def _can_grow(source: str, settings: FileSettings) -> bool:
    plain = settings.encoding == "utf-8" and not source.lower().endswith(".gz")
    return plain and format_of(source, settings) == "json"


def _can_read_on(source: str, read: Prefix) -> bool:
    """Half a line, or the rest of an array, means nothing without what came before."""
    return read.lines is not None and not is_document(read_pieces(source, "utf-8"))[0]
