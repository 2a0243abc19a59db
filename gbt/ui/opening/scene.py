"""The scene that the bare address opens. It is a link like any other, so no default changes."""

from urllib.parse import urlencode

from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from gbt.experiments.settings import Settings
from gbt.ui.links import as_link
from gbt.ui.runtime.server import under_base

SCENE = Settings(data="spiral", points=1000, noise=0.75, seed=3, rate=0.5, depth=3, trees=100)
#: This tree opens the heart of the spiral.
STAGE = 8
LINK = as_link(SCENE) | {"stage": str(STAGE)}


def opens_the_scene(app: ASGIApp) -> ASGIApp:
    """A redirection leaves no entry in the history, and a relative one suits any proxy."""

    async def redirecting(scope: Scope, receive: Receive, send: Send) -> None:
        is_home = scope["type"] == "http" and scope["path"] == under_base("").rstrip("/") + "/"
        is_bare = is_home and not scope["query_string"]
        await (RedirectResponse(f"?{urlencode(LINK)}") if is_bare else app)(scope, receive, send)

    return redirecting
