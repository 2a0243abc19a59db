"""A class of students on one local server, with the Docker image's limits. It stops by itself.

python -m benchmarks.load [class] [dragging] [defaults] [busy] [link] [capacity] [soak]
"""

import asyncio
import itertools
import random
import re
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import psutil

from benchmarks.serving import ROOT, RUN_APP, Server, serve
from benchmarks.student import visit
from benchmarks.timing import print_table
from gbt.ui.controls import RATE

EVERY_SECONDS = 5
ARRIVAL_SECONDS = 25
DRAG_SECONDS = 1
RATES = (0.01, 0.02, 0.03, 0.05, 0.15, 0.2, 0.3, 0.5, 0.7, 1.0)
SETTINGS = "points=2000&trees=300&depth=3"
BASELINE = (*RUN_APP[:-1], str(ROOT / "benchmarks" / "baseline_app.py"))
IMAGE_ENV = dict(
    re.findall(r"\b((?:GBT|OMP|OPENBLAS|MALLOC)_\w+)=(\d+)", (ROOT / "Dockerfile").read_text())
)
HEADER = ["", "answers", "median (s)", "95th percentile (s)", "errors", "peak memory (MB)"]
_tabs = itertools.count(1)


def _way(start: float, end: float) -> list[float]:
    """The stops of the learning rate that a drag passes, the last included."""
    stops = [stop for stop in RATE.stops if min(start, end) <= stop <= max(start, end)]
    return sorted(stops, reverse=end < start)[1:]


@dataclass
class Lesson:
    server: Server
    seconds: float
    is_baseline: bool = False
    arrival: float = ARRIVAL_SECONDS
    settings: str = SETTINGS
    #: Whether the slider is dragged to each new rate, and how many pictures each drag then got.
    drags: bool = False
    pictures: list[int] = field(default_factory=list)
    waits: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.start = time.monotonic() + self.arrival
        self.end = self.start + self.seconds

    async def play(self, arrival: float) -> None:
        """Move the learning rate every five seconds, in a new tab whenever the rates run out."""
        await asyncio.sleep(arrival)
        while time.monotonic() < self.end:
            # No two tabs ask for the same fit, so no answer comes from the cache.
            tab = next(_tabs)
            query = self.settings + (
                "" if self.is_baseline else f"&seed={tab % 100}&l2={tab / 1e5}"
            )
            async with visit(self.server, query=query) as student:
                asked = time.monotonic()
                await student.until(lambda: student.pictures)
                rates = random.Random(tab).sample(RATES, len(RATES))
                for before, rate in itertools.pairwise([RATE.default, *rates]):
                    pause = EVERY_SECONDS - self.drags * DRAG_SECONDS
                    await asyncio.sleep(asked + pause - time.monotonic())
                    if self.drags:
                        pictures = await student.drag("rate", _way(before, rate), DRAG_SECONDS)
                        self.pictures += [pictures] if time.monotonic() > self.start else []
                    if (asked := time.monotonic()) > self.end:
                        break
                    own_rate = 0.01 + 0.9 * rate + tab / 1e6 if self.is_baseline else rate
                    await student.rerun("Learning rate", own_rate)
                    await student.until(lambda: student.pictures)
                    if asked > self.start:
                        self.waits.append(time.monotonic() - asked)
                self.errors += student.errors

    async def work_hard(self, number: int) -> None:
        """Run comparisons or searches, one after another."""
        page, study = ("compare", "") if number % 2 else ("tuning", "study=search&")
        with suppress(TimeoutError):
            async with asyncio.timeout(self.end - time.monotonic()):
                for rotation in range(180):
                    query = f"{study}seed={number}&rotation={rotation}"
                    async with visit(self.server, page, query) as student:
                        await student.until(lambda: student.finished_runs)
                        self.errors += student.errors

    async def watch_memory(self) -> None:
        server = psutil.Process(self.server.pid)
        while time.monotonic() < self.end:
            with suppress(psutil.NoSuchProcess):
                family = [server, *server.children(recursive=True)]
                self.megabytes.append(sum(each.memory_full_info().pss for each in family) / 1e6)
            await asyncio.sleep(EVERY_SECONDS)

    def run(self, students: int, hard_workers: int = 0) -> Lesson:
        async def everyone() -> None:
            rng = random.Random(students)
            players = [
                self.play(rng.uniform(0, self.arrival - EVERY_SECONDS)) for _ in range(students)
            ]
            workers = map(self.work_hard, range(hard_workers))
            ends = await asyncio.gather(
                *players, *workers, self.watch_memory(), return_exceptions=True
            )
            self.errors += [repr(end) for end in ends if end]

        asyncio.run(everyone())
        for error in set(self.errors):
            print(error, file=sys.stderr)
        return self

    @property
    def slow_wait(self) -> float:
        return float(np.percentile(self.waits, 95))

    def row(self, title: str) -> list[object]:
        median = float(np.median(self.waits))
        return [
            title,
            len(self.waits),
            median,
            self.slow_wait,
            len(self.errors),
            max(self.megabytes),
        ]


async def _open_at_once(server: Server, students: int, query: str) -> list[float]:
    async def wait() -> float:
        asked = time.monotonic()
        async with visit(server, query=query) as student:
            await student.until(lambda: student.pictures)
            waited = time.monotonic() - asked
            await student.until(lambda: student.finished_runs)
        return waited

    return await asyncio.gather(*(wait() for _ in range(students)))


def class_rows(server: Server) -> Iterator[list[object]]:
    yield Lesson(server, 40).run(100).row("100 students")


def dragging_rows(server: Server) -> Iterator[list[object]]:
    """An answer is the page's own run, after the slider is let go."""
    for students in (10, 100):
        lesson = Lesson(server, 20, arrival=5 + students / 5, drags=True).run(students)
        pictures = f"{np.median(lesson.pictures):g} pictures a drag"
        yield lesson.row(f"{students} students who drag for a second ({pictures})")


def default_rows(server: Server) -> Iterator[list[object]]:
    for students in (50, 100):
        lesson = Lesson(server, 40, settings="data=circle").run(students)
        yield lesson.row(f"{students} students at the default settings")


def busy_rows(server: Server) -> Iterator[list[object]]:
    yield Lesson(server, 40).run(90, 10).row("90, while 10 compare or search")


def link_rows(server: Server) -> Iterator[list[object]]:
    waits = asyncio.run(_open_at_once(server, 100, "rate=0.123"))
    yield [
        "100 open one new link at once",
        100,
        *map(float, np.percentile(waits, [50, 95])),
        "",
        "",
    ]


def capacity_rows(server: Server) -> Iterator[list[object]]:
    """Each is given more students until one answer in twenty takes over a second."""
    with serve(BASELINE) as baseline:
        for students in (3, 4, 5, 6, 7, 8, 10, 15, 20):
            lesson = Lesson(baseline, 20, is_baseline=True, arrival=10).run(students)
            yield lesson.row(f"baseline, {students} students")
            if lesson.slow_wait > 1:
                break
    for students in (125, 150, 175, 200, 250, 300):
        lesson = Lesson(server, 20).run(students)
        yield lesson.row(f"gbt, {students} students")
        if lesson.slow_wait > 1:
            break
    yield Lesson(server, 20).run(2 * students).row(f"gbt, {2 * students} students")
    yield Lesson(server, 20).run(100).row("gbt, 100 students straight afterwards")


def soak_rows(server: Server) -> Iterator[list[object]]:
    lesson = Lesson(server, 600).run(100)
    yield lesson.row("100 students for 10 minutes, in a new tab each minute")
    by_minute = [round(max(part)) for part in np.array_split(lesson.megabytes, 10)]
    yield ["peak memory, minute by minute", "", "", "", "", ", ".join(map(str, by_minute))]


PARTS = {
    "class": class_rows,
    "dragging": dragging_rows,
    "defaults": default_rows,
    "busy": busy_rows,
    "link": link_rows,
    "capacity": capacity_rows,
    "soak": soak_rows,
}

if __name__ == "__main__":
    with serve(env=IMAGE_ENV) as dashboard:
        asyncio.run(_open_at_once(dashboard, 1, ""))
        parts = (PARTS[name](dashboard) for name in sys.argv[1:] or PARTS)
        print_table(HEADER, itertools.chain.from_iterable(parts))
