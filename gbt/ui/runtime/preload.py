"""Imported once by the process that workers are forked from, so that each starts ready."""

import gc
import importlib
import pkgutil

import pandas as pd

# A worker re-imports the script that started the server, which imports Streamlit's command line.
import streamlit.web.cli  # noqa: F401

import gbt.experiments
import gbt.ui.data.upload
from gbt.booster import BoostingClassifier, warm_up
from gbt.ui.runtime import cache

for module in pkgutil.walk_packages(gbt.experiments.__path__, "gbt.experiments."):
    importlib.import_module(module.name)
warm_up()
# A first DataFrame brings imports of its own.
BoostingClassifier(n_estimators=1).fit(pd.DataFrame({"x": [0.0, 1.0]}), [0, 1])
# A job that goes through the pages' code must stay within the room that was kept for it.
cache.CAPACITY = 48 << 20
gc.freeze()
