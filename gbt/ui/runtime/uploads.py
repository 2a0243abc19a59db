"""A file is let in when there is memory for it. Until then its browser goes on showing progress."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from starlette.types import ASGIApp, Receive, Scope, Send

from gbt.ui.runtime import memory

# The image's only temporary folder is memory too, but small and outside the budget.
MultiPartParser.spool_max_size = sys.maxsize
SMALL_BYTES = 1 << 20


async def _room_for(n_bytes: int) -> Callable[[], None]:
    while True:
        with suppress(memory.ServerFullError):
            if release := await asyncio.to_thread(memory.reserve, n_bytes, memory.FOR_WORK):
                return release
        await asyncio.sleep(1)


def files_wait_for_room(app: ASGIApp) -> ASGIApp:
    async def waiting(scope: Scope, receive: Receive, send: Send) -> None:
        size = Headers(scope=scope).get("content-length", "") if scope["type"] == "http" else ""
        if not size.isdecimal() or int(size) < SMALL_BYTES:
            return await app(scope, receive, send)
        release = await _room_for(2 * int(size))
        try:
            return await app(scope, receive, send)
        finally:
            release()

    return waiting
