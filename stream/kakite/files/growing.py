"""A file that is read on as it grows, as `tail -f` does."""

import io
import os
import time
import zlib
from pathlib import Path
from typing import Any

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


class GrowingFile(io.RawIOBase):
    """Has no end: a read waits for more. A last line that is a whole object needs no newline.

    A read raises `SourceReplacedError` once the file no longer starts with what was read.
    """

    def __init__(self, path: str) -> None:
        self.waiting = False
        self._path = path
        self._file = io.FileIO(path)
        self._last_line = b""
        self._newline_lent = False
        self._checksum = 0
        self._checked = stamp_of(path)
        self._next_check = 0.0

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        self._file.close()
        super().close()

    def readinto(self, buffer: Any) -> int:
        while not (chunk := self._next_chunk(len(buffer))):
            self.waiting = True
            time.sleep(PAUSE_S)
            self.waiting = False
            if self._is_replaced():
                raise SourceReplacedError
        buffer[: len(chunk)] = chunk
        _, ended, rest = chunk.rpartition(b"\n")
        self._last_line = rest if ended else (self._last_line + rest)[: MAX_RECORD_BYTES + 1]
        return len(chunk)

    def _next_chunk(self, most: int) -> bytes:
        if chunk := self._file.read(most):
            self._checksum = zlib.crc32(chunk, self._checksum)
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
        checksum = self._checksum_again()
        self._checked, self._next_check = stamp, started + _REST * (time.monotonic() - started)
        return checksum != self._checksum

    def _checksum_again(self) -> int:
        end, checksum = self._file.tell(), 0
        self._file.seek(0)
        while chunk := self._file.read(min(_CHECK_BYTES, end - self._file.tell())):
            checksum = zlib.crc32(chunk, checksum)
        return checksum
