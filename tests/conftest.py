from multiprocessing import spawn
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(autouse=True)
def workers_skip_the_main_script(monkeypatch):
    """A worker imports `__main__`, which AppTest leaves as a script that only it can run."""
    prepare = spawn.get_preparation_data
    monkeypatch.setattr(
        spawn,
        "get_preparation_data",
        lambda name: {key: value for key, value in prepare(name).items() if "main" not in key},
    )
