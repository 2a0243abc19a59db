"""A visitor without a browser, who speaks Streamlit's websocket protocol to a local server."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from benchmarks.serving import Server

PATIENCE_SECONDS = 300
PICTURES = ("bidi_component", "plotly_chart")
#: The second is its name in an earlier release, which is measured beside this one.
PLAYERS = ("player", "stage_player")
SUCCESSES = (ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY)


class Student:
    def __init__(self, server: Server, socket: ClientConnection, page: str, query: str) -> None:
        self.server, self.socket, self.page, self.query = server, socket, page, query
        self.token = ""
        self.signs: dict[str, str] = {}
        self.sliders: dict[str, Any] = {}
        #: By id. A browser sends them all with every request.
        self.states: dict[str, WidgetState] = {}
        self.session = self.uploader = ""
        self.cached: set[str] = set()
        self.errors: list[str] = []
        self.progress: list[str] = []
        self.pictures = self.finished_runs = 0
        self.has_begun = self.has_verdict = False
        self.news = asyncio.Event()

    async def listen(self) -> None:
        async for data in self.socket:
            message = ForwardMsg.FromString(data)
            if message.HasField("new_session"):
                self.has_begun, self.session = True, message.new_session.initialize.session_id
            if message.metadata.cacheable:
                self.cached.add(message.hash)
            if message.HasField("page_info_changed"):
                self.query = message.page_info_changed.query_string
            if message.HasField("script_finished"):
                self.finished_runs += message.script_finished in SUCCESSES and self.has_begun
            self._note(message.delta.new_element)
            self.news.set()

    def _note(self, element: Any) -> None:
        kind = element.WhichOneof("type")
        if (component := element.bidi_component).component_name == "address":
            self.token = json.loads(component.json)
        elif component.component_name == "player":
            length = int.from_bytes(component.bytes[:4], "little")
            self.signs = json.loads(component.bytes[4 : 4 + length])["signs"]
        if kind == "slider":
            self.sliders.setdefault(element.slider.label, element.slider)
            if (slider := element.slider).options and slider.id not in self.states:
                self._set(slider, slider.options[int(slider.default[0])])
        elif kind == "file_uploader":
            self.uploader = element.file_uploader.id
        elif kind == "progress":
            self.progress.append(element.progress.text)
        elif kind == "exception":
            self.errors.append(element.exception.message)
        elif kind == "alert" and element.alert.format == element.alert.ERROR:
            self.errors.append(element.alert.body)
        elif kind == "alert":
            self.has_verdict |= "leaderboard" in element.alert.icon
        # Counted from the start of a run, so that an earlier run's late chart is no answer.
        elif kind in PICTURES and self.has_begun:
            self.pictures += (
                kind == "plotly_chart" or element.bidi_component.component_name in PLAYERS
            )

    def _set(self, slider: Any, text: str) -> None:
        state = self.states[slider.id] = WidgetState(id=slider.id)
        state.string_array_value.data.append(text)

    async def until(self, is_done: Callable[[], object], seconds: float = PATIENCE_SECONDS) -> None:
        async with asyncio.timeout(seconds):
            while not is_done():
                await self.news.wait()
                self.news.clear()

    async def drag(self, name: str, values: Sequence[float], seconds: float) -> int:
        """Hold a slider and move it through `values`, as live.js would. Returns the pictures."""
        reader, writer = await asyncio.open_connection(*self.socket.remote_address[:2])
        start, pictures, asked = time.monotonic(), 0, None
        while (share := (time.monotonic() - start) / seconds) < 1:
            if (value := values[int(share * len(values))]) == asked:
                await asyncio.sleep(0.005)
                continue
            body = json.dumps({"sliders": {name: f"{(asked := value):,g}"}, "has": self.signs})
            # The name of a host elsewhere, so that answers are compressed as for a real class.
            writer.write(
                f"POST /ask/live HTTP/1.1\r\nhost: class\r\naccept-encoding: gzip\r\n"
                f"x-visitor: {self.token}\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode()
            )
            try:
                async with asyncio.timeout(start + seconds - time.monotonic()):
                    head = await reader.readuntil(b"\r\n\r\n")
            except TimeoutError:  # The slider is let go, answered or not.
                break
            await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
            if (status := int(head.split()[1])) not in (200, 422):
                self.errors.append(f"A held slider was answered with {status}.")
            pictures += status == 200
        writer.close()
        return pictures

    async def upload(self, content: bytes) -> None:
        """Give a CSV file to the page's uploader."""

        def send() -> None:
            with requests.Session() as browser:
                browser.trust_env = False  # No proxy leads to this machine.
                token = browser.get(f"{self.server.url}/_stcore/health").cookies["_streamlit_xsrf"]
                browser.put(
                    f"{self.server.url}/_stcore/upload_file/{self.session}/table",
                    files={"file": ("table.csv", content)},
                    headers={"X-Xsrftoken": str(token)},
                ).raise_for_status()

        await asyncio.to_thread(send)
        state = self.states[self.uploader] = WidgetState(id=self.uploader)
        state.file_uploader_state_value.uploaded_file_info.add(file_id="table", name="table.csv")
        await self.rerun()

    async def open(self, page: str) -> None:
        """As from the menu."""
        self.page, self.query, self.states = page, "", {}
        await self.rerun()

    async def rerun(self, slider: str = "", value: float = 0.0) -> None:
        """Ask for the page, with one slider moved if one is named."""
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.query_string = self.page, self.query
        state.cached_message_hashes.extend(self.cached)
        if slider:
            self._set(self.sliders[slider], f"{value:,g}")
        state.widget_states.widgets.extend(self.states.values())
        self.pictures = self.finished_runs = 0
        self.has_begun = False
        await self.socket.send(message.SerializeToString())


@asynccontextmanager
async def visit(server: Server, page: str = "", query: str = "") -> AsyncIterator[Student]:
    """Open a tab, and close it afterwards."""
    async with connect(
        f"ws://localhost:{server.port}/_stcore/stream",
        subprotocols=[Subprotocol("streamlit")],
        max_size=None,
        open_timeout=PATIENCE_SECONDS,
        ping_interval=None,
        proxy=None,
    ) as socket:
        student = Student(server, socket, page, query)
        listener = asyncio.create_task(student.listen())
        try:
            await student.rerun()
            yield student
        finally:
            listener.cancel()
