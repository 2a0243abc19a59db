"""How many threads a job should have: no more than pay, and no more than there are free cores."""

import math
import os
import time
from pathlib import Path

from joblib import cpu_count

from gbt.booster.kernels.bins import Bins
from gbt.booster.kernels.workspace import Rules

#: A thread must have this many table cells to itself to repay the waiting, and this many
#: features if it does not have rows of its own.
CELLS_PER_THREAD = 5000
FEATURES_PER_THREAD = 6
#: Beside a job of this many cells, one wait for a busy core is short.
LONG_JOB = 5_000_000
#: Rough costs, in rows sent down one level: of adding a cell to a histogram, of searching a bin
#: or passing it to another core, of one round of a meeting, and of starting a thread.
CELL_COST, BIN_COST, ROUND_COST, START_COST = 1 / 6, 3, 200, 40_000
#: A team whose threads ran for less than this share of the time is short of cores.
STARVED = 0.6
#: Then teams stay smaller for this many times the time lost, up to this many seconds.
CAUTION, LONGEST_CAUTION = 20, 5.0
#: Windows counts a thread's time in steps of this many seconds.
CLOCK_STEP = 0.016 if os.name == "nt" else 0.0

_CORES = cpu_count()
_LOAD = Path("/proc/loadavg")


class Shortage:
    """The last time that a team was short of cores. All of a process's fits learn from it."""

    cores, until = 1, 0.0

    def note(self, seconds: float, seconds_run: list[float]) -> None:
        """A team took `seconds`, of which each of its threads ran for `seconds_run`."""
        run = sum(seconds_run) / len(seconds_run) + CLOCK_STEP
        if len(seconds_run) > 1 and run < STARVED * seconds:
            self.cores = max(1, int(len(seconds_run) * run / seconds))
            self.until = time.monotonic() + min(CAUTION * (seconds - run), LONGEST_CAUTION)

    def is_recent(self) -> bool:
        return time.monotonic() < self.until


SHORTAGE = Shortage()


def free_cores() -> int:
    """With the caller's own. Only Linux tells how many threads want a core at this instant."""
    try:
        running = int(_LOAD.read_bytes().split()[3].split(b"/")[0])
    except OSError, ValueError, IndexError:
        running = 1
    idle = (os.cpu_count() or _CORES) - running
    return max(1, min(1 + idle, SHORTAGE.cores if SHORTAGE.is_recent() else _CORES))


def most_threads(n_jobs: int | None, n_cells: int) -> int:
    # joblib sets this in its workers, so that a parallel search does not oversubscribe the cores.
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    most = n_jobs or (int(allowed) if allowed.isdecimal() else _CORES)
    most += _CORES + 1 if most < 0 else 0  # As in scikit-learn, -1 is all cores.
    return max(1, min(most, _CORES, n_cells // CELLS_PER_THREAD))


def team_size(n_jobs: int | None, n_cells: int) -> int:
    """For a job whose threads never meet."""
    most = most_threads(n_jobs, n_cells)
    minds_others = n_jobs is None and most > 1 and n_cells < LONG_JOB
    return min(most, free_cores()) if minds_others else most


def division_of_work(most: int, rules: Rules, bins: Bins, n_trees: int) -> tuple[int, int]:
    """How many threads should grow each tree, and in how many parts they should take the rows.

    Threads that divide the rows must exchange their histograms at every split. Those that divide
    only the features need not, but each must send every row down the tree for itself.
    """
    n_features, n_searches = len(bins.counts), max(rules.max_leaves // 2, 1)
    searching = BIN_COST * n_searches * int(bins.counts.sum())
    descending = rules.n_rows * math.log2(2 * n_searches)
    by_rows = not rules.steps_read_rows and searching < descending
    most = most if by_rows else min(most, n_features // FEATURES_PER_THREAD)
    divided = CELL_COST * n_features * descending + searching + descending * by_rows
    undivided = searching if by_rows else descending  # An exchange takes as long as a search.

    def cost(size: int) -> float:
        meeting = 2 * n_searches * ROUND_COST * math.ceil(math.log2(size))
        duration = divided / size + undivided + meeting + START_COST * size / n_trees
        return duration * math.sqrt(size)  # Twice the threads must be 1.4 times as quick.

    size = min(range(2, most + 1), key=cost, default=1)
    return size, size if by_rows else 1
