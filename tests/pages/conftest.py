import pytest
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash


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
