"""Child processes, for work that one core is too slow for."""

import gc
import os
import signal
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from threading import Thread


def process_pool(jobs: int) -> ProcessPoolExecutor:
    """A process starts only when there is work for it."""
    return ProcessPoolExecutor(jobs, get_context("spawn"), _start, gc.get_threshold())


def _start(*threshold: int) -> None:
    gc.set_threshold(*threshold)  # the parent's, since Python's own can cost a fifth of the time
    _live_with_parent()


def _live_with_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even when it is killed."""

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()
