"""Files that are watched after they have been read."""

import time
from collections.abc import Iterator, Sequence

from kakite.errors import SourceReplacedError
from kakite.files.batches import batches, followed_batches
from kakite.files.growing import PAUSE_S, GrowingFile, stamp_of
from kakite.files.lines import is_live
from kakite.files.read import FileRow, format_of, read_values
from kakite.files.settings import FileSettings


def follow_files(files: Sequence[str], settings: FileSettings) -> Iterator[list[FileRow[bytes]]]:
    """Batches, each of one file, and an empty one whenever all that there is has been read.

    The last file may grow. Any other change raises `SourceReplacedError`. A pipe cannot be read
    again, so with one among the files the batches end when the last file does.
    """
    *earlier, last = files
    grows, has_pipe = _can_grow(last, settings), any(map(is_live, files))
    stamps = {} if has_pipe else {each: stamp_of(each) for each in (earlier if grows else files)}

    def read() -> Iterator[list[FileRow[bytes]]]:
        for source in earlier:
            yield from batches(read_values(source, settings), is_live(source))
        if grows:
            with GrowingFile(last) as growing:
                rows = read_values(last, settings, growing=growing)
                yield from followed_batches(rows, lambda: growing.waiting)
        elif is_live(last):
            yield from followed_batches(read_values(last, settings), lambda: True)
        else:
            yield from batches(read_values(last, settings), live=False)
        while not has_pipe:
            yield []
            time.sleep(PAUSE_S)

    for batch in read():
        if not batch and any(stamp_of(each) != stamp for each, stamp in stamps.items()):
            raise SourceReplacedError
        yield batch


def _can_grow(source: str, settings: FileSettings) -> bool:
    plain = settings.encoding == "utf-8" and not source.lower().endswith(".gz")
    return plain and not is_live(source) and format_of(source, settings) == "json"
