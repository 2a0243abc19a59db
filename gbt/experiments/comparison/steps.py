"""The comparison itself, step by step: tune, fit and score each model, and later explain them."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from time import perf_counter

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
from gbt.models.registry import MODELS, OWN_TITLE, Model, Parameters
from gbt.models.search import Trial, Tuned, best_trial, cross_validate

#: Enough unseen rows to turn margins into probabilities.
CALIBRATION_ROWS = 2000
#: Of a model's progress bar; the rest is its final fit.
TUNING_SHARE = 0.8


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
    with parallel_map() as map_:
        for name in (name for name in outcomes if not outcomes[name]):
            outcome, fitted = yield from _score(found, name, split, map_)
            outcomes[name], models = outcome, found.models | {outcome.title: fitted}
            found = replace(found, outcomes=tuple(filter(None, outcomes.values())), models=models)
            yield found


def _score(
    found: Comparison, name: str, split: Split, map_: Map
) -> Generator[Progress, None, tuple[Outcome, Fitted]]:
    model, started = found.request.model(name), perf_counter()
    title = model.title_for(split.dataset.is_regression)

    def progress(share: float, doing: str) -> Progress:
        done = (len(found.outcomes) + share) / len(found.request.models)
        return Progress(done, f"{title}: {doing}")

    yield progress(0, "tuning")
    for step in tune(model, split, found.request.full_grid, map_):
        if isinstance(step, Progress):
            yield progress(TUNING_SHARE * step.share, step.doing)
    assert isinstance(step, Tuned) and step.chosen and step.parameters is not None
    yield progress(TUNING_SHARE, "final fit")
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
    return outcome, fitted


def tune(model: Model, split: Split, is_full: bool, map_: Map) -> Iterator[Progress | Tuned]:
    """The one search. It sees only the training rows."""
    dataset, grid = split.dataset, model.grid(split.dataset, is_full)
    folds, total = split.tuning_folds(tuning_rows(split, model)), len(grid.candidates)
    for trials in cross_validate(model, grid.candidates, dataset, folds, split.seed, map_, True):
        yield Progress(len(trials) / total, f"tried {len(trials)} of {total} settings")
        yield Tuned(plain := [replace(trial, out_of_fold=None) for trial in trials])
    chosen = best_trial(trials, len(dataset.classes))
    yield Tuned(plain, chosen, chosen.parameters | grid.final)


def tune_booster(split: Split) -> Iterator[Progress | Tuned]:
    """The Tuning page's job: the booster's part of a comparison on this split."""
    model, split = MODELS["boosting"], capped(split)
    with parallel_map() as map_:
        for step in tune(model, split, False, map_):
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
    if chosen.calibration and len(rows) > tuning_rows(split, model):
        # Margins change with the number of rows, so they are taken from fits as large as this one.
        folds = split.tuning_folds()
        folds = [
            (split.sample(fitting, model.max_rows), split.sample(unseen, 2 * CALIBRATION_ROWS))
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


def compare_and_explain(dataset: Dataset, request: Request) -> Iterator[Progress | Comparison]:
    for found in score_models(dataset, request):
        yield found
    assert isinstance(found, Comparison)
    for step in explain_models(dataset, request, Known(found.outcomes)):
        yield step if isinstance(step, Progress) else replace(found, explanation=step)
