"""Questions that the browser asks of the page in view, and that are answered without a rerun."""

import asyncio
import gzip
import json
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from gbt.data.errors import DataError
from gbt.ui.runtime.server import under_base
from gbt.ui.runtime.turns import HALF_THE_CORES, TOO_BUSY
from gbt.ui.runtime.visitor import VISITORS, Visitor, acting_as, visitor

#: Room for a whole drawing.
MOST_BYTES = 2 << 20
Question = dict[str, Any]
#: The question of a held control. It comes as fast as it is answered, so those who ask it take
#: turns on half the cores, in the time that the pages' own runs leave over.
HELD = "live"
#: By then the control has moved on.
STALE_SECONDS = 1.0
_turns = asyncio.Semaphore(HALF_THE_CORES)
_pages_busy_until = 0.0


def note_page_run() -> None:
    """At its end. Each run has a thread of its own, and a long one has had its turn elsewhere."""
    global _pages_busy_until
    now, seconds = time.monotonic(), min(time.thread_time(), 0.1)
    _pages_busy_until = min(max(_pages_busy_until, now) + seconds, now + STALE_SECONDS)


@asynccontextmanager
async def _spare_time() -> AsyncIterator[None]:
    deadline = time.monotonic() + STALE_SECONDS
    async with _turns:
        while (pause := min(_pages_busy_until, deadline) - time.monotonic()) > 0:
            await asyncio.sleep(pause)
        if time.monotonic() >= deadline:
            raise HTTPException(422, TOO_BUSY)
        yield


def offer(name: str, answer: Callable[[Question], bytes]) -> None:
    """Until the visitor leaves the page. `answer` may use `chosen` and `remember`, but not `st`."""
    visitor().answers[name] = answer


def _is_nearby(request: Request) -> bool:
    """Whether the browser is on this very machine, as far as a request tells."""
    host = request.client.host if request.client else ""
    return host in ("127.0.0.1", "::1") and request.url.hostname in ("localhost", host)


def _response(content: bytes, is_squeezed: bool) -> Response:
    """Left to Streamlit, it would be compressed hard, in the one thread that serves everyone."""
    headers = {"Content-Encoding": "gzip" if is_squeezed else "identity"}
    content = gzip.compress(content, compresslevel=1) if is_squeezed else content
    return Response(content, headers=headers, media_type="application/octet-stream")


def _answer(asker: Visitor, name: str, body: bytes, is_squeezed: bool) -> Response:
    if (answer := asker.answers.get(name)) is None:
        raise HTTPException(404)
    try:
        question = dict(json.loads(body))
    except TypeError, ValueError:
        raise HTTPException(400) from None
    try:
        with acting_as(asker):
            return _response(answer(question), is_squeezed)
    except DataError as refusal:
        return PlainTextResponse(str(refusal), 422)


async def _take_question(request: Request) -> Response:
    if (asker := VISITORS.get(request.headers.get("x-visitor", ""))) is None:
        raise HTTPException(404)
    size = request.headers.get("content-length", "")
    if not size.isdecimal() or int(size) > MOST_BYTES:
        raise HTTPException(413)
    name, body = request.path_params["name"], await request.body()
    is_squeezed = "gzip" in request.headers.get("accept-encoding", "") and not _is_nearby(request)
    async with _spare_time() if name == HELD else nullcontext():
        return await run_in_threadpool(_answer, asker, name, body, is_squeezed)


ROUTE = Route(under_base("ask/{name}"), _take_question, methods=["POST"])
