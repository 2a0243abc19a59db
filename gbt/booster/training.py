"""Run the stage loop a few stages at a time, so that a fit can report, stop early or be stopped."""

from collections.abc import Iterator

import numpy as np

from gbt.booster.binning import distinct_bins, quantile_bins, to_bins
from gbt.booster.boosting import boost
from gbt.booster.losses import LOG_LOSS
from gbt.booster.state import Rules, new_share, new_team
from gbt.booster.team import meeting_places, team_size, threads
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
    size = 1 if rules.steps_read_rows else team_size(n_jobs, X.size)
    first_scores = np.exp(baseline) if rules.loss == LOG_LOSS else baseline
    parts = [slice(member, None, size) for member in range(size)]
    most_nodes = len(baseline) * (2 * rules.max_leaves - 1)
    work = X.size * len(baseline) * min(rules.max_depth, 20) * (8 if rules.exact else 1)
    batch = max(1, min(WORK_PER_BATCH // work, NODES_PER_BATCH // most_nodes, longest_batch))

    with meeting_places(size) as locks, threads(size) as each:
        if rules.exact:
            bins, *binned = distinct_bins(X, is_categorical)
        else:
            bins = quantile_bins(X, is_categorical, max_bins, each)
            binned = each(lambda own: to_bins(X[own], bins), parts)
        team = new_team(bins, locks, rules)
        shares = [
            new_share(member, binned[member], target[own], weights[own], first_scores, rules)
            for member, own in enumerate(parts)
        ]
        for first in range(0, n_stages, batch):
            count = min(batch, n_stages - first)
            # Allocated here: a thread that failed on its own would leave the others waiting.
            nodes = np.zeros((size, count * most_nodes), NODE)
            starts = np.zeros((size, count * len(baseline) + 1), np.int64)
            calls = [(shares[m], team, rules, first, nodes[m], starts[m]) for m in range(size)]
            each(lambda arguments: boost(*arguments), calls)
            yield Trees(nodes[0, : starts[0, -1]], starts[0], X.shape[1])
