"""Run the stage loop a few stages at a time.

Between batches a fit can report, stop, or change its number of threads.
"""

from collections.abc import Iterator
from time import perf_counter, thread_time
from typing import Any, NamedTuple

import numpy as np

from gbt.booster.cores import SHORTAGE, division_of_work, free_cores, most_threads, team_size
from gbt.booster.inputs import Sample
from gbt.booster.kernels.bins import Bins, distinct_bins, quantile_bins, to_bins
from gbt.booster.kernels.staged_loss import Answers, new_answers, total_loss
from gbt.booster.kernels.threads import Each, meeting_places, threads
from gbt.booster.kernels.workspace import (
    Rows,
    Rules,
    Team,
    Workspace,
    new_rows,
    new_team,
    new_workspace,
)
from gbt.booster.losses import Loss
from gbt.booster.stages import boost
from gbt.booster.trees import NODE

#: Cells visited between two reports: some tens of milliseconds.
WORK_PER_BATCH = 60_000_000
NODES_PER_BATCH = 50_000
#: A new team's first batch is this much shorter, so that a shortage of cores is noticed soon.
TRIAL = 16
#: A team is replaced only if it has worked, and would work, for this many times its setting up.
PAYBACK = 5


class Batch(NamedTuple):
    nodes: np.ndarray
    #: The training loss after each stage, if it is recorded. The first batch starts with stage 0.
    losses: np.ndarray


class Share(NamedTuple):
    """What one thread works on."""

    rows: Rows
    work: Workspace
    answers: Answers


class Training:
    """Gives a model's trees in batches of whole stages, the same with any number of threads."""

    def __init__(
        self, model: Any, loss: Loss, rules: Rules, sample: Sample, record_loss: bool
    ) -> None:
        self.loss, self.rules, self.sample, self.record_loss = loss, rules, sample, record_loss
        self.n_stages, self.n_done = int(model.n_estimators), 0
        X, baseline = sample.X, model.baseline_
        first_scores = np.exp(baseline) if loss.has_classes else baseline
        self.scores = np.broadcast_to(first_scores[:, None], (len(baseline), len(X)))
        self.nodes_per_stage = len(baseline) * (2 * rules.max_leaves - 1)
        self.most_threads = 1 if rules.exact else most_threads(model.n_jobs, X.size)
        self.minds_others = model.n_jobs is None and self.most_threads > 1
        self.n_cores = free_cores() if self.minds_others else self.most_threads
        self.bins: Bins
        if rules.exact:
            self.bins, self.in_order = distinct_bins(X, model._is_categorical())
        else:
            with threads(team_size(model.n_jobs, X.size)) as each:
                self.bins = quantile_bins(X, model._is_categorical(), model.max_bins, each)

    def batches(self, longest: int) -> Iterator[Batch]:
        cells = self.sample.X.size * len(self.scores) * min(self.rules.max_depth, 20)
        by_work = WORK_PER_BATCH // (cells * (8 if self.rules.exact else 1))
        longest = max(1, min(by_work, NODES_PER_BATCH // self.nodes_per_stage, longest))
        while self.n_done < self.n_stages:
            size, n_parts = self._division()
            is_on_trial = self.minds_others and size > 1
            length = min(by_work // TRIAL + 1, longest) if is_on_trial else longest
            with meeting_places(size) as locks, threads(size) as each:
                began, first = perf_counter(), self.n_done
                shares = self._share_out(new_team(locks, n_parts, len(self.bins.counts)), each)
                ready = perf_counter()
                while self.n_done < self.n_stages:
                    yield self._run(shares, length, each)
                    length, worked = min(3 * length, longest), perf_counter() - ready
                    to_come = worked * (self.n_stages - self.n_done) / (self.n_done - first)
                    if min(worked, to_come) > PAYBACK * (ready - began) and self._is_misfit(size):
                        self._collect_scores(shares[:n_parts])
                        break

    def _division(self) -> tuple[int, int]:
        most, n_trees = min(self.most_threads, self.n_cores), self.n_stages * len(self.scores)
        return division_of_work(most, self.rules, self.bins, n_trees)

    def _is_misfit(self, size: int) -> bool:
        """Whether cores have come free, or run short, for a team of this size."""
        if not self.minds_others:
            return False
        self.n_cores = free_cores()  # This may count the team's own threads as busy.
        wanted, _ = self._division()
        return wanted > size or (wanted < size and SHORTAGE.is_recent())

    def _share_out(self, teams: list[Team], each: Each) -> list[Share]:
        X, target, weights = self.sample
        parts = [slice(part, None, teams[0].n_parts) for part in range(teams[0].n_parts)]
        binned = [
            self.in_order if self.rules.exact else to_bins(X[p], self.bins, each) for p in parts
        ]

        def share(team: Team) -> Share:
            own = parts[team.member % team.n_parts]
            work = new_workspace(team, self.bins, binned[own.start], self.rules)
            rows = new_rows(target[own], weights[own], self.scores[:, own], self.rules, work)
            scored = own if self.record_loss and team.member < team.n_parts else slice(0)
            answers = new_answers(
                target[scored], weights[scored], rows.scores, self.loss.has_classes
            )
            return Share(rows, work, answers)

        return each(share, teams)

    def _collect_scores(self, parts: list[Share]) -> None:
        self.scores = np.empty(self.scores.shape)
        for part, share in enumerate(parts):
            self.scores[:, part :: len(parts)] = share.rows.scores

    def _run(self, shares: list[Share], length: int, each: Each) -> Batch:
        stages = np.arange(self.n_done, min(self.n_done + length, self.n_stages))
        # Allocated here: a thread that failed on its own would leave the others waiting.
        nodes = np.zeros((len(shares), len(stages) * self.nodes_per_stage), NODE)
        losses = np.zeros((len(shares), len(stages) + 1))
        if self.n_done == 0:
            losses[:, 0] = [total_loss(share.answers) for share in shares]

        def run(member: int) -> tuple[int, float]:
            began, results = thread_time(), (nodes[member], losses[member, 1:])
            n_nodes = boost(self.loss, self.rules, *shares[member], stages, *results)
            return n_nodes, thread_time() - began

        began = perf_counter()
        outcomes = each(run, range(len(shares)))
        SHORTAGE.note(perf_counter() - began, [seconds for _, seconds in outcomes])
        totals = losses.sum(axis=0)[1 if self.n_done else 0 :]
        self.n_done += len(stages)
        means = totals / self.sample.weights.sum() if self.record_loss else totals[:0]
        return Batch(nodes[0, : outcomes[0][0]], means)
