"""The JavaScript's unit tests, which need Node.js but no browser and no packages."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).parent.glob("*.test.js")), ids=lambda f: f.name
)
def test_javascript(file):
    if not shutil.which("node"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("these tests need Node.js on PATH")
    ran = subprocess.run(["node", "--test", file], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout
