"""Run the stage loop a few stages at a time, so that a fit can report, stop early or be stopped."""

from collections.abc import Iterator

import numpy as np

from gbt.booster.binning import distinct_bins, quantile_bins, to_bins
from gbt.booster.boosting import boost
from gbt.booster.losses import LOG_LOSS
from gbt.booster.state import Rules, new_share, new_team
from gbt.booster.team import division_of_work, meeting_places, team_size, threads
from gbt.booster.trees import NODE, Trees

#: Cells visited between two reports: some tens of milliseconds.
WORK_PER_BATCH = 60_000_000
NODES_PER_BATCH = 50_000


def train(
    X: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    is_categorical: np.ndarray,
    baseline: np.ndarray,
    rules: Rules,
    *,
    n_stages: int,
    longest_batch: int,
    max_bins: int,
    n_jobs: int | None,
) -> Iterator[Trees]:
    """Yield the trees of `n_stages` stages, in batches."""
    most_threads = 1 if rules.exact else team_size(n_jobs, X.size)
    with threads(most_threads) as each:
        if rules.exact:
            bins, *binned = distinct_bins(X, is_categorical)
            size, n_parts = 1, 1
        else:
            bins = quantile_bins(X, is_categorical, max_bins, each)
            size, n_parts = division_of_work(most_threads, rules, bins)
            binned = [to_bins(X[part::n_parts], bins, each) for part in range(n_parts)]

    first_scores = np.exp(baseline) if rules.loss == LOG_LOSS else baseline
    most_nodes = len(baseline) * (2 * rules.max_leaves - 1)
    work = X.size * len(baseline) * min(rules.max_depth, 20) * (8 if rules.exact else 1)
    batch = max(1, min(WORK_PER_BATCH // work, NODES_PER_BATCH // most_nodes, longest_batch))

    with meeting_places(size) as locks, threads(size) as each:
        team = new_team(bins, locks, n_parts)
        parts = [(binned[p], target[p::n_parts], weights[p::n_parts]) for p in range(n_parts)]
        shares = [new_share(team, m, *parts[m % n_parts], first_scores, rules) for m in range(size)]
        for first in range(0, n_stages, batch):
            count = min(batch, n_stages - first)
            # Allocated here: a thread that failed on its own would leave the others waiting.
            nodes = np.zeros((size, count * most_nodes), NODE)
            starts = np.zeros((size, count * len(baseline) + 1), np.int64)
            calls = [(shares[m], team, rules, first, nodes[m], starts[m]) for m in range(size)]
            each(lambda arguments: boost(*arguments), calls)
            yield Trees(nodes[0, : starts[0, -1]], starts[0], X.shape[1])
