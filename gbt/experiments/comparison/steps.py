"""The comparison itself, step by step: tune, fit and score each model, then explain them."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from time import perf_counter

from gbt.data.dataset import Dataset
from gbt.data.split import Split
from gbt.experiments.comparison.bootstrap import resample_scores
from gbt.experiments.comparison.explanation import explain
from gbt.experiments.comparison.plan import (
    Request,
    capped_split,
    model_notes,
    plan_notes,
    tuning_rows,
)
from gbt.experiments.comparison.results import Comparison, Outcome
from gbt.experiments.progress import Progress
from gbt.models.fitted import THREADS, Encoded, Fitted, Map, parallel_map
from gbt.models.registry import MODELS, Model, Parameters
from gbt.models.search import Trial, best_trial, cross_validate

#: Enough unseen rows to turn margins into probabilities.
CALIBRATION_ROWS = 2000


def score_models(dataset: Dataset, request: Request) -> Iterator[Progress | Comparison]:
    """The comparison so far, after each model. The last one has every model's scores."""
    split = capped_split(dataset, request)
    train, test = split.train_rows, split.test_rows
    target, groups = dataset.target[test], split.records[test]
    found = Comparison(request, dataset.classes, train, test, target, groups, plan_notes(split))
    with parallel_map() as map_:
        for name in request.models:
            found = yield from _add_model(found, name, split, map_)
            yield found


def _add_model(
    found: Comparison, name: str, split: Split, map_: Map
) -> Generator[Progress, None, Comparison]:
    model, dataset, started = MODELS[name], split.dataset, perf_counter()
    grid, title = (
        model.grid(dataset, found.request.full_grid),
        model.title_for(dataset.is_regression),
    )
    yield _progress(found, 0, f"{title}: tuning")
    folds, total = split.tuning_folds(tuning_rows(split, model)), len(grid.candidates)
    for trials in cross_validate(model, grid.candidates, dataset, folds, split.seed, map_):
        words = f"tried {len(trials)} of {total} settings" if len(trials) < total else "final fit"
        yield _progress(found, 0.8 * len(trials) / total, f"{title}: {words}")
    chosen = best_trial(trials, len(dataset.classes))
    parameters, tuned = chosen.parameters | grid.final, perf_counter()
    fitted = final_fit(model, parameters, chosen, split, map_)
    trained = perf_counter()
    predicted = fitted.predict(split.test.features, map_)
    outcome = Outcome(
        name,
        title,
        parameters,
        trials,
        chosen,
        predicted,
        seconds={
            "tune_seconds": tuned - started,
            "fit_seconds": trained - tuned,
            "predict_seconds": perf_counter() - trained,
        },
        scores={metric.name: metric(found.target, predicted) for metric in found.metrics},
        resamples=resample_scores(found.metrics, found.target, predicted, found.groups),
        notes=tuple(f"{title}: {note}." for note in model_notes(split, fitted)),
    )
    return replace(
        found, outcomes=(*found.outcomes, outcome), models=found.models | {title: fitted}
    )


def _progress(found: Comparison, share_of_step: float, doing: str) -> Progress:
    """A step for each model, and one for the explanation."""
    return Progress((len(found.outcomes) + share_of_step) / (len(found.request.models) + 1), doing)


def final_fit(
    model: Model, parameters: Parameters, chosen: Trial, split: Split, map_: Map = map
) -> Fitted:
    """The same arguments give the same model, so it can be fitted again instead of being kept."""
    rows = split.sample(split.train_rows, model.max_rows)
    fitted = Encoded.of(model, split.dataset.with_rows(rows)).fit(parameters, split.seed, THREADS)
    if chosen.calibration and len(rows) > tuning_rows(split, model):
        # Margins change with the number of rows, so they are taken from fits as large as this one.
        folds = split.tuning_folds()
        folds = [
            (split.sample(fitting, model.max_rows), split.sample(unseen, 2 * CALIBRATION_ROWS))
            for fitting, unseen in folds[: 1 + CALIBRATION_ROWS // len(folds[0][1])]
        ]
        [[chosen]] = cross_validate(model, [parameters], split.dataset, folds, split.seed, map_)
    return replace(fitted, calibration=chosen.calibration)


def compare_and_explain(dataset: Dataset, request: Request) -> Iterator[Progress | Comparison]:
    """The Compare page's job."""
    for found in score_models(dataset, request):
        yield found if isinstance(found, Progress) else replace(found, models={})
    assert isinstance(found, Comparison)
    yield _progress(found, 0, "Explaining the models")
    models = {outcome.title: found.models[outcome.title] for outcome in found.contenders}
    with parallel_map() as map_:
        explanation = explain(models, capped_split(dataset, request), map_)
    yield replace(found, models={}, explanation=explanation)
