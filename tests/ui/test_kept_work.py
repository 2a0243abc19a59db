import json
from pathlib import Path

import pytest
from streamlit.runtime.memory_session_storage import MemorySessionStorage
from streamlit.runtime.websocket_session_manager import WebsocketSessionManager

from gbt import limits
from gbt.data.drawing import drawn
from gbt.data.schema import ReadOptions, Schema
from gbt.ui.comparison.second_file import SecondFile
from gbt.ui.data.upload import Draft, take
from gbt.ui.keeper.parts import pack, unpack
from gbt.ui.runtime import expiry
from gbt.ui.runtime.server import expire_sessions
from gbt.ui.runtime.work import Work

CSV = "\n".join(["zip;x;y", *(f"{n % 3};{n % 7},5;{n % 2}" for n in range(20))]).encode()
TYPES = {"zip": "category", "x": {"missing": ["0,5"]}, "y": "target"}
STORED = Path(__file__).parents[1] / "stored" / "kept_work_1.json"


def full_work():
    work = Work(pin=b"\0pin", solved={"xor"}, private_choices={"threshold": "0.2"})
    work.own_data["drawn"] = drawn([(0.1, 0.2, 1), (0.3, 0.4, 5)])
    take(work, Draft(CSV, "a.csv", said=Schema(ReadOptions(";")).with_types(TYPES, [*TYPES])))
    take(work, Draft(b"a,b\n", "empty.csv"))
    work.second_file = SecondFile("new.csv", CSV[:30], (), ReadOptions(decimal=","))
    return work


@pytest.mark.parametrize("is_stored", [False, True])
def test_packed_work_comes_back_whole(is_stored):
    work = full_work()
    stored = {name: text.encode("latin-1") for name, text in json.loads(STORED.read_text()).items()}
    unpack(again := Work(parts=stored if is_stored else pack(work)))
    for name in ("own_data", "pin", "solved", "private_choices", "second_file"):
        assert getattr(again, name) == getattr(work, name)
    assert again.upload.prepared.schema == work.upload.prepared.schema
    assert (again.draft.file_name, "no rows" in str(again.draft.error)) == ("empty.csv", True)


def test_a_tab_with_no_input_has_nothing_to_keep():
    assert pack(Work()) == {}


@pytest.fixture
def held(monkeypatch):
    """Which of these works, by position, the server still holds at that time."""

    def held(now, *works):
        monkeypatch.setattr(expiry, "WORKS", {work.secret: work for work in works})
        expiry.expire(now)
        return [place for place, work in enumerate(works) if work.secret in expiry.WORKS]

    return held


def test_a_sleeping_tab_is_held_for_a_day_and_a_closed_one_for_two_minutes(held):
    tabs = Work(left_at=0), Work(left_at=0, is_closed=True), Work(left_at=0, n_connections=1)
    assert held(100, *tabs) == [0, 1, 2]
    assert held(3700, *tabs) == [0, 2]
    assert held(100_000, *tabs) == [2]


def test_hundreds_of_sleeping_tabs_are_held_until_their_bytes_pass_the_limit(held, monkeypatch):
    tabs = [Work(left_at=n / 100, parts={"file": bytes(10_000)}) for n in range(300)]
    assert len(held(3700, *tabs)) == 300
    monkeypatch.setattr(limits, "KEPT_WORK_MB", 1)
    latest = held(3700, *tabs)
    assert 100 <= len(latest) <= 104 and latest == list(range(300))[-len(latest) :]
    assert len(held(60, *tabs)) == 300


def test_the_private_parts_of_streamlit_that_the_server_uses_are_still_there():
    from streamlit import net_util
    from streamlit.runtime import Runtime

    assert "_session_mgr" in Runtime.__init__.__code__.co_names
    assert callable(net_util.get_external_ip)
    storage = MemorySessionStorage(ttl_seconds=60)
    manager = WebsocketSessionManager(storage, None, None, None)
    storage._cache["waiting"] = None
    assert expire_sessions(manager) == {"waiting"}
