"""A class of simulated students on one server: what they do, and how long they wait."""

import asyncio
import itertools
import random
import sys
import time
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import psutil

from benchmarks.serving import Server
from benchmarks.student import Student, visit
from gbt.ui.controls import RATE

EVERY_SECONDS = 5
DRAG_SECONDS = 1
#: A student opens a new tab after this many changes.
CHANGES = 20
HEAVIEST = "points=20000&trees=1000&depth=10&algorithm=exact"
_tabs = itertools.count(1)


@dataclass(frozen=True)
class Scene:
    title: str
    query: str
    #: If not, each tab has its own points and fits, so that no answer comes from the cache.
    is_shared: bool = False

    def link(self, tab: int) -> str:
        return self.query + ("" if self.is_shared else f"&seed={tab % 100}&l2={tab / 1e5}")


def _rates(student: Student, tab: int) -> list[float]:
    """Where its slider stands, and then others of that slider's own stops."""
    slider = student.sliders[RATE.label]
    stops = [float(text) for text in slider.options]
    first = stops.pop(int(slider.default[0]))
    return [first, *random.Random(tab).sample(stops, min(CHANGES, len(stops)))]


def _way(start: float, end: float) -> list[float]:
    """The stops of the learning rate that a drag passes, the last included."""
    stops = [stop for stop in RATE.stops if min(start, end) <= stop <= max(start, end)]
    return sorted(stops, reverse=end < start)[1:] or [end]


@dataclass
class Lesson:
    """Waits count from `start`, by when everyone has arrived."""

    server: Server
    seconds: float = 20
    arrival: float = 15
    waits: list[float] = field(default_factory=list)
    #: How many each drag got.
    pictures: list[int] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    refusals: int = 0
    megabytes: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.start = time.monotonic() + self.arrival
        self.end = self.start + self.seconds

    def students(self, count: int, scene: Scene, dragging: float = 0) -> list[Awaitable[None]]:
        """They arrive at random, and the share `dragging` of them drag the slider."""
        rng = random.Random(count)
        arrivals = (rng.uniform(0, self.arrival - EVERY_SECONDS) for _ in range(count))
        return [self._play(scene, at, n < dragging * count) for n, at in enumerate(arrivals)]

    def heaviest_users(self, count: int) -> list[Awaitable[None]]:
        scene = Scene("", HEAVIEST)
        return [self._play(scene, n / 2, False, is_timed=False) for n in range(count)]

    async def _play(self, scene: Scene, arrival: float, drags: bool, is_timed: bool = True) -> None:
        """Move the learning rate every five seconds, or once the last picture has come."""
        await asyncio.sleep(arrival)
        while time.monotonic() < self.end:
            tab, asked = next(_tabs), time.monotonic()
            async with visit(self.server, query=scene.link(tab)) as student:
                await self._answer(student, asked, is_timed)
                for before, rate in itertools.pairwise(_rates(student, tab)):
                    pause = EVERY_SECONDS - drags * DRAG_SECONDS
                    await asyncio.sleep(asked + pause - time.monotonic())
                    if drags and student.token:
                        pictures = await student.drag("rate", _way(before, rate), DRAG_SECONDS)
                        self.pictures += [pictures] if time.monotonic() > self.start else []
                    elif drags:  # An earlier release draws nothing until the slider is let go.
                        await asyncio.sleep(DRAG_SECONDS)
                    if (asked := time.monotonic()) > self.end:
                        break
                    await student.rerun(RATE.label, rate)
                    await self._answer(student, asked, is_timed)
                self._note_errors(student)

    async def _answer(self, student: Student, asked: float, is_timed: bool) -> None:
        await student.until(lambda: student.pictures or student.finished_runs)
        if is_timed and (now := time.monotonic()) > self.start:
            self.waits.append(now - asked)

    async def bring(self, table: bytes, arrival: float = 0, then: str = "") -> None:
        """Upload a table, open the page `then` on it, and stay to the end."""
        await asyncio.sleep(arrival)
        async with visit(self.server, "data") as student:
            await student.until(lambda: student.finished_runs)
            await student.upload(table)
            await student.until(lambda: student.finished_runs)
            if then and not student.errors:
                await student.open(then)
                with suppress(TimeoutError):
                    await student.until(lambda: student.finished_runs, self.end - time.monotonic())
            self._note_errors(student)
            await asyncio.sleep(self.end - time.monotonic())

    async def compare(self, table: bytes, arrival: float) -> None:
        """The wait is from opening Compare to its verdict."""
        await asyncio.sleep(arrival)
        async with visit(self.server, "data") as student:
            await student.until(lambda: student.finished_runs)
            await student.upload(table)
            await student.until(lambda: student.finished_runs)
            asked = time.monotonic()
            await student.open("compare")
            await student.until(lambda: student.has_verdict or student.errors, 900)
            self.waits.append(time.monotonic() - asked)
            await student.until(lambda: student.finished_runs, 900)
            self._note_errors(student)

    def _note_errors(self, student: Student) -> None:
        faults = [error for error in student.errors if "no memory to spare" not in error]
        self.refusals += len(faults) < len(student.errors)
        self.errors += faults

    async def _watch_memory(self) -> None:
        server = psutil.Process(self.server.pid)

        def megabytes() -> float:
            family = [server, *server.children(recursive=True)]
            sizes = [each.memory_full_info() for each in family]
            return sum(getattr(size, "pss", size.rss) for size in sizes) / 2**20

        while True:
            with suppress(psutil.Error):
                self.megabytes.append(await asyncio.to_thread(megabytes))
            await asyncio.sleep(1)

    def run(self, timed: list[Awaitable[None]], *others: Awaitable[None]) -> Lesson:
        """Until the `timed` are done."""

        async def everyone() -> None:
            rest = [asyncio.ensure_future(each) for each in (*others, self._watch_memory())]
            ends = await asyncio.gather(*timed, return_exceptions=True)
            ends += [task.exception() for task in rest if task.done()]
            self.errors += [repr(end) for end in ends if end]

        asyncio.run(everyone())
        for error in set(self.errors):
            print(error, file=sys.stderr)
        return self

    @property
    def slow_wait(self) -> float:
        """The 95th percentile."""
        return float(np.percentile(self.waits or [np.inf], 95, method="nearest"))

    def row(self, title: str) -> list[object]:
        if self.pictures:
            title += f" ({np.median(self.pictures):g} pictures to a drag)"
        waits = len(self.waits), float(np.median(self.waits or [np.inf])), self.slow_wait
        return [title, *waits, self.refusals, len(self.errors), max(self.megabytes)]


HEADER = ["", "answers", "median (s)", "95th percentile (s)", "refused", "errors", "memory (MB)"]
