"""JSON Lines as programs write them, cut into lines without being decoded."""

import codecs
from collections.abc import Iterator, Sequence
from io import BytesIO

from kakite.files.batches import batches
from kakite.files.documents import is_document
from kakite.files.lines import UNDECODED, is_live, open_bytes, read_pieces
from kakite.files.read import format_of, read_values
from kakite.files.settings import FileSettings
from kakite.records.record import Rejected

_BLOCK_BYTES = 2**20

Numbered = tuple[Sequence[int], Sequence[bytes | Rejected]]


def value_batches(source: str, settings: FileSettings) -> Iterator[Numbered]:
    """The lines and the values of `read_values`, in batches. A value may keep its line's end.

    That function reads on from the first block of the file that has anything unusual in it.
    """
    done = 0
    if _starts_plainly(source, settings):
        with open_bytes(source) as file:
            while block := file.read(_BLOCK_BYTES):
                rest_of_line = file.readline(_BLOCK_BYTES)
                lines = _plain_lines(block + rest_of_line)
                if lines is None or len(rest_of_line) == _BLOCK_BYTES:
                    break
                if filled := [at for at, line in enumerate(lines) if not line.isspace()]:
                    yield [done + at + 1 for at in filled], [lines[at] for at in filled]
                done += len(lines)
            else:
                return
    rest = (row for row in read_values(source, settings) if row.line > done)
    for batch in batches(rest, is_live(source)):
        yield [row.line for row in batch], [row.value for row in batch]


def _starts_plainly(source: str, settings: FileSettings) -> bool:
    is_utf8 = codecs.lookup(settings.encoding).name.startswith("utf-8")
    if is_live(source) or format_of(source, settings) != "json" or not is_utf8:
        return False
    document, pieces = is_document(read_pieces(source, settings.encoding))
    return not (document or UNDECODED.search(next(pieces, "")))


def _plain_lines(block: bytes) -> list[bytes] | None:
    """None unless each is empty or looks like an object, and none ends in a lone CR."""
    if b"\r" in block and block.count(b"\r") > block.count(b"\r\n"):
        return None
    lines = BytesIO(block.removeprefix(codecs.BOM_UTF8)).readlines()
    return lines if {line[:1] for line in lines} <= {b"{", b"\n", b"\r"} else None
