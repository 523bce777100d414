import time

PATIENCE_S = 120


def until(condition, *processes):
    """The first true value of `condition`. Gives up at once if one of the processes has ended."""
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert all(process.poll() is None for process in processes), "a process has ended"
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return found
