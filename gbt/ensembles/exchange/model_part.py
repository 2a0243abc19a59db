"""A model as a part of a .gbt file."""

from typing import Any

import numpy as np
import pandas as pd

from gbt.booster.ensemble import Ensemble
from gbt.booster.trees import NODE, Trees
from gbt.ensembles.exchange.archive import Archive, Part
from gbt.ensembles.exchange.checks import check_bytes, check_size, checked, reading, require
from gbt.ensembles.exchange.model import Source, TreeModel, plain_label

MODEL = "model"
#: An array of each, with an entry for every node. `left_categories` has one for categorical ones.
FIELDS = {
    "threshold": "<f8",
    "feature": "<i4",
    "left": "<u4",
    "missing_left": "u1",
    "is_categorical": "u1",
    "depth": "<u4",
    "value": "<f8",
    "gain": "<f8",
    "n_rows": "<i8",
}


def as_part(model: TreeModel) -> Part:
    ensemble, nodes = model.ensemble, model.ensemble.trees.nodes
    facts = {
        "source": model.source._asdict(),
        "names": model.names,
        "categories": [_plain(known) for known in model.categories],
        "classes": _plain(model.classes),
        "baseline": ensemble.baseline.tolist(),
        "rate": float(ensemble.rate),
        "output": ensemble.output,
        "is_average": ensemble.is_average,
        "cover_unit": ensemble.cover_unit,
    }
    arrays = {field: nodes[field].astype(kind) for field, kind in FIELDS.items()}
    arrays["left_categories"] = nodes["left_categories"][nodes["is_categorical"]]
    return Part(facts, arrays)


def model_in(archive: Archive) -> TreeModel:
    check_bytes(archive.n_bytes(MODEL))
    facts, arrays = archive.part(MODEL)
    with reading(".gbt file"):
        n_nodes, n_columns = len(arrays["feature"]), len(facts["categories"])
        check_size(0, n_nodes, n_columns)
        nodes = np.zeros(n_nodes, NODE)
        for field, kind in FIELDS.items():
            array = arrays[field]
            require(array.shape == (n_nodes,) and array.dtype == kind, "it lacks some nodes")
            nodes[field] = array
        nodes["left_categories"][nodes["is_categorical"]] = arrays["left_categories"]
        ensemble = Ensemble(
            Trees.of(nodes, n_columns),
            np.array([float(score) for score in facts["baseline"]]),
            float(facts["rate"]),
            facts["output"],
            bool(facts["is_average"]),
            None if facts["cover_unit"] is None else float(facts["cover_unit"]),
        )
        names = None if facts["names"] is None else tuple(facts["names"])
        categories = [_index(labels) for labels in facts["categories"]]
        classes = None if (known := _index(facts["classes"])) is None else known.to_numpy()
        source = Source(facts["source"]["library"], str(facts["source"]["objective"]))
        return checked(TreeModel(ensemble, names, categories, classes, source))


def _plain(labels: Any) -> list[str | int | float] | None:
    return None if labels is None else [plain_label(label) for label in labels]


def _index(labels: Any) -> pd.Index | None:
    return None if labels is None else pd.Index(_plain(labels))
