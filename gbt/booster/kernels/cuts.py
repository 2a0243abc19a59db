"""The best split of a node: list each feature's occupied bins, and try a cut after every one."""

import numpy as np

from gbt.booster.draws import draw_columns, draw_cut, mixed
from gbt.booster.formulas import gain, worth
from gbt.booster.kernels.bins import MISSING, bin_and_row
from gbt.booster.kernels.categories import gain_by_chance, mark_left_categories, sort_categories
from gbt.booster.kernels.compiler import inlined, kernel
from gbt.booster.kernels.histograms import (
    complete_histograms,
    inherit_occupied_bins,
    list_occupied_bins,
    sum_own_rows,
)
from gbt.booster.kernels.intrinsics import keep_apart
from gbt.booster.kernels.sums import Scale, count_of, hessian_of
from gbt.booster.kernels.threads import SEARCHED, SUMMED, meet
from gbt.booster.kernels.workspace import Cuts, Residuals, Rules, Team, Workspace, gain_unit
from gbt.booster.monotonic import cost_of_bounds

#: Cuts this close in worth are equal but for rounding. The first of them wins.
TIE = 1e-14


@inlined
def find_best_splits(
    residuals: Residuals, rules: Rules, work: Workspace, seed: int, smaller: int, larger: int
) -> None:
    """Find the best split of two sibling leaves. For the root, both slots are the same.

    Each thread sums its own rows, and then searches its own features.
    """
    team, counts, span = work.team, work.bins.counts, work.spans[work.open_leaves[smaller]]
    both = smaller != larger and count_of(span["total"][1], rules.scale) >= 2 * rules.min_rows
    work.open_splits[smaller]["gain"] = 0.0
    if not rules.exact:
        rows = work.rows[span["start"] : span["stop"]]
        sum_own_rows(work.histograms, team, counts, rows, residuals.pairs, smaller)
    for leaf in range(1 + both if rules.n_tried < len(counts) else 0):
        node = work.open_leaves[smaller if leaf else larger]
        draw_columns(work.is_tried[leaf], rules.n_tried, mixed(seed, node))
    meet(team.locks[SUMMED], team.member, team.naps)

    for own, feature in enumerate(range(team.member, len(counts), team.size)):
        if not rules.exact:
            complete_histograms(work.histograms, team, own, counts[feature], smaller, larger)
        for leaf in range(int(both), -1, -1):  # The larger is last: it overwrites its parent.
            slot = smaller if leaf else larger
            span, candidate = work.spans[work.open_leaves[slot]], team.candidates[feature, leaf]
            candidate["feature"], candidate["worth"] = feature, -np.inf
            if not work.is_tried[leaf, feature]:
                if not rules.exact:
                    inherit_occupied_bins(work.histograms, own, slot, larger)
                continue
            if rules.exact:
                entries = work.in_order[feature, span["start"] : span["stop"]]
                size = _list_distinct_values(work.cuts, entries, residuals.pairs)
            else:
                size = list_occupied_bins(work.cuts, work.histograms, own, slot, larger)
            is_categorical = work.bins.is_categorical[feature]
            node_seed = mixed(seed, work.open_leaves[slot]) if rules.draws_cuts else 0
            _find_split(work.cuts, size, is_categorical, rules, team, span, node_seed, candidate)
    meet(team.locks[SEARCHED], team.member, team.naps)

    min_gain = rules.min_gain / gain_unit(residuals, rules.scale) if rules.min_gain else 0.0
    for leaf in range(1 + both):
        candidates, best, slot = team.candidates[:, leaf], 0, smaller if leaf else larger
        for feature in range(len(counts)):
            if candidates[feature]["worth"] > candidates[best]["worth"] * (1 + TIE):
                best = feature
        work.open_splits[slot] = candidates[best]
        work.open_splits[slot]["gain"] = _gain_of(candidates[best], rules, min_gain)
    for part in range(2 if smaller == larger else 0):  # The root has no parent to tell its sums.
        work.spans[0]["total"][part] = work.open_splits[0]["total"][part]


@inlined
def _gain_of(split: np.void, rules: Rules, min_gain: float) -> float:
    """Zero if the split is not to be made."""
    R, H = float(split["total"][0]), float(hessian_of(split["total"][1], rules.scale))
    R_left, H_left = float(split["left"][0]), float(hessian_of(split["left"][1], rules.scale))
    surplus = gain(R_left, H_left, R, H, rules.l2 * rules.scale.hessian, min_gain) - split["costs"]
    return surplus + min_gain if 0 < TIE * split["worth"] < surplus else 0.0


@kernel
def _list_distinct_values(cuts: Cuts, entries: np.ndarray, pairs: np.ndarray) -> int:
    """The exact algorithm's stand-in for a histogram: a pass over the node's sorted rows."""
    bins, residuals, packed = cuts.bins, cuts.residuals, cuts.packed
    bins[0], residuals[0], packed[0] = MISSING, 0, 0
    residual_sum, packed_sum, last, previous = 0, 0, np.uint64(0), np.uint32(MISSING)
    for entry in entries:
        bin_, row = bin_and_row(entry)
        residual_sum += pairs[2 * row]
        packed_sum += pairs[2 * row + 1]
        # A row that is not in this stage's subsample offers no threshold.
        bin_ = bin_ if pairs[2 * row + 1] != 0 else previous
        last += np.uint64(bin_ != previous)
        bins[last], residuals[last], packed[last] = bin_, residual_sum, packed_sum
        previous = bin_
    return int(np.int64(last)) + 1


@inlined
def _find_split(
    cuts: Cuts,
    size: int,
    is_categorical: bool,
    rules: Rules,
    team: Team,
    span: np.void,
    node_seed: int,
    split: np.void,
) -> None:
    residuals, packed, scale = cuts.residuals, cuts.packed, rules.scale
    if is_categorical:
        sort_categories(cuts, size, rules.category_smoothing, scale)
    total_residual, total_packed = residuals[size - 1], packed[size - 1]
    split["total"][0], split["total"][1] = total_residual, total_packed
    split["worth"] = split["costs"] = 0.0
    direction = rules.directions[split["feature"]] if len(rules.directions) else 0
    is_bound = direction != 0 or span["lower"] > -np.inf or span["upper"] < np.inf

    l2 = rules.l2 * scale.hessian
    # The running sums begin with the missing values; taking them out sends those right.
    has_missing = packed[0] != 0
    for missing_right in range(1 + has_missing):
        moved_residual, moved_packed = missing_right * residuals[0], missing_right * packed[0]
        moved, cost = (moved_residual, moved_packed), 0.0
        first, stop = _allowed_cuts(packed, size, rules, moved_packed)
        if rules.draws_cuts and first < stop:
            first = draw_cut(first, stop, node_seed, split["feature"])
            stop = first + 1
        if is_bound:
            cut, found, cost = _best_bound_cut(
                cuts, first, stop, size, l2, scale, moved, direction, span
            )
        else:
            cut, found = _best_cut(cuts, first, stop, size, l2, scale, moved)
        if found > split["worth"] * (1 + TIE):
            split["worth"], split["costs"] = found, cost
            split["left"][0] = residuals[cut] - moved_residual
            split["left"][1] = left_packed = packed[cut] - moved_packed
            split["last_left_bin"] = cuts.bins[cut]
            split["first_right_bin"] = cuts.bins[cut + 1] if cut + 1 < size else MISSING
            # Where training saw no missing value, one will follow the majority.
            left_is_larger = 2 * count_of(left_packed, scale) > count_of(total_packed, scale)
            split["missing_left"] = not missing_right if has_missing else left_is_larger
            if is_categorical:
                mark_left_categories(cuts.bins[:size], cut, split)

    by_chance = gain_by_chance(team, size - 1, rules) if is_categorical else 0.0
    split["costs"] += by_chance * rules.usual_weight
    split["worth"] -= by_chance * rules.usual_weight


@kernel
def _is_too_small(packed: int, rules: Rules) -> np.bool:
    has_few = count_of(packed, rules.scale) < rules.min_rows
    return has_few | (hessian_of(packed, rules.scale) <= rules.min_hessian * rules.scale.hessian)


@inlined
def _allowed_cuts(
    packed: np.ndarray, size: int, rules: Rules, moved_packed: int
) -> tuple[int, int]:
    """The range of cuts that leave enough on both sides."""
    first, stop, total_packed = 1, size, packed[size - 1]
    while first < stop and _is_too_small(packed[first] - moved_packed, rules):
        first += 1
    while first < stop and _is_too_small(total_packed - packed[stop - 1] + moved_packed, rules):
        stop -= 1
    return first, stop


@kernel
def _best_cut(
    cuts: Cuts, first: int, stop: int, size: int, l2: float, scale: Scale, moved: tuple[int, int]
) -> tuple[int, float]:
    """The last entry to go left, and the worth of the two leaves that this makes."""
    keep_apart()
    residuals, packed = cuts.residuals, cuts.packed
    total_residual, total_packed = residuals[size - 1], packed[size - 1]
    moved_residual, moved_packed = moved
    residuals, packed, worths = residuals[first:stop], packed[first:stop], cuts.worths
    H = float(hessian_of(total_packed, scale))
    best_bits = np.int64(0)
    for cut in range(len(packed)):
        left = residuals[cut] - moved_residual
        # Signs vanish in the squares, and unsigned numbers turn into floats faster.
        R_left, R_right = float(np.uint64(abs(left))), float(np.uint64(abs(total_residual - left)))
        H_left = float(hessian_of(packed[cut] - moved_packed, scale))
        worths[cut] = worth(R_left, H_left, l2) + worth(R_right, H - H_left, l2)
        # Positive floats sort as their bits do, and a maximum of integers vectorises.
        best_bits = max(best_bits, np.float64(worths[cut]).view(np.int64))

    good_enough = np.int64(best_bits).view(np.float64) * (1 - TIE)
    for cut in range(len(packed)):
        if worths[cut] >= good_enough:
            return first + cut, worths[cut]
    return 0, 0.0


@kernel
def _best_bound_cut(
    cuts: Cuts,
    first: int,
    stop: int,
    size: int,
    l2: float,
    scale: Scale,
    moved: tuple[int, int],
    direction: int,
    span: np.void,
) -> tuple[int, float, float]:
    """The same under a monotonic constraint, and what that took off the worth."""
    R, H = float(cuts.residuals[size - 1]), float(hessian_of(cuts.packed[size - 1], scale))
    best, best_worth, best_cost = 0, 0.0, 0.0
    for cut in range(first, stop):
        R_left = float(cuts.residuals[cut] - moved[0])
        H_left = float(hessian_of(cuts.packed[cut] - moved[1], scale))
        # The last cut only sets the missing values apart, which may go either way.
        cost = cost_of_bounds(R_left, H_left, R, H, l2, direction * (cut < size - 1), span)
        found = worth(R_left, H_left, l2) + worth(R - R_left, H - H_left, l2) - cost
        if found > best_worth * (1 + TIE):
            best, best_worth, best_cost = cut, found, cost
    return best, best_worth, best_cost
