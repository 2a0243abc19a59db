"""The files in deploy/, against small servers that stand in for the dashboard."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from benchmarks.serving import ROOT, free_port
from tests.hosting.proxy import ADDRESSES, proxy, require_proxy

each_path = pytest.mark.parametrize(
    "path", ["course/gbt", "/course/gbt", "course/gbt/", "/course/gbt/"]
)
HEALTH = "/course/gbt/_stcore/health"


@contextmanager
def stand_in(address, port):
    """Answers the health check with its own address, and anything else with 404."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path == HEALTH else 404)
            self.end_headers()
            self.wfile.write(address.encode())

    with HTTPServer((address, port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield
        finally:
            server.shutdown()


@each_path
def test_each_visitor_keeps_to_one_of_a_names_addresses(path, tmp_path):
    require_proxy()
    port, opener = free_port(), build_opener(ProxyHandler({}))

    def replicas_of_a_visitor():
        with opener.open(url + HEALTH) as first:
            again = Request(
                first.url, headers={"Cookie": first.headers["Set-Cookie"].split(";")[0]}
            )
            return {first.read(), *(opener.open(again).read() for _ in range(3))}

    with (
        stand_in(ADDRESSES[0], port),
        stand_in(ADDRESSES[1], port),
        proxy(tmp_path, port, path) as url,
    ):
        visitors = [replicas_of_a_visitor() for _ in range(30)]
    assert {len(replicas) for replicas in visitors} == {1}
    assert set.union(*visitors) == {address.encode() for address in ADDRESSES}


@each_path
def test_the_health_check_goes_past_a_proxy_and_tells_up_from_down(path):
    port, proxy_port = free_port(), free_port()
    env = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "STREAMLIT_SERVER_PORT": str(port),
        "STREAMLIT_SERVER_BASE_URL_PATH": path,
        **dict.fromkeys(["http_proxy", "HTTP_PROXY"], f"http://127.0.0.1:{proxy_port}"),
    }

    def check():
        command = ["sh", ROOT / "deploy" / "start.sh", "--check"]
        return subprocess.run(command, env=env, capture_output=True).returncode

    with stand_in("127.0.0.1", proxy_port):
        with stand_in("127.0.0.1", port):
            assert check() == 0
        assert check() == 1


def test_a_clone_on_windows_has_the_same_bytes(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a clone")
    for convert in ("true", "false"):
        check_out = ["checkout-index", "--all", f"--prefix={tmp_path / convert}/"]
        subprocess.run(["git", "-c", f"core.autocrlf={convert}", *check_out], cwd=ROOT, check=True)
    windows, linux = (
        {path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()}
        for root in (tmp_path / "true", tmp_path / "false")
    )
    assert b"\r" not in windows[Path("deploy/start.sh")]
    assert [name for name in linux if windows[name] != linux[name]] == []
