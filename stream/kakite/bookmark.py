"""How far a followed file or topic has been read, so that another process can read on."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Prefix(NamedTuple):
    """The first `size` bytes of a file. `lines` is None unless it can be read on from there."""

    size: int = 0
    checksum: int = 0
    lines: int | None = 0


@dataclass
class Bookmark:
    """A reader starts here, and moves it before each empty batch: only then does it hold."""

    files: list[Prefix] = field(default_factory=list)
    topic_id: str | None = None
    offsets: dict[int, int] = field(default_factory=dict)  # the next of each partition
    time: float = 0  # when it was at these offsets, in Unix seconds
