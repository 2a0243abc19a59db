"""The quick search: a few folds at a time, and only for the candidates that could still win."""

from collections.abc import Iterator, Sequence

import numpy as np

from gbt.models.metrics import LOG_LOSS, RMSE, ROC_AUC, Metric, metrics_for
from gbt.models.registry import Grid
from gbt.models.search import AUC_TIE, Family, Trial, Tuned, Validation, best_trial, families_of

#: Nobody is dropped before this many rows have been scored, or `FEWEST_CASES` of a rare class.
FEWEST_ROWS, FEWEST_CASES = 150, 25
#: Enough to choose a candidate, its number of trees, or a threshold between two classes.
ENOUGH_ROWS = 4000
#: A smaller share of the loss is not worth another fit.
LOSS_TIE = 0.003
#: Of the first round. Two go on from each later one.
MOST_SURVIVORS = 3
#: Trees beyond this multiple of a family's best number are not grown again.
SPARE_TREES = 2.5
RESAMPLES = 40


def race(validation: Validation, grid: Grid) -> Iterator[Tuned]:
    """Each family's best trial so far, after every fit. The last of these names the winner."""
    n_classes, families = len(validation.dataset.classes), families_of(grid.candidates)
    metric = (LOG_LOSS if n_classes else RMSE) if grid.by_loss else metrics_for(n_classes)[0]

    def best(trials: Sequence[Trial]) -> Trial:
        if metric is ROC_AUC:
            return best_trial(trials, n_classes)
        return min(trials, key=lambda trial: trial.loss)

    standing: dict[Family, Trial] = {}

    def run(families: list[Family], n_folds: int) -> Iterator[Tuned]:
        for family in validation.extend(families, n_folds):
            standing[family] = best(validation.trials(family))
            yield Tuned([trial.without_rows() for trial in standing.values()])

    def first_round(n_folds: int) -> Iterator[Tuned]:
        """The first family shows how many trees the table takes, which spares the others most."""
        first, *others = families
        if len(first.candidates) == 1 or not others:
            yield from run(families, n_folds)
            return
        yield from run([first], n_folds)
        whole = {family: family.candidates for family in others}
        for family in others:
            _trim(family, standing[first])
        yield from run(others, n_folds)
        cut_short = [
            family
            for family in others
            if family.candidates != whole[family]
            and standing[family].parameters in family.candidates[-2:]
        ]
        for family in cut_short:
            family.candidates, family.by_fold = whole[family], []
        if cut_short:
            yield from run(cut_short, n_folds)

    n_folds, most = _first_round(validation), MOST_SURVIVORS
    enough = _folds_to_reach(_rows_scored(validation), ENOUGH_ROWS)
    yield from first_round(n_folds)
    if latecomers := families_of(grid.beyond(best(list(standing.values())).parameters)):
        yield from run(latecomers, n_folds)
        families += latecomers
    while True:
        leader = best([standing[family] for family in families])
        if n_folds >= enough:
            break
        hopes = {family: _hope(standing[family], leader, metric, validation) for family in families}
        families = sorted((f for f in families if hopes[f] > 0), key=lambda f: -hopes[f])[:most]
        for family in families:
            _trim(family, standing[family])
        if len(families) == 1 and not _has_more_to_settle(families[0], leader, n_classes):
            break
        n_folds, most = n_folds + 1 if len(families) > 1 else enough, 2
        yield from run(families, n_folds)
    yield Tuned([trial.without_rows() for trial in standing.values()], leader)


def _rows_scored(validation: Validation) -> np.ndarray:
    return np.cumsum([len(unseen) for _, unseen in validation.folds])


def _folds_to_reach(counts: np.ndarray, enough: int) -> int:
    return min(int(np.searchsorted(counts, enough)) + 1, len(counts))


def _first_round(validation: Validation) -> int:
    data, n_folds = validation.dataset, _folds_to_reach(_rows_scored(validation), FEWEST_ROWS)
    if len(data.classes) != 2:
        return n_folds
    cases = [np.bincount(data.target[unseen], minlength=2) for _, unseen in validation.folds]
    return max(n_folds, _folds_to_reach(np.cumsum(cases, axis=0).min(axis=1), FEWEST_CASES))


def _has_more_to_settle(winner: Family, trial: Trial, n_classes: int) -> bool:
    """A number of trees, a calibration or a threshold needs unseen rows even without a rival."""
    return len(winner.candidates) > 1 or trial.calibration is not None or n_classes == 2


def _trim(family: Family, best: Trial) -> None:
    most = SPARE_TREES * max(best.parameters.get("n_estimators", 0), 20)
    family.candidates = [c for c in family.candidates if c.get("n_estimators", 0) <= most]


def _hope(trial: Trial, leader: Trial, metric: Metric, validation: Validation) -> float:
    """By how much more than a tie it would beat the leader, were it a standard error better."""
    if trial is leader:
        return np.inf
    assert trial.out_of_fold and leader.out_of_fold
    target = validation.dataset.target[leader.out_of_fold.rows]
    if metric is ROC_AUC and not np.ptp(target):
        return 0.0
    weights = np.random.default_rng(0).standard_exponential((RESAMPLES, len(target)))
    weights[0] = 1
    own, to_beat = (
        metric.weighted(target, validation.doubted(rows.predicted), weights)
        for rows in (trial.out_of_fold, leader.out_of_fold)
    )
    leads = metric.sign * (own - to_beat)
    return leads[0] + leads.std() - (AUC_TIE if metric is ROC_AUC else LOSS_TIE * to_beat[0])
