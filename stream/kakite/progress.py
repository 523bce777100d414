"""Progress bars, which only a command may show: the library never prints."""

from contextvars import ContextVar

WANTED = ContextVar("progress_bars", default=False)


def hidden() -> bool | None:
    """For tqdm's `disable`, where None means that only a terminal gets the bar."""
    return None if WANTED.get() else True
