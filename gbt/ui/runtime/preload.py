"""Imported once by the process that workers are forked from, so that each starts ready."""

import gc
import importlib
import pkgutil

# A worker re-imports the script that started the server, which imports Streamlit's command line.
import streamlit.web.cli  # noqa: F401

import gbt.experiments
import gbt.ui.data.upload
from gbt.booster import warm_up

for module in pkgutil.walk_packages(gbt.experiments.__path__, "gbt.experiments."):
    importlib.import_module(module.name)
warm_up()
gc.freeze()
