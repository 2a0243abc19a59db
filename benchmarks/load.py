"""How large a class one server holds, with the Docker image's limits. It stops by itself.

python -m benchmarks.load [PART ...] [--checkout FOLDER ...]
"""

import argparse
import asyncio
import io
import re
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import starmap
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from benchmarks.classroom import HEADER, Lesson, Scene
from benchmarks.serving import ROOT, RUN_APP, Server, serve
from benchmarks.student import visit
from benchmarks.timing import print_table
from gbt.ui.opening.scene import LINK

OPENING = Scene("the opening scene", urlencode(LINK), is_shared=True)
USUAL = Scene("2,000 points and 300 trees", "points=2000&trees=300&depth=3")
CIRCLE = Scene("10,000 points and 1,000 trees", "data=circle")
#: The share of a class that drags a slider, where the others click it.
DRAGGING = 0.25
Rows = Iterator[list[object]]
type NewServer = Callable[[], AbstractContextManager[Server]]


@contextmanager
def hosted(checkout: Path) -> Iterator[Server]:
    """A server of that checkout, with its image's limits, that has compiled what it needs."""
    pattern = r"\b((?:GBT|OMP|OPENBLAS|MALLOC)_\w+)=(\d+)"
    env = dict(re.findall(pattern, (checkout / "Dockerfile").read_text()))
    command = *RUN_APP[:-1], str(checkout / "app.py")

    async def warm_up(server: Server) -> None:
        async with visit(server, "compare", "points=50") as student:
            await student.until(lambda: student.finished_runs, 600)

    with serve(command, env | {"PYTHONPATH": str(checkout)}, checkout) as server:
        asyncio.run(warm_up(server))
        yield server


def _csv(features: np.ndarray, target: np.ndarray) -> bytes:
    table = pd.DataFrame(features).add_prefix("x").assign(label=target)
    table.to_csv(file := io.BytesIO(), index=False)
    return file.getvalue()


def wide_tables(count: int) -> list[bytes]:
    """Of 10 MB and 25,000 × 200 digits. No two are the same."""
    digits = np.random.default_rng(0).integers(0, 10, (25_000, 199))
    table = _csv(digits, (digits[:, :3].sum(axis=1) > 13).astype(int))
    return [table.replace(b"x0,", f"x0_{n},".encode(), 1) for n in range(count)]


def small_table(seed: int) -> bytes:
    features, target = make_classification(1000, 12, n_informative=6, flip_y=0.1, random_state=seed)
    return _csv(features.round(3), target)


def capacity(scene: Scene, first: int, new_server: NewServer) -> Rows:
    """Closes in, to a fifth, on the most students whose 95th percentile is within a second."""
    held, too_many, count = 0, 0, first
    with new_server() as server:
        while not too_many or too_many - held > max(held / 5, 5):
            lesson = Lesson(server, arrival=10 + count / 12)
            lesson.run(lesson.students(count, scene, DRAGGING))
            yield lesson.row(f"{count} students, {scene.title}")
            is_held = lesson.slow_wait <= 1 and not lesson.errors and not lesson.refusals
            held, too_many = (count, too_many) if is_held else (held, count)
            count = (held + too_many) // 2 if too_many else count * 3 // 2
    yield [f"**It holds {held} students on {scene.title}**", *[""] * (len(HEADER) - 1)]


def fairness(new_server: NewServer) -> Rows:
    uploads = [(table, 10 + n / 2) for n, table in enumerate(wide_tables(40))]
    for title, others in {
        "alone": lambda _: [],
        "beside ten of the heaviest users": lambda lesson: lesson.heaviest_users(10),
        "beside forty uploads of 10 MB": lambda lesson: starmap(lesson.bring, uploads),
    }.items():
        with new_server() as server:
            lesson = Lesson(server, 30)
            lesson.run(lesson.students(40, USUAL), *others(lesson))
            yield lesson.row(f"40 students {title}")


def memory(new_server: NewServer) -> Rows:
    """Every heavy thing at once, for long enough that each upload is read or refused."""
    with new_server() as server:
        lesson, tables = Lesson(server, 150), enumerate(wide_tables(40))
        uploads = [lesson.bring(table, n / 2, ("model", "compare")[n % 2]) for n, table in tables]
        lesson.run([*lesson.students(40, USUAL), *uploads], *lesson.heaviest_users(10))
        yield lesson.row("40 students, ten of the heaviest, forty uploads in Model or Compare")


def comparisons(new_server: NewServer) -> Rows:
    with new_server() as server:
        lesson = Lesson(server)
        lesson.run([lesson.compare(small_table(seed), 2 * seed) for seed in range(30)])
        yield lesson.row(f"30 comparisons in a minute (the last waits {lesson.waits[-1]:.3g} s)")


def one_link(new_server: NewServer) -> Rows:
    async def open_link(lesson: Lesson) -> None:
        asked = time.monotonic()
        async with visit(lesson.server, query=f"{USUAL.query}&rate=0.123") as student:
            await student.until(lambda: student.pictures)
            lesson.waits.append(time.monotonic() - asked)

    with new_server() as server:
        lesson = Lesson(server)
        yield lesson.run([open_link(lesson) for _ in range(100)]).row("100 open one link at once")


def soak(new_server: NewServer) -> Rows:
    with new_server() as server:
        lesson = Lesson(server, 600)
        yield lesson.run(lesson.students(80, USUAL, DRAGGING)).row("80 students for ten minutes")


PARTS: dict[str, Callable[[NewServer], Rows]] = {
    "usual": partial(capacity, USUAL, 90),
    "opening": partial(capacity, OPENING, 200),
    "circle": partial(capacity, CIRCLE, 40),
    "fairness": fairness,
    "memory": memory,
    "comparisons": comparisons,
    "link": one_link,
    "soak": soak,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="How large a class one server holds.")
    parser.add_argument("parts", nargs="*", choices=PARTS, help="without any, the first")
    parser.add_argument(
        "--checkout", nargs="+", type=Path, default=[ROOT], help="to set side by side"
    )
    asked = parser.parse_args()
    for part in asked.parts or ["usual"]:
        for checkout in asked.checkout:
            print_table(
                [checkout.name, *HEADER[1:]], PARTS[part](partial(hosted, checkout.resolve()))
            )
