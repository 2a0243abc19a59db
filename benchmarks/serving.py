"""A real dashboard server and a real browser, for benchmarks and browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Locator, Page, sync_playwright

ROOT = Path(__file__).parents[1]
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
RUN_APP = (sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"))


@dataclass(frozen=True)
class Server:
    port: int
    pid: int

    @property
    def url(self) -> str:
        return f"http://localhost:{self.port}"


def free_port() -> int:
    with socket.create_server(("localhost", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serve(
    command: Sequence[str] = RUN_APP,
    env: Mapping[str, str] | None = None,
    folder: Path = ROOT,
    port: int = 0,
    address: str = "localhost",
) -> Iterator[Server]:
    port = port or free_port()
    flags = [f"--server.address={address}", f"--server.port={port}", "--server.headless=true"]
    process = subprocess.Popen(
        [*command, *flags], cwd=folder, env={**os.environ, **(env or {})}, stdout=subprocess.DEVNULL
    )
    try:
        _wait_for(address, port, process)
        yield Server(port, process.pid)
    finally:
        workers = psutil.Process(process.pid).children(True) if process.poll() is None else []
        for member in [*workers, process]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


def _wait_for(address: str, port: int, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex((address, port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError("The server did not start.")


def find_browser() -> str | None:
    return next(filter(None, map(shutil.which, BROWSERS)), None)


@contextmanager
def headless_browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--enable-unsafe-swiftshader"]
        yield playwright.chromium.launch(executable_path=find_browser(), args=flags)


def menu_item(page: Page, title: str) -> Locator:
    return page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True)
