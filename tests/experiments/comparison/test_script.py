from dataclasses import replace
from inspect import signature
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from gbt import compare
from gbt.data.generators import generate
from gbt.data.preparing import prepare, prepare_table
from gbt.data.reading import read_cells, table_of
from gbt.data.schema import ReadOptions, Schema
from gbt.experiments.comparison.plan import Request
from gbt.experiments.comparison.script import (
    script_for_file,
    script_for_generator,
    script_for_points,
)
from gbt.experiments.settings import Settings


@pytest.mark.parametrize("is_drawn", [False, True])
@pytest.mark.slow
def test_scripts_for_data_without_a_file_give_the_same_scores(is_drawn):
    settings = Settings(data="xor", points=80, noise=2.0, rotation=30, seed=3)
    dataset, request = generate("xor", 80, 2.0, 30, 3), Request(("tree",), False, 0.4, 3)
    script = script_for_generator(settings, request)
    if is_drawn:
        script = script_for_points(replace(dataset, name='"""{x}\n'), request)
    exec(script, ran := {})
    expected = compare(dataset, extra_models=["tree"], test_size=0.4, random_state=3)
    assert ran["result"].scores.log_loss.equals(expected.scores.log_loss)


@pytest.mark.filterwarnings("ignore::gbt.TableNote")
def test_a_script_repeats_every_choice_whatever_the_file_is_called(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, rows = "it's \"); 1 #.csv", np.arange(60)
    table = pd.DataFrame({"zip": rows % 7, "x": rows % 9 - 1, "week": rows // 3, "y": rows % 2})
    table.to_csv(name, sep=";", index=False)
    types = {"zip": "category", "x": {"missing": [-1]}, "week": {"role": "time", "used": False}}
    said = Schema(ReadOptions(separator=";")).with_types(types, table.columns)
    prepared = prepare_table(table_of(read_cells(name, said.reading), said), "Your table")
    monkeypatch.setattr("gbt.compare", lambda table, **k: SimpleNamespace(table=table, keywords=k))
    script = script_for_file(name, False, said, prepared.schema, Request())
    exec(script[: script.index("print(")], ran := {})
    choices = {
        k: v for k, v in ran["result"].keywords.items() if k in signature(prepare).parameters
    }
    again = prepare(ran["result"].table, **choices)
    assert (again.dataset, again.schema) == (prepared.dataset, prepared.schema)
