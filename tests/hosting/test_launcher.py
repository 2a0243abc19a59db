"""The `gbt` command on a desktop, with a script that stands in for the browser."""

import asyncio
import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks.serving import ROOT, free_port


async def greeting(port):
    async with connect(f"ws://localhost:{port}/_stcore/stream", proxy=None) as socket:
        await socket.send(BackMsg(rerun_script={}).SerializeToString())
        while True:
            if (message := ForwardMsg.FromString(await socket.recv())).HasField("new_session"):
                return message.new_session.initialize


@pytest.mark.skipif(sys.platform != "linux", reason="stands in for xdg-open")
def test_it_opens_a_browser_and_offers_no_tools_for_developers(tmp_path):
    port, opened = free_port(), tmp_path / "opened"
    (tmp_path / ".claude").mkdir()  # Streamlit makes its offer to those who have a coding agent.
    (tmp_path / "xdg-open").write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    (tmp_path / "xdg-open").chmod(0o755)
    desktop = {"DISPLAY": ":0", "HOME": tmp_path, "PATH": tmp_path, "PYTHONPATH": ROOT}
    command = [sys.executable, "-c", "from gbt.launcher import main; main()"]
    with psutil.Popen(
        [*command, f"--server.port={port}"],
        cwd=tmp_path,
        env={**os.environ, **desktop},
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            assert server.stdout.readline() == f"gbt is at http://localhost:{port}\n"
            assert not asyncio.run(greeting(port)).recommend_skills_install
            deadline = time.monotonic() + 60
            while not (opened.exists() and opened.read_text()) and time.monotonic() < deadline:
                time.sleep(0.05)
            assert opened.read_text() == f"http://localhost:{port}\n"
        finally:
            for process in [*server.children(True), server]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
