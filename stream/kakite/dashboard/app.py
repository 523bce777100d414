"""The page's files, and the questions that it asks."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import orjson
from pydantic import FiniteFloat, TypeAdapter
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from kakite.dashboard.explanation import LONGEST_TEXT, explanation
from kakite.dashboard.feed import Feed
from kakite.dashboard.question import Question
from kakite.files.spreadsheet import csv_text
from kakite.pipeline.pipeline import Pipeline

STATIC = Path(__file__).with_name("static")
LARGEST_TABLE_BYTES = 8 * 2**20

_TABLE = TypeAdapter(list[list[str | int | FiniteFloat | None]])


def make_app(feed: Feed, pipeline: Pipeline, hosts: Sequence[str]) -> Starlette:
    """Answering only to `hosts` keeps other sites from reading the page by DNS rebinding."""
    # Each thread would keep a tokenizer and a heap of its own, so requests take turns on one.
    worker, turn = ThreadPoolExecutor(1), asyncio.Lock()

    async def in_turn(request: Request, make: Callable[[], object]) -> Response:
        async with turn:
            if await request.is_disconnected():
                return Response(status_code=408)
            return await asyncio.wrap_future(worker.submit(lambda: _json(make())))

    async def status(_: Request) -> Response:
        return _json({"state": feed.state, "version": feed.board.version})

    async def view(request: Request) -> Response:
        question = Question.of(dict(request.query_params))
        return await in_turn(
            request, lambda: feed.board.view(question) | {"longest_text": LONGEST_TEXT}
        )

    async def explain(request: Request) -> Response:
        text = (await request.body()).decode(errors="replace")
        if len(text) > LONGEST_TEXT:
            return Response(f"the text is over {LONGEST_TEXT:,} characters", status_code=413)
        return await in_turn(request, lambda: explanation(pipeline, text))

    async def csv(request: Request) -> Response:
        """The page words the cells, and the writer of `shares` keeps them from being formulas."""
        try:
            header, *rows = _TABLE.validate_json(await request.body())
        except ValueError:
            return Response("expected a JSON list of rows", status_code=400)
        return Response(csv_text(map(str, header), rows).encode("utf-8-sig"), media_type="text/csv")

    return Starlette(
        routes=[
            Route("/api/status", status),
            Route("/api/view", view),
            Route("/api/explain", explain, methods=["POST"], max_body_size=4 * LONGEST_TEXT),
            Route("/api/csv", csv, methods=["POST"], max_body_size=LARGEST_TABLE_BYTES),
            Mount("/", StaticFiles(directory=STATIC, html=True)),
        ],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False)],
    )


def _json(content: object) -> Response:
    body = orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(body, media_type="application/json")
