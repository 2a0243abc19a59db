"""How the browser fetches its tab's parts, and hands them back to a server that has lost them.

They are sealed with the tab's secret, which the browser drops when the tab closes. What stays on
its disk after that cannot be read.
"""

import os
import re

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route

from gbt import limits
from gbt.ui.runtime.server import under_base
from gbt.ui.runtime.work import WORKS, Work

NONCE_BYTES = 12
#: A table and its replacement, each with a project; a second file; a model; a pin, a drawing and
#: the index.
MOST_PARTS, MOST_BYTES = 9, (5 * limits.MAX_UPLOAD_MB + limits.MAX_MODEL_MB + 50) << 20
UNCACHED = {"Cache-Control": "no-store"}


def _secret(request: Request) -> str:
    if not re.fullmatch("[0-9a-f]{64}", secret := request.headers.get("x-tab-secret", "")):
        raise HTTPException(400)
    return secret


def _is_held(request: Request) -> Response:
    return JSONResponse(_secret(request) in WORKS, headers=UNCACHED)


def _give_part(request: Request) -> Response:
    work, name = WORKS.get(_secret(request)), request.path_params["name"]
    if work is None or (content := work.parts.get(name)) is None:
        raise HTTPException(404)
    nonce = os.urandom(NONCE_BYTES)
    sealed = AESGCM(bytes.fromhex(work.secret)).encrypt(nonce, content, name.encode())
    return Response(nonce + sealed, media_type="application/octet-stream", headers=UNCACHED)


def _unsealed(secret: str, name: str, file: UploadFile) -> bytes:
    nonce = file.file.read(NONCE_BYTES)
    return AESGCM(bytes.fromhex(secret)).decrypt(nonce, file.file.read(), name.encode())


async def _take_parts(request: Request) -> Response:
    secret, size = _secret(request), request.headers.get("content-length", "")
    if not size.isdecimal() or int(size) > MOST_BYTES:
        raise HTTPException(413)
    async with request.form(max_files=MOST_PARTS, max_fields=0) as form:
        files = {name: file for name, file in form.items() if isinstance(file, UploadFile)}
        try:
            parts = {n: await run_in_threadpool(_unsealed, secret, n, files[n]) for n in files}
        except InvalidTag, ValueError:
            raise HTTPException(400) from None
    WORKS.setdefault(secret, Work(secret, parts=parts, is_packed=bool(parts)))
    return Response(status_code=204)


def _note_closing(request: Request) -> Response:
    if work := WORKS.get(_secret(request)):
        work.is_closed = True
    return Response(status_code=204)


ROUTE = Mount(
    under_base("kept"),
    routes=[
        Route("/held", _is_held),
        Route("/parts", _take_parts, methods=["POST"]),
        Route("/parts/{name}", _give_part),
        Route("/closing", _note_closing, methods=["POST"]),
    ],
)
