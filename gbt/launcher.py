"""The `gbt` command: start the dashboard from any folder, or hand over to another command."""

import os
import socket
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
            _serve(flags, _offer(Path(file)))
        case flags:
            _serve(flags)


def _serve(flags: list[str], page: str = "") -> None:
    from streamlit.web import cli

    threading.Thread(target=_announce, args=[page], daemon=True).start()
    # With its welcome go Streamlit's offers of tools for developers, one of them over the page.
    quiet = "--logger.hideWelcomeMessage=true"
    cli.main(["run", str(APP_FOLDER / "app.py"), quiet, *flags], prog_name="gbt")


def _offer(path: Path) -> str:
    """Make the file a ready-made table, and give the link to it."""
    if not path.is_file():
        print(f"gbt: there is no file or command called {str(path)!r}.\n\n{HELP}", file=sys.stderr)
        sys.exit(2)
    from gbt.data.catalogue import DATA_FILE

    os.environ[DATA_FILE] = str(path.absolute())
    return f"/data?{urlencode({'data': path.name})}"


def _announce(page: str) -> None:
    """Streamlit opens no browser for an `st.App`."""
    from streamlit import cli_util, config, runtime

    while not runtime.exists():  # Only then is the port settled.
        time.sleep(0.1)
    from streamlit.web.server.server_util import get_display_address, get_url

    address = config.get_option("server.address") or "localhost"
    link = get_url(get_display_address(address)) + page
    print(f"gbt is at {link}", flush=True)
    if address in ("0.0.0.0", "::"):
        print(f"From another machine: {get_url(socket.gethostname())}{page}", flush=True)
    if not config.get_option("server.headless"):
        cli_util.open_browser(link)
