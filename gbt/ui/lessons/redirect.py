"""Sends a link to a study on Tuning to the lesson that holds that study."""

from dataclasses import dataclass

from starlette.datastructures import QueryParams
from starlette.middleware import Middleware
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from gbt.ui.lessons.studies import LESSON_STUDIES
from gbt.ui.runtime.server import under_base


@dataclass
class _StudiesToLessons:
    """Unlike `st.switch_page`, it leaves no entry in the history for Back to get caught on."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app
        if scope["type"] == "http" and scope["path"] == under_base("tuning"):
            link = dict(QueryParams(scope["query_string"]))
            if (study := link.pop("study", "")) in LESSON_STUDIES:
                # Relative, so that it works under any proxy's prefix.
                answer = RedirectResponse(f"learn?{QueryParams(link | {'lesson': study})}")
        await answer(scope, receive, send)


STUDIES_TO_LESSONS = Middleware(_StudiesToLessons)
