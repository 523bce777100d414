"""A file that is read on as it grows, as `tail -f` does."""

import io
import os
import time
from pathlib import Path
from typing import Any

from crc32c import crc32c

from kakite.bookmark import Prefix
from kakite.errors import SourceReplacedError
from kakite.records.codecs.parsing import parse
from kakite.records.record import MAX_RECORD_BYTES

PAUSE_S = 0.3
# A check reads the whole file again, so it rests this many times as long as it took.
_REST = 20
_CHECK_BYTES = 2**20

Stamp = tuple[int, int, int]


def stamp_of(path: str) -> Stamp:
    """The inode, the size and the time of the last write."""
    try:
        found = Path(path).stat()
    except FileNotFoundError:
        raise SourceReplacedError from None
    return found.st_ino, found.st_size, found.st_mtime_ns


def checksum_of(file: io.FileIO, size: int) -> int:
    """Of its first `size` bytes, after which it is left."""
    checksum = 0
    file.seek(0)
    while chunk := file.read(min(_CHECK_BYTES, size - file.tell())):
        checksum = crc32c(chunk, checksum)
    return checksum


class GrowingFile(io.RawIOBase):
    """Has no end: a read waits for more. A last line that is a whole object needs no newline.

    A read raises `SourceReplacedError` once the file no longer starts with what was read.
    `waiting_after` is all that has been read, for as long as a read waits.
    """

    def __init__(self, path: str, after: Prefix) -> None:
        self.waiting_after: Prefix | None = None
        self._path = path
        self._file = io.FileIO(path)
        self._last_line = b""
        self._newline_lent = False
        self._checksum, self._lines = after.checksum, after.lines or 0
        self._checked = stamp_of(path)
        self._next_check = 0.0
        if checksum_of(self._file, after.size) != after.checksum:
            self.close()
            raise SourceReplacedError

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        self._file.close()
        super().close()

    def readinto(self, buffer: Any) -> int:
        while not (chunk := self._next_chunk(len(buffer))):
            lines = None if self._last_line else self._lines
            self.waiting_after = Prefix(self._file.tell(), self._checksum, lines)
            time.sleep(PAUSE_S)
            self.waiting_after = None
            if self._is_replaced():
                raise SourceReplacedError
        buffer[: len(chunk)] = chunk
        seen = self._last_line + chunk
        # A CR at the very end has not ended its line, since an LF may follow.
        start = max(seen.rfind(b"\n"), seen.rfind(b"\r", 0, -1)) + 1
        self._last_line = seen[start : start + MAX_RECORD_BYTES + 1]
        return len(chunk)

    def _next_chunk(self, most: int) -> bytes:
        if chunk := self._file.read(most):
            self._checksum = crc32c(chunk, self._checksum)
            self._lines += chunk.count(b"\n")
            repaid, self._newline_lent = self._newline_lent, False
            return chunk.removeprefix(b"\r").removeprefix(b"\n") if repaid else chunk
        if isinstance(parse(self._last_line), dict):
            self._newline_lent = True
            return b"\n"
        return b""

    def _is_replaced(self) -> bool:
        inode, size, _ = stamp = stamp_of(self._path)
        if inode != os.fstat(self._file.fileno()).st_ino or size < self._file.tell():
            return True
        if stamp == self._checked or (started := time.monotonic()) < self._next_check:
            return False
        checksum = checksum_of(self._file, self._file.tell())
        self._checked, self._next_check = stamp, started + _REST * (time.monotonic() - started)
        return checksum != self._checksum
