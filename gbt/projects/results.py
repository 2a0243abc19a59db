"""A comparison as a part of a project, so that opening it fits nothing again.

The file may come from anyone, so whatever it holds is checked against the table that it is for.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.split import Split
from gbt.ensembles.exchange.archive import Part
from gbt.ensembles.exchange.checks import DAMAGE
from gbt.experiments.comparison.bootstrap import count_resamples
from gbt.experiments.comparison.explanation import (
    DEPENDENCE_COLUMNS,
    GRID_SIZE,
    Dependence,
    Explanation,
)
from gbt.experiments.comparison.outer_folds import KnownFolds, OuterComparison, outer_splits
from gbt.experiments.comparison.plan import Known, Request, capped, capped_split
from gbt.experiments.comparison.results import Comparison, Outcome
from gbt.experiments.plane import Plane
from gbt.models.metrics import metrics_for
from gbt.models.registry import MODELS, OWN, OWN_TITLE, Model, Parameters
from gbt.models.search import OutOfFold, Trial

RESULTS = "comparison"
TIMES = ("tune_seconds", "fit_seconds", "predict_seconds")
#: The final fit may go this many times beyond any candidate, as in its number of trees.
BEYOND_THE_GRID = 10


@dataclass(frozen=True)
class SavedResults:
    """What requests with this `basis` need not work out."""

    basis: Request
    known: Known
    folds: KnownFolds


def results_part(found: Comparison, dataset: Dataset) -> Part:
    arrays: dict[str, np.ndarray] = {}

    def keep(array: Any) -> str:
        arrays[name := str(len(arrays))] = np.asarray(array)
        return name

    def outcome(o: Outcome) -> dict[str, Any]:
        calibration, out_of_fold = o.chosen.calibration, o.chosen.out_of_fold
        return {
            "name": o.name,
            "parameters": o.parameters,
            "trials": [(t.parameters, t.score, t.loss) for t in (o.chosen, *o.trials)],
            "calibration": calibration and [*map(keep, _as_linear(calibration))],
            "out_of_fold": out_of_fold and [*map(keep, out_of_fold)],
            "predicted": keep(o.predicted),
            "resamples": {name: keep(scores) for name, scores in o.resamples.items()},
            "seconds": o.seconds,
            "notes": o.notes,
        }

    def scored(one: Comparison) -> dict[str, Any]:
        return {"test_rows": keep(one.test_rows), "outcomes": [*map(outcome, one.outcomes)]}

    def explanation(e: Explanation) -> dict[str, Any]:
        return {
            "columns": list(e.importance.index),
            "shuffled_rows": e.shuffled_rows,
            "values": {
                name: keep(getattr(each.values, "codes", each.values))
                for name, each in e.dependence.items()
            },
            "models": {
                o.name: {
                    "importance": keep(e.importance[o.title]),
                    "means": {name: keep(d.means[o.title]) for name, d in e.dependence.items()},
                    "surface": e.plane and keep(e.surfaces[o.title]),
                    "losses": [*map(keep, e.losses.get(o.title, ()))],
                }
                for o in found.contenders
                if o.title in e.importance
            },
        }

    request, outer = found.request, found.outer
    facts = {
        "table": _fingerprint(dataset),
        "request": (request.full_grid, request.test_size, request.seed, request.plain_trees),
        "held_out": scored(found),
        "explanation": found.explanation and explanation(found.explanation),
        "folds": [*map(scored, outer.folds)] if isinstance(outer, OuterComparison) else [],
    }
    return Part(facts, arrays)


def saved_results(part: Part, dataset: Dataset) -> SavedResults:
    """Raises DataError unless they are sound, and of these very rows."""
    reader, facts = _Reader(part.arrays, dataset), part.facts
    try:
        if facts["table"] != _fingerprint(dataset):
            raise DataError("The saved results are for a table that was read differently.")
        is_full, test_size, seed, is_plain = facts["request"]
        basis = Request((), bool(is_full), float(test_size), int(seed), None, bool(is_plain))
        split = capped_split(dataset, basis)
        outcomes = reader.outcomes(facts["held_out"], split)
        explanation = None
        if facts["explanation"]:
            explanation = reader.explanation(facts["explanation"], outcomes, split)
        splits = map(capped, outer_splits(dataset, basis)) if facts["folds"] else ()
        folds = [Known(each) for each in map(reader.outcomes, facts["folds"], splits, strict=True)]
    except DataError:
        raise
    except DAMAGE as error:
        raise DataError("The saved results are damaged.") from error
    return SavedResults(basis, Known(outcomes, explanation), KnownFolds(folds))


def _as_linear(calibration: Pipeline) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Its classes, weights and intercepts. However it scales margins, it is linear in them."""
    n_margins = calibration.n_features_in_
    probes = np.vstack([np.zeros(n_margins), np.eye(n_margins)])
    scores = calibration.decision_function(probes).reshape(len(probes), -1)
    return calibration.classes_, (scores[1:] - scores[0]).T, scores[0]


def _fingerprint(dataset: Dataset) -> str:
    """Renaming a table changes no result."""
    return replace(dataset, name="").digest


def _expect(is_so: object) -> None:
    if not is_so:
        raise ValueError("This is not as gbt writes it.")


def _number(value: Any) -> float:
    _expect(math.isfinite(value))
    return float(value)


@dataclass(frozen=True)
class _Reader:
    arrays: Mapping[str, np.ndarray]
    dataset: Dataset

    def numbers(self, name: str, *shape: int) -> np.ndarray:
        """-1 stands for any length."""
        array = self.arrays[name]
        _expect(all(n in (-1, m) for n, m in zip(shape, array.shape, strict=True)))
        _expect(array.size and np.isfinite(array).all())
        return array

    def positions(self, name: str, count: int) -> np.ndarray:
        array = self.numbers(name, -1)
        _expect(array.dtype.kind == "i" and 0 <= array.min() <= array.max() < count)
        return array

    def predictions(self, name: str, n_rows: int) -> np.ndarray:
        if self.dataset.is_regression:
            return self.numbers(name, n_rows)
        chances = self.numbers(name, n_rows, len(self.dataset.classes))
        _expect(0 < chances.min() <= chances.max() <= 1 + 1e-6)
        return chances

    def titles(self, names: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Without the models of libraries that are not installed here."""
        for name in names:
            if name == OWN:
                yield name, OWN_TITLE
            elif name in MODELS:
                yield name, MODELS[name].title_for(self.dataset.is_regression)

    def outcomes(self, facts: Any, split: Split) -> list[Outcome]:
        if not np.array_equal(self.arrays[facts["test_rows"]], split.test_rows):
            raise DataError("The saved results are for other held-out rows than this gbt picks.")
        saved, train = {each["name"]: each for each in facts["outcomes"]}, split.train
        return [
            self.outcome(saved[name], title, self.dataset.target[split.test_rows])
            for name, title in self.titles(list(saved))
            # One's own booster is used only if it equals the sidebar's.
            if name == OWN or _could_choose(MODELS[name], saved[name]["parameters"], train)
        ]

    def outcome(self, facts: Any, title: str, target: np.ndarray) -> Outcome:
        chosen, *trials = (Trial(dict(p), float(s), float(x), None) for p, s, x in facts["trials"])
        if facts["calibration"]:
            chosen = replace(chosen, calibration=self.calibration(*facts["calibration"]))
        if facts["out_of_fold"] or len(self.dataset.classes) == 2:
            rows = self.positions(facts["out_of_fold"][0], len(self.dataset))
            out_of_fold = OutOfFold(rows, self.predictions(facts["out_of_fold"][1], len(rows)))
            chosen = replace(chosen, out_of_fold=out_of_fold)
        predicted = self.predictions(facts["predicted"], len(target))
        metrics = metrics_for(len(self.dataset.classes))
        n_resamples = count_resamples(predicted)
        return Outcome(
            facts["name"],
            title,
            dict(facts["parameters"]),
            trials,
            chosen,
            predicted,
            scores={metric.name: metric(target, predicted) for metric in metrics},
            resamples={
                metric.name: self.arrays[facts["resamples"][metric.name]].reshape(n_resamples)
                for metric in metrics
            },
            seconds={name: _number(facts["seconds"][name]) for name in TIMES},
            notes=tuple(map(str, facts["notes"])),
        )

    def calibration(self, classes: str, weights: str, intercepts: str) -> Pipeline:
        """A fit to made-up margins has the right shapes, and then takes the saved numbers."""
        seen = self.positions(classes, n_classes := len(self.dataset.classes))
        _expect(len(seen) <= n_classes)
        linear = LogisticRegression().fit(np.eye(n_classes)[seen], seen)
        linear.coef_ = self.numbers(weights, *linear.coef_.shape)
        linear.intercept_ = self.numbers(intercepts, *linear.intercept_.shape)
        return make_pipeline(linear)

    def explanation(self, facts: Any, outcomes: list[Outcome], split: Split) -> Explanation:
        features, columns = self.dataset.features, list(facts["columns"])
        models = {o.title: facts["models"][o.name] for o in outcomes if o.name in facts["models"]}
        _expect(len(features.columns.intersection(columns)) == len(columns) > 0)
        _expect(list(facts["values"]) == columns[:DEPENDENCE_COLUMNS])
        dependence = {}
        for name, array in facts["values"].items():
            values = self.numbers(array, -1)
            if features[name].dtype == "category":
                codes = self.positions(array, len(features[name].cat.categories))
                values = pd.Categorical.from_codes(codes, dtype=features[name].dtype)
            means = {t: self.predictions(m["means"][name], len(values)) for t, m in models.items()}
            dependence[name] = Dependence(values, means)
        plane, surfaces, losses = None, {}, {}
        if len(columns) > 1:
            x, y = (name for name in features if name in columns[:2])
            plane = Plane.of(split.train, (x, y))
            surfaces = {t: self.predictions(m["surface"], GRID_SIZE**2) for t, m in models.items()}
        for title, model in models.items():
            if model["losses"]:
                counts = self.numbers(model["losses"][0], -1)
                losses[title] = counts, self.numbers(model["losses"][1], len(counts))
        costs = {t: self.numbers(m["importance"], len(columns)) for t, m in models.items()}
        importance, n_rows = pd.DataFrame(costs, index=columns), int(facts["shuffled_rows"])
        return Explanation(importance, n_rows, dependence, plane, surfaces, losses)


def _could_choose(model: Model, parameters: Parameters, train: Dataset) -> bool:
    """Whether today's search knows such settings. Only then may they reach a library's fit."""
    candidates = [
        each for is_full in (False, True) for each in model.grid(train, is_full).candidates
    ]

    def is_known(name: str, value: Any) -> bool:
        tried = [each[name] for each in candidates if name in each]
        numbers = [each for each in tried if isinstance(each, int | float)]
        is_number = bool(numbers) and isinstance(value, int | float)
        return value in tried or (is_number and 0 <= value <= BEYOND_THE_GRID * max(numbers))

    return all(is_known(name, value) for name, value in parameters.items())
