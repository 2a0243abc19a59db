"""The best way to split one node on one feature, given the sums in its occupied bins.

Both algorithms list those bins in `share.occupied`, with running sums in `share.running`.
Entry 0 is always the bin of missing values, even when it is empty.
"""

import numpy as np

from gbt.booster.binning import MISSING
from gbt.booster.categories import gain_by_chance, mark_left_categories, sort_categories
from gbt.booster.compiling import inlined, kernel
from gbt.booster.state import Rules, Share, Team
from gbt.booster.sums import count_of, hessian_of

#: Scores this close are equal but for rounding. The first of them wins.
TIE = 1e-14


@inlined
def find_split(share: Share, team: Team, rules: Rules, size: int, split: np.void) -> None:
    is_categorical = team.bins.is_categorical[split["feature"]]
    residuals, packed, scale = share.running[0], share.running[1], rules.scale
    if is_categorical:
        sort_categories(share, rules, size)
    total_residual, total_packed = residuals[size - 1], packed[size - 1]
    split["total"][0], split["total"][1] = total_residual, total_packed
    split["score"] = split["gain"] = 0.0

    # The running sums begin with the missing values; taking them out sends those right.
    has_missing = packed[0] != 0
    for missing_right in range(1 + has_missing):
        moved_residual, moved_packed = missing_right * residuals[0], missing_right * packed[0]
        cut, score = _best_cut(share, rules, size, moved_residual, moved_packed)
        if score > split["score"] * (1 + TIE):
            split["score"] = score
            split["left"][0] = residuals[cut] - moved_residual
            split["left"][1] = left_packed = packed[cut] - moved_packed
            split["last_left_bin"] = share.occupied[cut]
            split["first_right_bin"] = share.occupied[cut + 1] if cut + 1 < size else MISSING
            # Where training saw no missing value, one will follow the majority.
            left_is_larger = 2 * count_of(left_packed, scale) > count_of(total_packed, scale)
            split["missing_left"] = not missing_right if has_missing else left_is_larger
            if is_categorical:
                mark_left_categories(share.occupied[:size], cut, split)

    if is_categorical:
        split["score"] -= gain_by_chance(team, rules, size - 1)
    hessian = hessian_of(total_packed, scale) + rules.l2 * scale.hessian
    gain = split["score"] - float(total_residual) ** 2 / hessian
    if gain > TIE * split["score"]:
        split["gain"] = gain


@kernel
def _is_big_enough(packed: int, rules: Rules) -> np.bool:
    enough_rows = count_of(packed, rules.scale) >= rules.min_rows
    return enough_rows & (hessian_of(packed, rules.scale) > rules.min_hessian * rules.scale.hessian)


@inlined
def _best_cut(
    share: Share, rules: Rules, size: int, moved_residual: int, moved_packed: int
) -> tuple[int, float]:
    """The last entry to go left, and its score: G² / (H + l2), summed over both children."""
    residuals, packed, scale = share.running[0], share.running[1], rules.scale
    total_residual, total_packed = residuals[size - 1], packed[size - 1]
    first, stop = 1, size
    while first < stop and not _is_big_enough(packed[first] - moved_packed, rules):
        first += 1
    while first < stop and not _is_big_enough(
        total_packed - packed[stop - 1] + moved_packed, rules
    ):
        stop -= 1

    residuals, packed, scores = residuals[first:stop], packed[first:stop], share.cut_scores
    l2, total_hessian = rules.l2 * scale.hessian, float(hessian_of(total_packed, scale))
    best_bits = np.int64(0)
    for cut in range(len(packed)):
        left = residuals[cut] - moved_residual
        # Signs vanish in the squares, and unsigned numbers turn into floats faster.
        left_g, right_g = float(np.uint64(abs(left))), float(np.uint64(abs(total_residual - left)))
        left_h = float(hessian_of(packed[cut] - moved_packed, scale))
        left_h, right_h = left_h + l2, total_hessian - left_h + l2
        scores[cut] = (left_g**2 * right_h + right_g**2 * left_h) / (left_h * right_h)
        # Positive floats sort as their bits do, and a maximum of integers vectorises.
        best_bits = max(best_bits, np.float64(scores[cut]).view(np.int64))

    good_enough = np.int64(best_bits).view(np.float64) * (1 - TIE)
    for cut in range(len(packed)):
        if scores[cut] >= good_enough:
            return first + cut, scores[cut]
    return 0, 0.0
