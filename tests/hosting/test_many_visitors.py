"""A real server, with several visitors who speak its websocket protocol."""

import asyncio
import time

import psutil
import pytest

from benchmarks.serving import serve
from benchmarks.student import visit

LONG_SEARCH = "tuning", "study=search&points=50000&tuning_rows=50000&tuning_all_trees=true&draws=96"


@pytest.fixture(scope="module")
def server():
    with serve(env={"GBT_WORKERS": "1", "GBT_RECONNECT_SECONDS": "1"}) as server:
        yield server


def workers(server):
    """The fork server's children."""
    return [w for child in psutil.Process(server.pid).children() for w in child.children()]


async def eventually(condition):
    async with asyncio.timeout(90):
        while not condition():
            await asyncio.sleep(0.05)


async def at_work(server, student):
    await student.until(
        lambda: student.progress and not student.progress[-1].startswith(("Wait", "Start"))
    )
    (worker,) = workers(server)
    return worker


def test_slow_work_queues_at_low_priority_and_ends_with_its_tab(server):
    async def story():
        async with visit(server, *LONG_SEARCH) as first:
            worker = await at_work(server, first)
            assert worker.nice() == 19
            async with visit(server, "compare", "seed=1") as second:
                await second.until(lambda: second.progress)
                assert "number 1 in the queue" in second.progress[-1]
                for page in ("", "tuning"):  # The player, and a short job.
                    async with visit(server, page, "points=200&trees=20") as third:
                        await third.until(lambda third=third: third.finished_runs)
                        assert third.pictures and worker.is_running()
        closed = time.monotonic()
        await eventually(lambda: not workers(server))
        assert time.monotonic() - closed < 10  # The search itself would take minutes.

    asyncio.run(story())


def test_equal_requests_share_a_worker_until_the_last_one_moves_on(server):
    async def story():
        async with visit(server, *LONG_SEARCH) as first:
            worker = await at_work(server, first)
            async with visit(server, *LONG_SEARCH) as second:
                assert await at_work(server, second) == worker
            await asyncio.sleep(0.5)
            assert worker.is_running()
            await first.rerun("Seed", 9)
            await eventually(lambda: not worker.is_running())
            assert not first.errors
        await eventually(lambda: not workers(server))

    asyncio.run(story())


def test_a_killed_worker_costs_one_visitor_a_message(server):
    async def story():
        async with visit(server, *LONG_SEARCH) as student:
            (await at_work(server, student)).kill()
            await student.until(lambda: student.errors)
            assert "try again" in student.errors[0]
            async with visit(server, *LONG_SEARCH) as other:
                await at_work(server, other)
                assert not other.errors

    asyncio.run(story())


def test_a_class_that_drags_takes_turns_and_everyone_gets_pictures(server):
    async def drag(seed):
        async with visit(server, query=f"points=500&trees=50&seed={seed}") as student:
            await student.until(lambda: student.pictures)
            async with asyncio.timeout(90):
                while not await student.drag("rate", (0.2, 0.3, 0.4, 0.5), 0.5):
                    pass
            return student.errors

    async def story():
        return await asyncio.gather(*map(drag, range(6)))

    assert not any(asyncio.run(story()))
