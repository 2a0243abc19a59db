"""The shipped nginx configuration, in front of one name with two addresses, as under compose."""

import ctypes.util
import os
import re
import shutil
import socket
import string
import subprocess
import time
from contextlib import contextmanager

import pytest

from benchmarks.serving import ROOT, free_port

ADDRESSES = ("127.0.0.1", "127.0.0.2")
#: Gives one process a hosts file of its own.
NSS_WRAPPER = ctypes.util.find_library("nss_wrapper")


def require_proxy():
    if not (shutil.which("nginx") and NSS_WRAPPER):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs nginx and libnss-wrapper")


@contextmanager
def proxy(folder, replica_port, path=""):
    """Gives its URL, and logs each request's cookie and replica in routes.log."""
    port = free_port()
    servers = re.search(r"GBT_SERVERS:-(.*)\}", (ROOT / "compose.yaml").read_text())[1]
    site = string.Template((ROOT / "deploy" / "nginx.conf.template").read_text()).safe_substitute(
        GBT_LISTEN=f"127.0.0.1:{port}",
        GBT_PATH=path,
        GBT_SERVERS=servers.replace("8501", str(replica_port)),
    )
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path temp;" for kind in kinds)
    log = "log_format route '$cookie_gbt_replica $upstream_addr'; access_log routes.log route;"
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ {temporary} {log} {site} }}"
    )
    (folder / "hosts").write_text("".join(f"{address} replica\n" for address in ADDRESSES))
    env = {**os.environ, "LD_PRELOAD": NSS_WRAPPER, "NSS_WRAPPER_HOSTS": str(folder / "hosts")}
    command = ["nginx", "-p", folder, "-c", "nginx.conf", "-e", "errors.log"]
    with subprocess.Popen(command, env=env) as process:
        try:
            while process.poll() is None and not _is_listening(port):
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
