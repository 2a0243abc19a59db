"""The comparison itself, step by step: tune, fit and score each model, then explain them."""

import time
from collections.abc import Iterator
from dataclasses import replace

from gbt.data.dataset import Dataset
from gbt.experiments.comparison.bootstrap import resample_scores
from gbt.experiments.comparison.explanation import explain
from gbt.experiments.comparison.plan import Plan, Request, make_plan
from gbt.experiments.comparison.results import Comparison, Outcome
from gbt.experiments.progress import Progress
from gbt.models.fitted import THREADS, Encoded, Fitted, Map, parallel_map
from gbt.models.metrics import metrics_for
from gbt.models.registry import MODELS, Grid, Model, Parameters
from gbt.models.search import Search, Trial, best_trial


def score_models(dataset: Dataset, request: Request) -> Iterator[Progress | Comparison]:
    """The comparison so far, after each model. The last one has every model's scores."""
    plan = make_plan(dataset, request)
    train, test = plan.split.train_rows, plan.split.test_rows
    target, groups = dataset.target[test], plan.split.records[test]
    found = Comparison(request, dataset.classes, train, test, target, groups, plan.notes)
    with parallel_map() as map_:
        for name in request.models:
            model, started, trials = MODELS[name], time.perf_counter(), []
            grid = model.grid(dataset, request.full_grid)
            folds = plan.tuning_folds(model.max_tuning_rows)
            title = model.title_for(dataset.is_regression)
            yield _progress(found, 0, f"{title}: tuning")
            search = Search(model, grid, dataset, folds, request.seed)
            for done, more in enumerate(search.run(map_), 1):
                trials += more
                total = len(grid.candidates)
                words = f"tried {done} of {total} settings" if done < total else "final fit"
                yield _progress(found, done / (total + 1), f"{title}: {words}")
            outcome, fitted = _finish(name, grid, trials, plan, started, map_)
            found = replace(
                found, outcomes=(*found.outcomes, outcome), models=found.models | {title: fitted}
            )
            yield found


def _progress(found: Comparison, share_of_step: float, doing: str) -> Progress:
    """A step for each model, and one for the explanation."""
    return Progress((len(found.outcomes) + share_of_step) / (len(found.request.models) + 1), doing)


def _finish(
    name: str, grid: Grid, trials: list[Trial], plan: Plan, started: float, map_: Map
) -> tuple[Outcome, Fitted]:
    model, split, dataset = MODELS[name], plan.split, plan.split.dataset
    chosen = best_trial(trials, len(dataset.classes))
    parameters, test = grid.final(chosen.parameters), split.test
    tuned = time.perf_counter()
    fitted = final_fit(model, parameters, chosen, plan, map_)
    trained = time.perf_counter()
    predicted = fitted.predict(test.features, map_)
    seconds = {
        "tune_seconds": tuned - started,
        "fit_seconds": trained - tuned,
        "predict_seconds": time.perf_counter() - trained,
    }
    title, metrics = model.title_for(dataset.is_regression), metrics_for(len(dataset.classes))
    limits = filter(None, [_row_limits(model, plan), model.caveat(fitted.estimator)])
    outcome = Outcome(
        name,
        title,
        parameters,
        trials,
        chosen,
        predicted,
        scores={metric.name: metric(test.target, predicted) for metric in metrics},
        resamples=resample_scores(metrics, test.target, predicted, split.records[split.test_rows]),
        seconds=seconds,
        notes=tuple(f"{title}: {limit}." for limit in limits),
    )
    return outcome, fitted


def final_fit(
    model: Model, parameters: Parameters, chosen: Trial, plan: Plan, map_: Map = map
) -> Fitted:
    """The same arguments give the same model, so it can be fitted again instead of being kept."""
    dataset, seed = plan.split.dataset, plan.split.seed
    rows = plan.split.sample(plan.split.train_rows, model.max_rows)
    fitted = Encoded.of(model, dataset.with_rows(rows)).fit(parameters, seed, THREADS)
    if chosen.calibration and len(rows) > plan.tuning_rows(model.max_tuning_rows):
        # Margins change with the number of rows, so those from tuning would mislead.
        folds = plan.calibration_folds(model.max_rows)
        [[chosen]] = Search(model, Grid([parameters]), dataset, folds, seed).run(map_)
    return replace(fitted, calibration=chosen.calibration)


def _row_limits(model: Model, plan: Plan) -> str:
    limits = []
    if (tuned := plan.tuning_rows(model.max_tuning_rows)) < plan.n_tuning:
        limits.append(f"tuned on {tuned:,} random rows of the folds")
    if model.max_rows and model.max_rows < len(plan.split.train_rows):
        limits.append(f"fitted to a subsample of {model.max_rows:,} training rows")
    return " and ".join(limits)


def compare_and_explain(dataset: Dataset, request: Request) -> Iterator[Progress | Comparison]:
    """The Compare page's job."""
    for found in score_models(dataset, request):
        yield found if isinstance(found, Progress) else replace(found, models={})
    assert isinstance(found, Comparison)
    yield _progress(found, 0, "Explaining the models")
    train, test = dataset.with_rows(found.train_rows), dataset.with_rows(found.test_rows)
    models = {outcome.title: found.models[outcome.title] for outcome in found.contenders}
    with parallel_map() as map_:
        explanation = explain(models, train, test, map_)
    yield replace(found, models={}, explanation=explanation)
