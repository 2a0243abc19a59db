"""How many threads a fit takes, on machines that are imagined."""

import numpy as np
import pytest

from gbt.booster import BoostingClassifier, batches, cores
from gbt.booster.kernels.threads import meeting_places


@pytest.fixture
def running(monkeypatch, tmp_path):
    """Sixteen cores. Call it with the number of threads that want one, or None if unknown."""
    load = tmp_path / "loadavg"
    monkeypatch.setattr(cores, "_CORES", 16)
    monkeypatch.setattr(cores.os, "cpu_count", lambda: 16)
    monkeypatch.setattr(cores, "_LOAD", load)
    monkeypatch.setattr(cores.SHORTAGE, "until", 0.0)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    return lambda count: count and load.write_text(f"0.50 0.40 0.30 {count}/400 1234\n")


def first_team(rows, columns, depth=4, trees=100, n_jobs=None):
    """The size that a fit chooses. It is stopped before any tree is grown."""
    X = np.random.default_rng(0).normal(size=(rows, columns))

    def stop(size):
        raise InterruptedError(size)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(InterruptedError) as stopped:
        patch.setattr(batches, "meeting_places", stop)
        BoostingClassifier(trees, max_depth=depth, n_jobs=n_jobs).fit(X, X[:, 0] > 0)
    return stopped.value.args[0]


@pytest.mark.parametrize(("count", "size"), [(1, 16), (None, 16), (13, 4), (17, 1), (90, 1)])
def test_the_default_takes_only_free_cores(running, count, size):
    running(count)
    assert first_team(150_000, 12) == size


def test_a_number_of_threads_is_obeyed_on_a_busy_machine(running):
    running(90)
    assert first_team(150_000, 12, n_jobs=3) == 3


def test_less_work_gets_fewer_threads(running):
    running(1)
    assert first_team(2000, 2) == 1
    assert 1 < first_team(20_000, 12, trees=1) < first_team(20_000, 12) < 16


def test_a_starved_team_makes_the_next_ones_smaller_for_a_while(running, monkeypatch):
    running(None)
    cores.SHORTAGE.note(1.0, [0.9] * 16)
    cores.SHORTAGE.note(1.0, [0.1])  # One thread waits for no other.
    assert cores.free_cores() == 16
    cores.SHORTAGE.note(1.0, [0.25] * 16)
    assert cores.free_cores() == 4
    later = cores.time.monotonic() + cores.LONGEST_CAUTION
    monkeypatch.setattr(cores.time, "monotonic", lambda: later)
    assert cores.free_cores() == 16


@pytest.mark.parametrize(("size", "rounds"), [(1, 0), (2, 1), (3, 2), (8, 3), (9, 4), (16, 4)])
def test_twice_the_threads_meet_in_one_more_round(size, rounds):
    with meeting_places(size) as locks:
        assert locks.shape == (2, rounds, size)
