"""A visitor's first seconds: the name, the opening scene, and what to read at a first start."""

from pathlib import Path

LOGO = Path(__file__).with_name("logo.svg").read_text("utf-8")
