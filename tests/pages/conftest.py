from multiprocessing import spawn

import pytest
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash


@pytest.fixture(autouse=True)
def workers_skip_the_main_script(monkeypatch):
    """A worker imports `__main__`, which under AppTest is a script that only AppTest can run."""
    prepare = spawn.get_preparation_data
    monkeypatch.setattr(
        spawn,
        "get_preparation_data",
        lambda name: {key: value for key, value in prepare(name).items() if "main" not in key},
    )


def _dashboard():
    import app

    app.main()


@pytest.fixture
def open_page():
    """open_page("stages", depth=3) runs that page as if its link had been opened."""

    def open_page(name, **link):
        test = AppTest.from_function(_dashboard, default_timeout=180)
        test.query_params.update({key: str(value) for key, value in link.items()})
        test._page_hash = calc_hash(name)
        test.run()
        assert not test.exception
        return test

    return open_page
