"""A board and its bookmark in one file, so that a restart need not read everything again.

The file is a zip, whose checksums show damage. It is never migrated: other code ignores it.
"""

import hashlib
import logging
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import numpy as np
import orjson
from pydantic import TypeAdapter

import kakite
from kakite.audiences.layout import Saved
from kakite.audiences.settings import TallySettings
from kakite.bookmark import Bookmark
from kakite.dashboard.board import Board
from kakite.dashboard.settings import DashboardSettings
from kakite.errors import KakiteError
from kakite.files.lines import is_live
from kakite.files.read import sources
from kakite.files.write import whole_file
from kakite.kafka.client.settings import ConnectionSettings

log = logging.getLogger(__name__)

SAVE_EVERY_S = 30
# Reading waits for a save, so the next comes after at least this many times as long as it took.
_REST = 20

_BOOKMARK = TypeAdapter(Bookmark)
# No sum depends on these.
_HARMLESS = {*ConnectionSettings.model_fields, "audience", "min_size"}


class Cache:
    """`model` is the id of `--model`."""

    def __init__(self, folder: Path, settings: DashboardSettings, model: str) -> None:
        if not settings.topic and any(map(is_live, sources(settings))):
            raise KakiteError("--cache-dir needs files or a --topic: a pipe cannot be read again")
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise KakiteError(f"--cache-dir: cannot make {folder}: {error.strerror}") from None
        if not os.access(folder, os.W_OK):
            raise KakiteError(f"--cache-dir: cannot write in {folder}")
        source = settings.topic or [str(Path(each).absolute()) for each in settings.files]
        self.path = folder / f"dashboard-{_digest(source)[:12]}.zip"
        self._settings = settings
        counting = settings.model_dump(include=TallySettings.model_fields.keys() - _HARMLESS)
        code = sorted(Path(kakite.__file__).parent.rglob("*.py"))
        self._made_with = {
            "another version of kakite": _digest([each.read_bytes() for each in code]),
            "other settings": _digest(sorted(counting.items())),
            "another model": model,
        }
        self._saved: str | None = None  # the board's version
        self._next_save = 0.0

    def load(self) -> tuple[Board, Bookmark] | None:
        if not self.path.exists():
            return None
        try:
            with ZipFile(self.path) as archive:
                made_with = orjson.loads(archive.read("made_with.json"))
                for other, own in self._made_with.items():
                    if made_with[other] != own:
                        self.ignore(f"it was made with {other}")
                        return None
                board = Board(self._settings)
                with _members(archive) as saved:
                    board.restore(saved["board"])
                bookmark = _BOOKMARK.validate_json(archive.read("bookmark.json"))
        except Exception:  # damage can make a reader fail in any way before the checksum is reached
            self.ignore("it is damaged or cannot be read")
            return None
        self._saved = board.version
        return board, bookmark

    def ignore(self, why: str) -> None:
        log.warning(f"the cache is ignored, and all is read again: {why}", extra=self._named)

    def is_due(self, board: Board) -> bool:
        return board.version != self._saved and time.monotonic() >= self._next_save

    def save(self, board: Board, bookmark: Bookmark) -> None:
        started = time.monotonic()
        try:
            with whole_file(self.path) as file, ZipFile(file, "w") as archive:
                os.fchmod(file.fileno(), 0o600)
                archive.writestr("made_with.json", orjson.dumps(self._made_with))
                archive.writestr("bookmark.json", _BOOKMARK.dump_json(bookmark))
                with board.saved() as saved:
                    _write(archive, "board", saved)
            self._saved = board.version
        except (OSError, KakiteError, sqlite3.Error) as error:
            log.warning("the cache could not be saved", extra=self._named | {"error": str(error)})
        now = time.monotonic()
        self._next_save = now + max(SAVE_EVERY_S, _REST * (now - started))

    @property
    def _named(self) -> dict[str, str]:
        return {"file": ascii(str(self.path))[1:-1]}


def _write(archive: ZipFile, name: str, value: object) -> None:
    if isinstance(value, dict):
        for key, each in value.items():
            _write(archive, f"{name}/{key}", each)
    elif isinstance(value, np.ndarray):
        with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
            np.save(member, value, allow_pickle=False)
    elif isinstance(value, sqlite3.Connection):
        with TemporaryDirectory() as scratch:
            with closing(sqlite3.connect(path := Path(scratch, "copy"))) as copy:
                copy.execute("PRAGMA synchronous = OFF")
                value.backup(copy)
            archive.write(path, f"{name}.sqlite")
    else:
        archive.writestr(f"{name}.json", orjson.dumps(value))


@contextmanager
def _members(archive: ZipFile) -> Iterator[Saved]:
    with TemporaryDirectory() as scratch, ExitStack() as databases:
        saved: Saved = {}
        for member in archive.namelist():
            path, _, kind = member.rpartition(".")
            *folders, name = path.split("/")
            inside = reduce(lambda outer, each: outer.setdefault(each, {}), folders, saved)
            if kind == "npy":
                with archive.open(member) as file:
                    inside[name] = np.load(file, allow_pickle=False)
            elif kind == "sqlite":
                database = sqlite3.connect(archive.extract(member, scratch))
                inside[name] = databases.enter_context(closing(database))
            else:
                inside[name] = orjson.loads(archive.read(member))
        yield saved


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()
