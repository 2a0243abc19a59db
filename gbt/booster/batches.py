"""Run the stage loop a few stages at a time, so that a fit can report, stop early or be stopped."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gbt.booster.inputs import Sample
from gbt.booster.kernels.bins import distinct_bins, quantile_bins, to_bins
from gbt.booster.kernels.threads import division_of_work, meeting_places, team_size, threads
from gbt.booster.kernels.workspace import Rules, new_rows, new_team, new_workspace
from gbt.booster.losses import Loss
from gbt.booster.stages import boost
from gbt.booster.trees import NODE

#: Cells visited between two reports: some tens of milliseconds.
WORK_PER_BATCH = 60_000_000
NODES_PER_BATCH = 50_000


def train(
    model: Any, loss: Loss, rules: Rules, sample: Sample, longest_batch: int
) -> Iterator[np.ndarray]:
    """Yield the nodes of the model's trees, in batches of whole stages."""
    X, target, weights = sample
    baseline, is_categorical = model.baseline_, model._is_categorical()
    if rules.exact:
        bins, *binned = distinct_bins(X, is_categorical)
        size, n_parts = 1, 1
    else:
        with threads(most_threads := team_size(model.n_jobs, X.size)) as each:
            bins = quantile_bins(X, is_categorical, model.max_bins, each)
            size, n_parts = division_of_work(most_threads, rules, bins)
            binned = [to_bins(X[part::n_parts], bins, each) for part in range(n_parts)]

    most_nodes = len(baseline) * (2 * rules.max_leaves - 1)
    cells = X.size * len(baseline) * min(rules.max_depth, 20) * (8 if rules.exact else 1)
    batch = max(1, min(WORK_PER_BATCH // cells, NODES_PER_BATCH // most_nodes, longest_batch))

    with meeting_places(size) as locks, threads(size) as each:
        shares = []
        for team in new_team(locks, n_parts, X.shape[1]):
            own = slice(team.member % n_parts, None, n_parts)
            work = new_workspace(team, bins, binned[own.start], rules)
            shares.append((new_rows(target[own], weights[own], baseline, rules, work), work))
        for first in range(0, model.n_estimators, batch):
            stages = np.arange(first, min(first + batch, model.n_estimators))
            # Allocated here: a thread that failed on its own would leave the others waiting.
            nodes = np.zeros((size, len(stages) * most_nodes), NODE)
            calls = [(loss, rules, *shares[m], stages, nodes[m]) for m in range(size)]
            yield nodes[0, : each(lambda arguments: boost(*arguments), calls)[0]]
