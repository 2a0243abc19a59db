"""The cache, the turns and the memory budget, without a server."""

import multiprocessing
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from gbt.data.errors import DataError
from gbt.ui.runtime import cache, memory, turns, workers
from gbt.ui.runtime.turns import Need, Queue, heavy
from gbt.ui.runtime.visitor import Visitor, acting_as

MB = 1 << 20


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def server(monkeypatch):
    """One of 100 MB, of which `used` are taken, beside what the cache holds."""
    cache.let_go(memory.BUDGET)
    server = SimpleNamespace(used=0)
    monkeypatch.setattr(memory, "BUDGET", 100 * MB)
    monkeypatch.setattr(memory, "SPARE", [cache.let_go])
    monkeypatch.setattr(memory, "used", lambda: server.used * MB + cache._n_bytes)
    return server


def counting(megabytes):
    calls = []

    def compute(*arguments):
        calls.append(arguments[-1])
        return np.zeros(megabytes * MB, np.uint8)

    return compute, calls


def test_a_hundred_visitors_who_ask_at_once_cost_one_computation():
    calls, together = [], threading.Barrier(100)

    def fit(rate):
        calls.append(rate)
        time.sleep(0.05)
        return [rate]

    def ask(_):
        together.wait()
        return cache.remember(fit, 0.1)

    with ThreadPoolExecutor(100) as pool:
        assert list(pool.map(ask, range(100))) == [[0.1]] * 100
    assert calls == [0.1]


def test_the_cache_is_bounded_in_bytes(server, monkeypatch):
    monkeypatch.setattr(cache, "CAPACITY", 3 * MB)
    compute, calls = counting(1)
    for number in (1, 2, 1, 3, 1, 2):
        cache.remember(compute, number)
    assert calls == [1, 2, 3, 2]


def test_a_greater_count_serves_for_a_smaller_one():
    compute, calls = counting(0)
    for count in (5, 3, 8, 5):
        cache.remember_at_least(compute, count=count)
    assert calls == [5, 8]


def test_private_results_are_not_shared_but_count_towards_the_one_bound(server):
    compute, calls = counting(2)
    visitors, table = (Visitor(), Visitor()), SimpleNamespace(private=True, digest="a")
    for each in (*visitors, *visitors):
        with acting_as(each):
            cache.remember(compute, table)
    assert len(calls) == 2 and cache.let_go(memory.BUDGET) // MB == 4
    assert not any(each.work.shelf.results for each in visitors)


def test_results_make_way_before_anything_is_refused(server):
    compute, calls = counting(10)
    for number in range(3):
        cache.remember(compute, number)
    server.used = 60
    memory.check_room(10 * MB)
    for number in (2, 1, 0):
        cache.remember(compute, number)
    assert calls == [0, 1, 2, 0]
    with pytest.raises(memory.ServerFullError, match="Your work is safe"):
        memory.check_room(40 * MB)


def test_work_waits_for_room_that_will_come_free_and_is_refused_if_none_will(server):
    server.used, queue, places = 50, Queue(2), []
    with ThreadPoolExecutor() as pool:
        with queue.turn(Need(1, 25 * MB), places.append):
            second = pool.submit(take_turn, queue, Need(1, 25 * MB), places.append, [])
            until(lambda: places)
            assert not second.done()
        second.result(timeout=60)
    server.used = 70
    with pytest.raises(memory.ServerFullError):
        take_turn(queue, Need(1, 25 * MB), places.append, [])
    take_turn(queue, Need(1, MB), places.append, served := [])
    assert served == [1]


def take_turn(queue, need, wait, served):
    with queue.turn(need, wait):
        served.append(need.seconds)


def test_short_work_goes_first_and_whoever_gives_up_leaves_the_queue():
    queue, served, waiting = Queue(1), [], set()

    def give_up(_):
        raise TimeoutError

    with ThreadPoolExecutor(4) as pool, queue.turn(Need(0, 0), give_up):
        for seconds in (900, 600, 0, 300):
            pool.submit(
                take_turn, queue, Need(seconds, 0), lambda _, s=seconds: waiting.add(s), served
            )
        until(lambda: len(waiting) == 4)
        with pytest.raises(TimeoutError):
            take_turn(queue, Need(0, 0), give_up, served)
    assert served == [0, 300, 600, 900]


@contextmanager
def no_turn_free():
    with ExitStack() as stack:
        for _ in range(turns.HALF_THE_CORES):
            stack.enter_context(turns._HEAVY.turn(Need(0, 0), print))
        yield


def test_a_held_control_does_not_queue_and_light_work_needs_no_turn():
    with no_turn_free(), acting_as(Visitor(is_trying=True)):
        assert cache.remember(len, (1, 2)) == 2
        with pytest.raises(DataError, match="too busy"), heavy(Need(1, 0)):
            pass


def test_whoever_has_the_turn_never_waits_for_one_who_waits_for_it(monkeypatch):
    monkeypatch.setattr(turns, "_HEAVY", Queue(1))
    compute, _ = counting(0)
    large = SimpleNamespace(n_cells=turns.MANY_CELLS, digest="large")
    with ThreadPoolExecutor() as pool, heavy(Need(0, 0)):
        other = pool.submit(cache.remember, compute, large)
        until(lambda: turns._HEAVY._waiting)
        assert cache.remember(compute, large).size == 0
    assert other.result().size == 0


def process_id():
    yield os.getpid()


@pytest.mark.slow
def test_without_a_fork_server_jobs_reuse_a_process(monkeypatch):
    monkeypatch.setattr(workers, "_can_fork", False)
    monkeypatch.setattr(workers, "_processes", multiprocessing.get_context("spawn"))
    monkeypatch.setattr(workers, "_ready", [])
    monkeypatch.syspath_prepend(Path(__file__).parent)  # For the worker to import this file.
    ids = []
    for _ in range(2):
        worker = workers.Worker(__import__("test_sharing").process_id, (), Queue(1))
        until(worker.finished.is_set)
        ids.append(worker.result)
    ((process, _),) = workers._ready
    process.kill()
    assert ids == [process.pid] * 2
