"""The private names of Streamlit's that the styles and the history rely on are still there."""

import re
from dataclasses import fields
from pathlib import Path

import pytest
import streamlit
from streamlit.runtime.scriptrunner import ScriptRunContext

import gbt


@pytest.mark.slow
def test_every_element_that_is_styled_by_name_exists():
    ours = [*Path(gbt.__file__).parent.rglob("*.css"), *Path(gbt.__file__).parent.rglob("*.js")]
    pattern = r"\bst[A-Z]\w+|data-test-[\w-]+"
    names = {name for file in ours for name in re.findall(pattern, file.read_text("utf-8"))}
    scripts = (Path(streamlit.__file__).parent / "static").rglob("*.js")
    theirs = set().union(*(re.findall(pattern, file.read_text("utf-8")) for file in scripts))
    assert "stSlider" in names
    assert not names - theirs


def test_a_run_knows_whether_back_or_forward_began_it():
    assert "is_history_navigation" in {field.name for field in fields(ScriptRunContext)}


def test_the_browser_can_be_told_how_long_to_keep_pictures():
    assert streamlit.get_option("global.maxCachedMessageAge") > 0
