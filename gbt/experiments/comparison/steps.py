"""The comparison itself, step by step: tune, fit and score each model, and later explain them."""

import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, ThreadPoolExecutor, wait
from dataclasses import replace
from time import perf_counter

import numpy as np

from gbt.data.dataset import Dataset
from gbt.data.split import Split
from gbt.experiments.comparison.bootstrap import resample_scores
from gbt.experiments.comparison.explanation import Explanation, explain
from gbt.experiments.comparison.plan import (
    NOTHING_KNOWN,
    Known,
    Request,
    capped,
    capped_split,
    model_notes,
    plan_notes,
    tuning_rows,
)
from gbt.experiments.comparison.results import Comparison, Outcome
from gbt.experiments.progress import Progress
from gbt.models.fitted import THREADS, Encoded, Fitted, Map, parallel_map
from gbt.models.race import race
from gbt.models.registry import MODELS, OWN_TITLE, Model, Parameters
from gbt.models.search import Trial, Tuned, Validation, cross_validate, families_of, try_all

#: Enough unseen rows to turn margins into probabilities.
CALIBRATION_ROWS = 600
#: Of a model's progress bar; the rest is its final fit.
TUNING_SHARE = 0.8
SECONDS_BETWEEN_REPORTS = 0.2


def score_models(
    dataset: Dataset, request: Request, known: Known = NOTHING_KNOWN
) -> Iterator[Progress | Comparison]:
    """The Compare page's job. Fitted models can be large, so they stay behind."""
    for step in score_split(capped_split(dataset, request), request, known):
        yield step if isinstance(step, Progress) else replace(step, models={})


def score_split(
    split: Split, request: Request, known: Known = NOTHING_KNOWN
) -> Iterator[Progress | Comparison]:
    """The comparison so far, after each model. The last one has every model's scores."""
    split = capped(split)
    dataset, train, test = split.dataset, split.train_rows, split.test_rows
    target, groups = dataset.target[test], split.records[test]
    found = Comparison(request, dataset.classes, train, test, target, groups, plan_notes(split))
    outcomes = {name: known.outcome(name, request) for name in request.models}
    if had := tuple(filter(None, outcomes.values())):
        yield (found := replace(found, outcomes=had))
    progress = {name: Progress(1.0) for name in outcomes if outcomes[name]}
    is_wanted = threading.Event()

    def score(name: str) -> tuple[Outcome, Fitted]:
        for step in _score(found, name, split, map_):
            if not is_wanted.is_set():
                raise CancelledError
            if isinstance(step, Progress):
                progress[name] = step
        progress[name] = Progress(1.0)
        assert not isinstance(step, Progress)
        return step

    # Two at a time: while one model waits on a single fit, the other keeps the cores busy.
    with parallel_map() as map_, ThreadPoolExecutor(min(THREADS, 2)) as side_by_side:
        is_wanted.set()
        running = {side_by_side.submit(score, name) for name in outcomes if not outcomes[name]}
        try:
            while running:
                done, running = wait(running, SECONDS_BETWEEN_REPORTS, FIRST_COMPLETED)
                for outcome, fitted in (future.result() for future in done):
                    outcomes[outcome.name] = outcome
                    finished = tuple(filter(None, outcomes.values()))
                    models = found.models | {outcome.title: fitted}
                    yield (found := replace(found, outcomes=finished, models=models))
                if running:
                    steps = list(progress.values())
                    share = sum(step.share for step in steps) / len(outcomes)
                    yield Progress(share, next((step.doing for step in steps if step.doing), ""))
        finally:
            is_wanted.clear()


def _score(
    found: Comparison, name: str, split: Split, map_: Map
) -> Iterator[Progress | tuple[Outcome, Fitted]]:
    model, started = found.request.model(name), perf_counter()
    title = model.title_for(split.dataset.is_regression)
    yield Progress(0, f"{title}: tuning")
    for step in search(model, split, found.request.full_grid, map_):
        if isinstance(step, Progress):
            yield Progress(TUNING_SHARE * step.share, f"{title}: {step.doing}")
    assert isinstance(step, Tuned) and step.chosen and step.parameters is not None
    yield Progress(TUNING_SHARE, f"{title}: final fit")
    tuned = perf_counter()
    fitted = final_fit(model, step.parameters, step.chosen, split, map_)
    trained = perf_counter()
    predicted = fitted.predict(split.test.features, map_)
    outcome = Outcome(
        name,
        title,
        step.parameters,
        step.trials,
        step.chosen,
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
    yield outcome, fitted


def search(model: Model, split: Split, is_full: bool, map_: Map) -> Iterator[Progress | Tuned]:
    """The one search. It sees only the training rows."""
    dataset, train = split.dataset, split.train
    # Even copies are judged among them alone, so that `gbt.tune` deals the same folds.
    copies = np.zeros_like(split.copies)
    copies[split.train_rows] = train.copies
    folds = replace(split, copies=copies).tuning_folds(tuning_rows(split, model))
    grid = model.grid(train, is_full)
    validation = Validation(model, dataset, folds, split.seed, map_, grid.doubt)
    n_families = len(families_of(grid.candidates))
    for step in (try_all if is_full and model.full else race)(validation, grid):
        if step.chosen:
            yield replace(step, parameters=grid.finish(step.chosen.parameters, len(folds[0][0])))
            continue
        tried = min(len(families_of(trial.parameters for trial in step.trials)), n_families)
        furthest = max(trial.n_folds for trial in step.trials)
        share = 0.6 * tried / n_families + 0.4 * furthest / len(folds) * (tried == n_families)
        doing = f"tried {tried} of {n_families} settings"
        yield Progress(share, doing if tried < n_families else "testing the best on more folds")
        yield step


def tune_booster(split: Split) -> Iterator[Progress | Tuned]:
    """The Tuning page's job: the booster's part of a comparison on this split."""
    model, split = MODELS["boosting"], capped(split)
    with parallel_map() as map_:
        for step in search(model, split, False, map_):
            if isinstance(step, Tuned) and step.chosen and step.parameters:
                fitted = final_fit(model, step.parameters, step.chosen, split, map_)
                yield replace(step, test_scores=fitted.scores(split.test))
            else:
                yield step


def final_fit(
    model: Model, parameters: Parameters, chosen: Trial, split: Split, map_: Map = map
) -> Fitted:
    """The same arguments give the same model, so it can be fitted again instead of being kept."""
    rows = split.sample(split.train_rows, model.max_rows)
    fitted = Encoded.of(model, split.dataset.with_rows(rows)).fit(parameters, split.seed, THREADS)
    is_ranked_by_loss = len(split.dataset.classes) > 2
    if chosen.calibration and is_ranked_by_loss and len(rows) > tuning_rows(split, model):
        # Margins widen a little with more rows, so they are taken from fits as large as this one.
        folds = split.tuning_folds()
        folds = [
            (split.sample(fitting, model.max_rows), split.sample(unseen, 5 * CALIBRATION_ROWS))
            for fitting, unseen in folds[: 1 + CALIBRATION_ROWS // len(folds[0][1])]
        ]
        [[chosen]] = cross_validate(model, [parameters], split.dataset, folds, split.seed, map_)
    return replace(fitted, calibration=chosen.calibration)


def refit(outcome: Outcome, split: Split, request: Request, map_: Map = map) -> Fitted:
    """The very model that was scored."""
    return final_fit(request.model(outcome.name), outcome.parameters, outcome.chosen, split, map_)


def explain_models(
    dataset: Dataset, request: Request, known: Known
) -> Iterator[Progress | Explanation]:
    """A job for when someone looks: explains the known outcomes, but none a second time."""
    split, earlier = capped_split(dataset, request), known.explanation
    asked = (known.outcome(name, request) for name in request.models[1:])
    outcomes = {outcome.title: outcome for outcome in asked if outcome}
    # Nothing says with which settings an earlier booster of one's own was explained.
    done = set(earlier.importance) - {OWN_TITLE} if earlier else set()
    models: dict[str, Fitted] = {}
    with parallel_map() as map_:
        for title in (missing := [title for title in outcomes if title not in done]):
            yield Progress(0.5 * len(models) / len(missing), "Explaining the models")
            models[title] = refit(outcomes[title], split, request, map_)
        yield Progress(0.5, "Explaining the models")
        explanation = explain(models, split, map_, earlier) if models else earlier
    if explanation:
        yield explanation.of(list(outcomes))
