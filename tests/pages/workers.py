from multiprocessing import spawn

import pytest


@pytest.fixture(autouse=True)
def workers_skip_the_main_script(monkeypatch):
    """A worker imports `__main__`, which under AppTest is a script that only AppTest can run."""
    prepare = spawn.get_preparation_data
    monkeypatch.setattr(
        spawn,
        "get_preparation_data",
        lambda name: {key: value for key, value in prepare(name).items() if "main" not in key},
    )
