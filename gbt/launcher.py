"""The `gbt` command: start the dashboard from any folder, or hand over to another command."""

import os
import sys
import threading
import time
from pathlib import Path
from urllib.parse import urlencode

_PACKAGE = Path(__file__).parent
#: Where app.py and pages/ are: inside the package in a wheel, and beside it in a clone.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
HELP = """\
usage: gbt [FILE] [Streamlit's flags]       start the dashboard, on a table or a .gbt project
       gbt compare TABLE [--target COLUMN]  say which model predicts a column best
       gbt predict PROJECT TABLE            add a project's predictions to a table

For more, run `gbt compare --help`, `gbt predict --help` or `streamlit run --help`."""


def main() -> None:
    match sys.argv[1:]:
        case ["-h" | "--help" | "help", *_]:
            print(HELP)
        case ["compare" | "predict", *_] as arguments:
            from gbt.projects.commands import run

            sys.exit(run(arguments))
        case [file, *flags] if not file.startswith("-"):
            _offer(Path(file))
            _serve(flags)
        case flags:
            _serve(flags)


def _serve(flags: list[str]) -> None:
    from streamlit.web import cli

    cli.main(["run", str(APP_FOLDER / "app.py"), *flags], prog_name="gbt")


def _offer(path: Path) -> None:
    """Make the file a ready-made table, and lead the browser to it."""
    from streamlit import cli_util, config, runtime
    from streamlit.web.server import server_util

    from gbt.data.catalogue import DATA_FILE

    if not path.is_file():
        print(f"gbt: there is no file or command called {str(path)!r}.\n\n{HELP}", file=sys.stderr)
        sys.exit(2)
    os.environ[DATA_FILE] = str(path.absolute())

    def announce() -> None:
        while not runtime.exists():  # Only then is the port settled.
            time.sleep(0.1)
        host = server_util.get_display_address(config.get_option("server.address") or "localhost")
        link = f"{server_util.get_url(host)}/data?{urlencode({'data': path.name})}"
        print(f"  {path.name}: {link}", flush=True)
        if not config.get_option("server.headless"):
            cli_util.open_browser(link)

    threading.Thread(target=announce, daemon=True).start()
