"""The rivals of the side-by-side layout. The browser asks for each until its job is done."""

from typing import Any

import numpy as np

from gbt.data.errors import DataError
from gbt.experiments.playground.rivals import (
    GRID_SIZE,
    RIVALS,
    UNIT_PULL,
    Surface,
    Trained,
    fit_rival,
)
from gbt.experiments.playground.scatter import Scatter
from gbt.figures.theme import colour_of_model
from gbt.ui.options import Number
from gbt.ui.player.payload import Part, model_part, pack
from gbt.ui.runtime import jobs
from gbt.ui.runtime.questions import Question

#: Every rival, and a few earlier settings to go back to.
KEPT_FITS = len(RIVALS) + 3

_DEPTH = Number(
    "forest_depth",
    "Depth",
    "The most questions that a tree may ask; the single tree, bagging and the forest share it.",
    6,
    (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 17, 20),
)
_VOTER_DEPTH = Number(
    "ada_depth", "Depth", "The most questions that one of AdaBoost's trees may ask.", 2, range(1, 7)
)
_C = Number(
    "svm_c",
    "C",
    "The price of a point on the wrong side: a high one bends the boundary to fit more points.",
    1.0,
    (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0),
)
_GAMMA = Number(
    "svm_gamma",
    "gamma",
    "How fast a point's influence fades with distance: a high one makes islands.",
    30.0,
    (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0),
)
#: For each rival, the option behind each parameter that a visitor may set.
KNOBS: dict[str, dict[str, Number[Any]]] = {
    "tree": {"max_depth": _DEPTH},
    "bagging": {"max_depth": _DEPTH},
    "forest": {"max_depth": _DEPTH},
    "adaboost": {"max_depth": _VOTER_DEPTH},
    "svm": {"C": _C, "gamma": _GAMMA},
}


def entrants(scatter: Scatter) -> list[Part]:
    """The booster, and the rivals that can learn these points."""
    names = [n for n, rival in RIVALS.items() if rival.takes_numbers or scatter.classes]
    titles = {"boosting": "Boosting"} | {name: RIVALS[name].model.title for name in names}
    return [
        {"name": name, "title": title, "colour": colour_of_model(name), "knobs": _knobs(name)}
        for name, title in titles.items()
    ]


def _knobs(name: str) -> list[Part]:
    can_tune = name in RIVALS and len(RIVALS[name].candidates) > 1
    return [
        {**vars(option), "stops": list(option.stops), "canTune": can_tune}
        for option in KNOBS.get(name, {}).values()
    ]


def answer_rival(scatter: Scatter, seed: int, question: Question) -> bytes:
    """One rival at the question's settings, or its pulls. An empty answer means "ask again"."""
    if (name := str(question.get("name"))) not in RIVALS:
        raise DataError("There is no such model.")
    if not (RIVALS[name].takes_numbers or scatter.classes):
        raise DataError("This model needs classes.")
    given = tuple(
        (parameter, option.parse(str(question[option.name])))
        for parameter, option in KNOBS[name].items()
        if question.get(option.name) is not None
    )
    job = jobs.start(fit_rival, scatter, name, seed, given, is_short=True, keep=KEPT_FITS)
    if job.error:
        job.forget()
        raise DataError(job.error)
    # An unfinished job would be dropped when the next one starts, even with its result in.
    if job.is_running or job.result is None:
        return pack({})
    if question.get("pulls"):
        return pack({"pulls": job.result.pulls, "unit": UNIT_PULL})
    return pack({"model": _rival_part(job.result, name, scatter)})


def _rival_part(trained: Trained, name: str, scatter: Scatter) -> Part:
    model, knobs = trained.model, KNOBS[name].items()
    if isinstance(model, Surface):
        values = np.float64 if scatter.train.is_regression else np.float32
        part = {
            "size": GRID_SIZE,
            "onGrid": model.on_grid.astype(values),
            "atDots": model.at_dots.astype(values),
        }
    else:
        part = model_part(model, scatter)
    return part | {
        "loss": {"train": trained.train_loss, "test": trained.test_loss},
        "knobs": {option.name: trained.parameters[parameter] for parameter, option in knobs},
        "sampled": trained.n_rows if trained.n_rows < len(scatter.train) else None,
        "hasPulls": trained.pulls is not None,
        "isConverged": trained.is_converged,
    }
