"""A visitor without a browser, who speaks Streamlit's websocket protocol to a local server."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from benchmarks.serving import Server

PATIENCE_SECONDS = 120
PICTURES = ("bidi_component", "plotly_chart")
#: The second is its name in an earlier release, which is measured beside this one.
PLAYERS = ("player", "stage_player")
SUCCESSES = (ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY)


class Student:
    def __init__(self, socket: ClientConnection, page: str, query: str) -> None:
        self.socket, self.page, self.query = socket, page, query
        self.token = ""
        self.signs: dict[str, str] = {}
        self.sliders: dict[str, Any] = {}
        self.cached: set[str] = set()
        self.errors: list[str] = []
        self.progress: list[str] = []
        self.pictures = self.finished_runs = 0
        self.has_begun = False
        self.news = asyncio.Event()

    async def listen(self) -> None:
        async for data in self.socket:
            message = ForwardMsg.FromString(data)
            self.has_begun |= message.HasField("new_session")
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
            self.sliders[element.slider.label] = element.slider
        elif kind == "progress":
            self.progress.append(element.progress.text)
        elif kind == "exception":
            self.errors.append(element.exception.message)
        elif kind == "alert" and element.alert.format == element.alert.ERROR:
            self.errors.append(element.alert.body)
        # Counted from the start of a run, so that an earlier run's late chart is no answer.
        elif kind in PICTURES and self.has_begun:
            self.pictures += (
                kind == "plotly_chart" or element.bidi_component.component_name in PLAYERS
            )

    async def until(self, is_done: Callable[[], object]) -> None:
        async with asyncio.timeout(PATIENCE_SECONDS):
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
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
            if (status := int(head.split()[1])) not in (200, 422):
                self.errors.append(f"A held slider was answered with {status}.")
            pictures += status == 200
        writer.close()
        return pictures

    async def rerun(self, slider: str = "", value: float = 0.0) -> None:
        """Ask for the page, with one slider moved if one is named."""
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.query_string = self.page, self.query
        state.cached_message_hashes.extend(self.cached)
        if slider:
            widget = state.widget_states.widgets.add(id=self.sliders[slider].id)
            if self.sliders[slider].options:
                widget.string_array_value.data.append(f"{value:,g}")
            else:
                widget.double_array_value.data.append(value)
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
        student = Student(socket, page, query)
        listener = asyncio.create_task(student.listen())
        try:
            await student.rerun()
            yield student
        finally:
            listener.cancel()
