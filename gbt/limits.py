"""How much one visitor may ask for. Each limit is set by the variable GBT_<its name>."""

import os

import psutil


def _limit(name: str, default: int) -> int:
    text = os.environ.get(f"GBT_{name}", str(default))
    if not text.isdecimal() or int(text) < 1:
        raise ValueError(f"GBT_{name} must be a positive whole number, not {text!r}.")
    return int(text)


MAX_UPLOAD_MB = _limit("MAX_UPLOAD_MB", 500)
MAX_UNPACKED_MB = _limit("MAX_UNPACKED_MB", 1000)
MAX_ROWS = _limit("MAX_ROWS", 5_000_000)
MAX_COLUMNS = _limit("MAX_COLUMNS", 2000)
MAX_CLASSES = _limit("MAX_CLASSES", 50)

MAX_MODEL_MB = _limit("MAX_MODEL_MB", 200)
MAX_MODEL_TREES = _limit("MAX_MODEL_TREES", 100_000)
MAX_MODEL_NODES = _limit("MAX_MODEL_NODES", 3_000_000)
MAX_MODEL_DEPTH = _limit("MAX_MODEL_DEPTH", 200)
MAX_MODEL_COLUMNS = _limit("MAX_MODEL_COLUMNS", 100_000)

MAX_POINTS = _limit("MAX_POINTS", 100_000)
MAX_TREES = _limit("MAX_TREES", 2000)
MAX_DEPTH = _limit("MAX_DEPTH", 10)
MAX_PLAYER_LEAVES = _limit("MAX_PLAYER_LEAVES", 520_000)
MAX_PLAYER_ROW_TREES = _limit("MAX_PLAYER_ROW_TREES", 150_000_000)

#: Of the server and its workers together. Left unset, it is all that the machine has.
MEMORY_MB = _limit("MEMORY_MB", psutil.virtual_memory().total >> 20)
WORKERS = _limit("WORKERS", 2)
JOB_SECONDS = _limit("JOB_SECONDS", 3600)
RECONNECT_SECONDS = _limit("RECONNECT_SECONDS", 60)
