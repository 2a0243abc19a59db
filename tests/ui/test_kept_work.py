import json
from pathlib import Path

import pytest
from streamlit.runtime.memory_session_storage import MemorySessionStorage
from streamlit.runtime.websocket_session_manager import WebsocketSessionManager

from gbt.data.drawing import drawn
from gbt.data.schema import ReadOptions, Schema
from gbt.ui.comparison.second_file import SecondFile
from gbt.ui.data import upload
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


def test_for_room_the_longest_sleeper_goes_first_but_never_the_only_copy(monkeypatch):
    tabs = [Work(left_at=n, parts={"file": bytes(10)}) for n in (3, 2, 1, 0, 3690)]
    tabs[2].has_copy, tabs[3].n_connections = False, 1
    monkeypatch.setattr(expiry, "WORKS", {work.secret: work for work in tabs})
    for left in ([0, 2, 3, 4], [2, 3, 4], [2, 3, 4]):
        expiry.let_go(1, now=3700)
        assert [n for n, work in enumerate(tabs) if work.secret in expiry.WORKS] == left


def test_equal_uploads_share_their_cells_and_different_ones_do_not():
    one, same, other = works = Work(), Work(), Work()
    for work, content in zip(works, (CSV, bytes(CSV), CSV + b"\n1;2,5;0"), strict=True):
        take(work, Draft(content, "a.csv"))
    assert one.upload.dataset is same.upload.dataset is not other.upload.dataset
    assert len(other.upload.dataset) == len(one.upload.dataset) + 1


def test_small_whole_numbers_are_held_small_and_prepare_as_they_did():
    rows = (f"{100 + n % 27},{n * 7 % 120},{100 + n % 27 + n * 7 % 120}" for n in range(200))
    take(work := Work(), Draft("\n".join(["a,b,total", *rows]).encode(), "a.csv"))
    first = work.upload
    assert first.table.frame.memory_usage(index=False).sum() == 200 * (1 + 1 + 2)
    take(work, first.draft)
    assert work.upload.prepared.records == first.prepared.records


def test_the_private_parts_of_streamlit_that_the_server_uses_are_still_there():
    from streamlit import net_util
    from streamlit.runtime import Runtime

    assert "_session_mgr" in Runtime.__init__.__code__.co_names
    assert callable(net_util.get_external_ip)
    storage = MemorySessionStorage(ttl_seconds=60)
    manager = WebsocketSessionManager(storage, None, None, None)
    storage._cache["waiting"] = None
    assert expire_sessions(manager) == {"waiting"}


@pytest.mark.slow
@pytest.mark.parametrize("content", [CSV, b"a,b\n"])
def test_a_table_is_read_alike_in_a_worker(monkeypatch, content):
    take(here := Work(), Draft(content, "a.csv"))
    monkeypatch.setattr(upload, "LARGE_BYTES", 0)
    monkeypatch.setattr(upload, "is_crowded", lambda: True)
    monkeypatch.setattr(upload, "_held", {})
    take(apart := Work(), Draft(content, "a.csv"))
    assert apart.own_data == here.own_data and apart.draft.content is content
    assert (pack(apart), str(apart.draft.error)) == (pack(here), str(here.draft.error))
