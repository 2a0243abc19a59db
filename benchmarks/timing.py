"""Timing and tables that the benchmarks share."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any


def best_time(work: Callable[[], Any], seconds: float = 1.0) -> float:
    """The fastest of as many runs as fit in `seconds`, and of two unless one takes far longer."""
    times: list[float] = []
    while sum(times) < seconds or (len(times) < 2 and times[0] < 3 * seconds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, a row at a time as each is measured."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        cells = (
            f"{float(f'{cell:.3g}'):,g}" if isinstance(cell, float) else str(cell) for cell in row
        )
        print("| " + " | ".join(cells) + " |", flush=True)
