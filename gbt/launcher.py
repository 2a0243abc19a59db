"""The `gbt` command: start the dashboard from any folder, passing Streamlit's flags on."""

import sys
from pathlib import Path

from streamlit.web import cli


def main() -> None:
    package = Path(__file__).parent
    in_wheel = package / "_app" / "app.py"
    script = in_wheel if in_wheel.exists() else package.parent / "app.py"
    cli.main(["run", str(script), *sys.argv[1:]], prog_name="gbt")
