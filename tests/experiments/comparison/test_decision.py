from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import precision_score, recall_score

from gbt import compare
from gbt.data.generators import generate
from gbt.experiments.comparison.decision import Capacity, Costs, Decision, Threshold

SEEDS = st.integers(0, 1000)


def calibrated(rng, size, decimals=9):
    chance = rng.beta(1, 3, size).round(decimals).clip(1e-6, 1 - 1e-6)
    return rng.random(size) < chance, chance


def cost_at(threshold, costs, y, chance):
    called = chance > threshold
    return np.mean(costs.miss * (y & ~called) + costs.false_alarm * (~y & called))


@given(SEEDS, st.floats(0.01, 100), st.sampled_from([1, 9]))
def test_no_threshold_costs_less_than_the_chosen_one(seed, miss, decimals):
    rows, costs = calibrated(np.random.default_rng(seed), 40, decimals), Costs(miss, 1)
    least = min(cost_at(threshold, costs, *rows) for threshold in (0, *rows[1]))
    assert cost_at(costs.threshold(*rows), costs, *rows) == pytest.approx(least)


@given(SEEDS, st.integers(1, 40), st.sampled_from([1, 9]))
def test_a_capacity_is_used_as_fully_as_ties_allow(seed, cases, decimals):
    y, chance = calibrated(np.random.default_rng(seed), 40, decimals)
    counts = [np.sum(chance > threshold) for threshold in (0, *chance)]
    threshold = Capacity(cases / 40).threshold(y, chance)
    assert np.sum(chance > threshold) == max(count for count in counts if count <= cases)


@given(SEEDS, st.floats(0.05, 0.6))
def test_a_decision_matches_scikit_learn(seed, threshold):
    (y, chance), costs = calibrated(np.random.default_rng(seed), 300), Costs(5, 2)
    found, called = Decision.of(threshold, costs, y, chance, np.arange(300)), chance > threshold
    assert found.recall.value == pytest.approx(recall_score(y, called))
    assert found.lift.value == pytest.approx(precision_score(y, called) / y.mean())
    assert found.acted_on.value == pytest.approx(called.mean())
    assert found.cost.value == pytest.approx(cost := cost_at(threshold, costs, y, chance))
    assert found.saving.value == pytest.approx(cost_at(0.5, costs, y, chance) - cost)


@pytest.mark.parametrize("copies", [1, 4])
@pytest.mark.parametrize("hits", [0, 1, 30])
def test_recall_has_jeffreys_interval_which_copies_do_not_narrow(hits, copies):
    rows = np.repeat(np.arange(100), copies)
    recall = Decision.of(0.5, Threshold(), rows < 61, 1.0 * (rows < hits), rows).recall
    high = stats.beta(hits + 0.5, 61.5 - hits).ppf(0.975)
    assert recall.high == pytest.approx(high, abs=0.005)
    assert recall.low <= hits / 61


def test_intervals_cover_the_truth_about_as_often_as_they_claim():
    rng, costs = np.random.default_rng(0), Costs(5, 1)

    def decision(size):
        return Decision.of(0.2, costs, *calibrated(rng, size), np.arange(size))

    truth, samples = decision(200_000), [decision(250) for _ in range(300)]
    for name in ("cost", "saving", "recall", "lift"):
        _, low, high = np.array([getattr(sample, name) for sample in samples]).T
        value = getattr(truth, name).value
        assert 0.91 <= np.mean((low < value) & (value < high)) <= 0.98, name


@pytest.fixture(scope="module")
def result():
    return compare(generate("circle", 600))


def test_held_out_rows_have_no_say_in_the_threshold(result):
    flipped = result.dataset.target.copy()
    flipped[result.test_rows] ^= 1
    other = replace(
        result, target=1 - result.target, dataset=replace(result.dataset, target=flipped)
    )
    first, second = (each.decide(miss=5).sort_index() for each in (result, other))
    assert first.threshold.equals(second.threshold)
    assert not first.cost.equals(second.cost)


def test_dear_misses_lower_the_threshold_and_the_cost(result):
    best = result.decide(miss=8, false_alarm=1).iloc[0]
    assert best.threshold < 0.3
    assert best.saving_low > 0
    assert result.decide(capacity=0.2).acted_on.iloc[0] == pytest.approx(0.2, abs=0.1)


@pytest.mark.parametrize(
    "wrong",
    [{"miss": 0}, {"miss": np.nan}, {"capacity": 50}, {"threshold": 2}, {"miss": 5, "capacity": 1}],
)
def test_bad_goals_are_named(result, wrong):
    with pytest.raises(ValueError, match=r"cost|capacity|threshold"):
        result.decide(**wrong)
