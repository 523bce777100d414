"""Output files that appear whole or not at all."""

import os
import re
import signal
import stat
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from threading import current_thread, main_thread
from typing import BinaryIO

from kakite.errors import KakiteError
from kakite.files.lines import STDIN, is_same_file

_DESCRIPTOR = re.compile(r"(?:/dev|/proc/(?P<process>\d+)(?:/task/\d+)?)/fd/(?P<number>\d+)")
_OWN_DESCRIPTORS = Path("/proc/self/fd")
_MOST_LINKS = 40  # as many as Linux follows
# Signals that end a process without unwinding it, and that a handler can catch.
_FATAL = ("HUP", "QUIT", "TERM", "USR1", "USR2", "ALRM", "VTALRM", "PROF", "XCPU")


def whole_file(path: str | Path, inputs: Iterable[str] = ()) -> AbstractContextManager[BinaryIO]:
    """Take the place of `path` only when the block ends well.

    It must not be one of the `inputs`, nor what standard input reads. A descriptor such as
    /dev/stdout, a pipe or a device cannot be replaced, and is written as it stands.
    """
    path = Path(path)
    if any(is_same_file(source, path) for source in (*inputs, STDIN)):
        raise KakiteError(f"{path} is also an input, and would be overwritten")
    named = _descriptor(path)
    if named and named["process"] in (None, str(os.getpid())):
        try:
            return open(int(named["number"]), "wb", closefd=False)
        except OSError as error:
            raise KakiteError(f"cannot write {path}: {error.strerror}") from None
    if named or (path.exists() and not path.is_file()):
        return path.open("ab")
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise KakiteError(f"cannot write {path}: its folder does not exist")
    return _replacing(target)


def _descriptor(path: Path) -> re.Match[str] | None:
    """Follows links one at a time, since the last leads past a descriptor to its file."""
    for _ in range(_MOST_LINKS):
        path = Path(os.path.realpath(path.parent), path.name)
        if (named := _DESCRIPTOR.fullmatch(str(path))) or not path.is_symlink():
            return named
        path = path.parent / path.readlink()
    raise KakiteError(f"cannot write {path}: its links go round in a circle")


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    draft = target.with_name(f".kakite-{uuid.uuid4().hex}.part")
    with _removed_at_any_end(draft):
        nameless = _nameless_file(target.parent)
        with nameless or draft.open("xb") as file:
            if target.exists():
                os.fchmod(file.fileno(), stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(number := file.fileno())
            if nameless:
                # Python follows the link only when it is given a `src_dir_fd`, here unused.
                os.link(_OWN_DESCRIPTORS / str(number), draft, src_dir_fd=number)
        draft.replace(target)


def _nameless_file(folder: Path) -> BinaryIO | None:
    """A file that even SIGKILL cannot leave behind, where the file system has such files."""
    if hasattr(os, "O_TMPFILE") and _OWN_DESCRIPTORS.is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


@contextmanager
def _removed_at_any_end(draft: Path) -> Iterator[None]:
    """A signal that is ignored, as under `nohup`, or that has a handler is left as it is."""

    def end(number: int, _: object) -> None:
        draft.unlink(missing_ok=True)
        sys.exit(128 + number)

    # Python lets no other thread set a handler.
    names = _FATAL if current_thread() is main_thread() else ()
    numbers = [signal.Signals[f"SIG{name}"] for name in names]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, end)
    try:
        yield
    finally:
        draft.unlink(missing_ok=True)
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
