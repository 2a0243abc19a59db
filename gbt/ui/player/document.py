"""One HTML document that holds a player: its modules, its styles and its data."""

import gzip
import json
import posixpath
import re
from base64 import b64encode
from collections.abc import Sequence
from html import escape
from pathlib import Path

from gbt.ui.player.payload import Part, pack

STATIC = Path(__file__).parent / "static"
_IMPORT = re.compile(r'\bfrom "(\.\.?/[^"]+)";$', re.MULTILINE)
#: For the two modules that need the dashboard.
_STAND_INS = {name: f"portable/{name}" for name in ("address.js", "questions.js")}
_STYLES = ["layout.css", "controls.css", "charts.css"]
#: Whatever a page holds, it can reach no other place.
_POLICY = "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'"


def document(
    message: Part,
    answers: Part,
    view: str = "",
    title: str = "",
    about: str = "",
    row_names: Sequence[str] = (),
) -> str:
    """`answers` are packed, by question. `view` is as a link spells it."""
    is_table = "columns" in message
    kind, path = ("TablePlayer", "table/player.js") if is_table else ("Player", "player.js")
    styles = [*_STYLES, *(["table/table.css"] if is_table else []), "portable/player.css"]
    cargo = {"message": message, "answers": answers, "view": view, "styles": _css(styles)}
    heading = f"<h1>{escape(title)}</h1>" if title else ""
    listed = f"<details><summary>Which rows</summary>{escape('; '.join(row_names))}</details>"
    footer = f"<footer>{escape(about)}{listed if row_names else ''}</footer>" if about else ""
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{escape(title or "gbt")}</title>
<style>{_css(["portable/page.css"])}</style>
{heading}
<main><p>This picture needs JavaScript, and a recent browser.</p></main>
{footer}
<script type="text/plain" id="cargo">{_base64(gzip.compress(pack(cargo), 6, mtime=0))}</script>
<script type="importmap">{json.dumps({"imports": _modules("portable/start.js", path)})}</script>
<script type="module">
import {{ start }} from "gbt/portable/start.js";
import {{ {kind} }} from "gbt/{path}";
start({kind});
</script>
</html>
"""


def _css(paths: Sequence[str]) -> str:
    return "".join((STATIC / path).read_text("utf-8") for path in paths)


def _base64(content: bytes) -> str:
    return b64encode(content).decode()


def _modules(*paths: str) -> dict[str, str]:
    """These and all that they import, as data: addresses. From those no path can be relative."""
    found, waiting = {}, list(paths)
    while waiting:
        if f"gbt/{(path := waiting.pop())}" in found:
            continue
        source = (STATIC / path).read_text("utf-8")
        for relative in _IMPORT.findall(source):
            other = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
            waiting.append(_STAND_INS.get(other, other))
            source = source.replace(f'from "{relative}"', f'from "gbt/{waiting[-1]}"')
        found[f"gbt/{path}"] = f"data:text/javascript;base64,{_base64(source.encode())}"
    return found
