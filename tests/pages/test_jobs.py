"""What a visitor's jobs keep, share and start again."""

import os

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from gbt import DataError
from gbt.data.drawing import drawn
from gbt.data.generators import generate
from gbt.experiments.progress import Progress

pytestmark = pytest.mark.slow


def process_number(request):
    """Every worker is a new process, so its number tells whether the work was done again."""
    yield Progress(0.5)
    yield os.getpid()
    if request == "refused":
        raise DataError("Not this one.")


def _script(steps):
    import streamlit as st

    from gbt.ui.runtime import jobs

    for result in jobs.start(steps, st.session_state.request, keep=2).follow():
        st.session_state.result = result


def new_visitor():
    st.cache_resource.clear()  # AppTest gives all its visitors one session id.
    return AppTest.from_function(_script, args=(process_number,), default_timeout=60)


def ask(page, request):
    page.session_state.request = request
    assert not page.run().exception
    return page.session_state.result


def test_the_latest_finished_jobs_are_kept():
    page, private = new_visitor(), [drawn([(0.1 * n, 0.5, 1)]) for n in range(3)]
    first, second, again, _, second_again = (ask(page, private[n]) for n in (0, 1, 0, 2, 1))
    assert again == first != second != second_again


def test_visitors_share_work_on_public_data_only():
    public, private = generate("xor", 10), drawn([(0.1, 0.5, 1)])
    for data in (public, private):
        first = ask(staying := new_visitor(), data)
        assert (ask(new_visitor(), data) == first) == (data is public)
        assert staying.session_state.visitor.work.jobs


def test_a_failed_job_waits_for_try_again():
    page = new_visitor()
    first = ask(page, "refused")
    assert "Not this one" in page.error[0].value
    assert ask(page, "refused") == first
    page.button(key="retry_process_number").click()
    assert ask(page, "refused") != first
