"""Output files that appear whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from kakite.errors import KakiteError


@contextmanager
def whole_file(path: str | Path, inputs: Iterable[str] = ()) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only when the block ends well.

    It must not be one of the `inputs`, nor what standard input reads.
    """
    if Path(path).exists() and not Path(path).is_file():
        # A pipe or a device cannot be replaced.
        with Path(path).open("wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    read = [source for source in (*inputs, "/dev/stdin") if Path(source).exists()]
    if target.exists() and any(map(target.samefile, read)):
        raise KakiteError(f"{path} is also an input, and would be overwritten")
    if not target.parent.is_dir():
        raise KakiteError(f"cannot write {path}: its folder does not exist")
    draft = target.with_name(f".kakite-{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
