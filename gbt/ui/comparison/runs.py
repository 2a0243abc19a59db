"""The page's slow work. Each job is told what the visitor's earlier ones, or project, hold."""

from typing import Any

from gbt.data.dataset import Dataset
from gbt.experiments.comparison.explanation import Explanation
from gbt.experiments.comparison.outer_folds import KnownFolds, OuterComparison, score_outer_folds
from gbt.experiments.comparison.plan import Known, Request
from gbt.experiments.comparison.results import Comparison
from gbt.experiments.comparison.steps import explain_models, score_models
from gbt.projects.results import SavedResults
from gbt.ui.project.file import results_for
from gbt.ui.runtime import jobs
from gbt.ui.runtime.visitor import visitor
from gbt.ui.runtime.workers import Steps

KEPT = 6


def _earlier(steps: Steps[Any], dataset: Dataset, request: Request) -> list[Any]:
    """The results of kept jobs, finished or not, that differ only in which models they take."""
    results = []
    for job in visitor().work.jobs.values():
        key: Any = job.key
        if job.steps is steps and key[1] == dataset.digest and key[2].basis == request.basis:
            job.refresh()
            results.append(job.result)
    return [result for result in results if result is not None]


def _saved(dataset: Dataset, request: Request) -> SavedResults:
    saved, basis = results_for(dataset), request.basis
    return saved if saved and saved.basis == basis else SavedResults(basis, Known(), KnownFolds())


def compare(dataset: Dataset, request: Request) -> jobs.Job[Comparison]:
    sources = [_saved(dataset, request).known, *_earlier(score_models, dataset, request)]
    outcomes = [outcome for source in sources for outcome in source.outcomes]
    job = jobs.start(score_models, dataset, request, Known(outcomes), keep=KEPT)
    if job.is_running:  # Whatever these are working on is no longer in view.
        jobs.stop(explain_models, score_outer_folds)
    return job


def explain(found: Comparison, dataset: Dataset) -> jobs.Job[Explanation]:
    earlier = _earlier(explain_models, dataset, found.request)
    if saved := _saved(dataset, found.request).known.explanation:
        earlier.append(saved)
    fullest = max(earlier, key=lambda each: len(each.importance.columns), default=None)
    known = Known(found.outcomes, fullest)
    return jobs.start(explain_models, dataset, found.request, known, can_wait=True, keep=KEPT)


def repeat(dataset: Dataset, request: Request) -> jobs.Job[OuterComparison]:
    known = KnownFolds.of(_earlier(score_outer_folds, dataset, request))
    known = known if known.folds else _saved(dataset, request).folds
    return jobs.start(score_outer_folds, dataset, request, known, keep=KEPT)


def stop_repeating() -> None:
    jobs.stop(score_outer_folds)
