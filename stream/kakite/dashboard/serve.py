"""Serving the page while records are read."""

import signal
import socket
from collections.abc import Callable
from threading import Thread

import uvicorn
from threadpoolctl import threadpool_limits

from kakite.dashboard.app import make_app
from kakite.dashboard.cache import Cache
from kakite.dashboard.feed import Feed
from kakite.dashboard.settings import DashboardSettings
from kakite.errors import KakiteError
from kakite.pipeline.pipeline import Pipeline

LOCAL_NAMES = ("localhost", "127.0.0.1", "[::1]")
HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "no-referrer"),
    ("Cache-Control", "no-store"),
]


def serve(settings: DashboardSettings, announce: Callable[[str], None]) -> None:
    """Runs until SIGINT or SIGTERM, or until the source fails. `announce` is given the address."""
    pipeline, folder = Pipeline(settings.pipeline), settings.cache_dir
    feed = Feed(settings, Cache(folder, settings, pipeline.model.id) if folder else None)
    name = f"[{settings.host}]" if ":" in settings.host else settings.host
    app = make_app(feed, pipeline, [*LOCAL_NAMES, name, *settings.allow_host])
    # The access log would hold the names of segments.
    config = uvicorn.Config(app, headers=HEADERS, log_config=None, access_log=False, lifespan="off")
    server = uvicorn.Server(config)
    failures: list[Exception] = []
    # uvicorn passes a signal on once it has stopped, and being told to stop is no failure.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    # The matrices are small, so further BLAS threads would only spin.
    with threadpool_limits(1), _listen(settings.host, settings.port) as listener:
        Thread(target=_read, args=(feed, server, failures), daemon=True).start()
        announce(f"http://{name}:{listener.getsockname()[1]}/")
        server.run([listener])
    if failures:
        raise failures[0]
    feed.close()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise KakiteError(
            f"cannot listen on {host}:{port}: {error.strerror}; choose another --port or --host"
        ) from None


def _read(feed: Feed, server: uvicorn.Server, failures: list[Exception]) -> None:
    try:
        feed.run()
    except Exception as error:
        # A page that went on without its source would pass old figures off as live.
        failures.append(error)
        server.should_exit = True
