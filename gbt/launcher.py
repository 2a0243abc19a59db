"""The `gbt` command: start the dashboard from any folder, passing Streamlit's flags on."""

import sys
from pathlib import Path

from streamlit.web import cli

_PACKAGE = Path(__file__).parent
#: Where app.py and pages/ are: inside the package in a wheel, and beside it in a clone.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent


def main() -> None:
    cli.main(["run", str(APP_FOLDER / "app.py"), *sys.argv[1:]], prog_name="gbt")
