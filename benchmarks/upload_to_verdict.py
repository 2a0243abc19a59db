"""Times files from their bytes to a verdict, in whichever checkout is on the path.

benchmarks/comparison.py runs it, with a list of jobs on standard input.
"""

import json
import sys
import time
import warnings
from contextlib import nullcontext
from typing import Any
from unittest.mock import patch

import numpy as np

from gbt import compare, read_table
from gbt.booster import warm_up
from gbt.data.generators import generate
from gbt.experiments.comparison import plan


def measure(job: dict[str, Any]) -> dict[str, Any]:
    # The earlier version deals its rows differently, and scores compare only on the same ones.
    parts = np.array(job["train"]), np.array(job["test"])
    is_earlier = hasattr(plan, "hold_out")
    with patch.object(plan, "hold_out", return_value=parts) if is_earlier else nullcontext():
        started, cpu_started = time.perf_counter(), time.process_time()
        table = read_table(job["path"])
        found = compare(table, job["target"], task=job["task"], random_state=job["seed"])
        assert found.verdict
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_started
    return {"seconds": seconds, "cpu": cpu, "scores": found.scores.to_dict()}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    warm_up()
    compare(generate("moons", 50))
    for job in json.load(sys.stdin):
        print(json.dumps(measure(job)), flush=True)
