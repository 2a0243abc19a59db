import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import norm
from sklearn import metrics as reference

from gbt.experiments.comparison.bootstrap import Lead, interval, resample_scores
from gbt.experiments.comparison.verdict import verdict
from gbt.models.metrics import ACCURACY, RMSE, ROC_AUC, metrics_for


@given(st.integers(0, 1000), st.sampled_from([2, 3, 5]))
def test_class_metrics_match_scikit_learn_with_weights_and_ties(seed, n_classes):
    rng = np.random.default_rng(seed)
    y, w = np.arange(60) % n_classes, rng.exponential(size=60)
    p = softmax(rng.integers(0, 3, (60, n_classes)), axis=1)
    areas = [reference.roc_auc_score(y == k, p[:, k], sample_weight=w) for k in range(n_classes)]
    expected = {
        "roc_auc": areas[1] if n_classes == 2 else np.mean(areas),
        "log_loss": reference.log_loss(y, p, sample_weight=w),
        "accuracy": reference.accuracy_score(y, p.argmax(1), sample_weight=w),
        "balanced_accuracy": reference.balanced_accuracy_score(y, p.argmax(1), sample_weight=w),
    }
    found = {m.name: m.weighted(y, p, w[None])[0] for m in metrics_for(n_classes)}
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_regression_metrics_match_scikit_learn(offset):
    rng = np.random.default_rng(0)
    (y, p), w = offset + rng.normal(size=(2, 50)), rng.exponential(size=50)
    expected = {
        "rmse": reference.root_mean_squared_error(y, p, sample_weight=w),
        "mae": reference.mean_absolute_error(y, p, sample_weight=w),
        "r2": reference.r2_score(y, p, sample_weight=w),
    }
    assert {m.name: m.weighted(y, p, w[None])[0] for m in metrics_for(0)} == pytest.approx(expected)


def noisy_scores(rng, y):
    margin = y + rng.normal(size=len(y))
    return softmax(np.outer(margin, [0, 1]), axis=1)


def resampled_auc(y, p):
    return resample_scores([ROC_AUC], y, p, np.arange(len(y)))["roc_auc"]


def test_intervals_cover_the_true_auc_about_as_often_as_they_claim():
    rng, y, truth = np.random.default_rng(0), np.arange(200) % 2, norm.cdf(1 / np.sqrt(2))
    intervals = [interval(resampled_auc(y, noisy_scores(rng, y))) for _ in range(200)]
    assert 0.9 <= np.mean([low < truth < high for low, high in intervals]) <= 0.99


def test_equally_good_models_are_seldom_told_apart():
    rng, y, claims = np.random.default_rng(0), np.arange(200) % 2, 0
    for _ in range(200):
        first, second = noisy_scores(rng, y), noisy_scores(rng, y)
        differences = resampled_auc(y, first) - resampled_auc(y, second)
        claims += Lead.of(abs(ROC_AUC(y, first) - ROC_AUC(y, second)), differences, 100, 1).is_clear
    assert 2 <= claims <= 18


def test_copies_do_not_narrow_an_interval():
    y = np.arange(400) % 2
    p, rows = noisy_scores(np.random.default_rng(0), y), np.repeat(np.arange(400), 5)
    spread = resample_scores([ACCURACY], y[rows], p[rows], rows)["accuracy"].std()
    accuracy = ACCURACY(y, p)
    assert spread == pytest.approx(np.sqrt(accuracy * (1 - accuracy) / 400), rel=0.1)


CLEAR, UNCLEAR = Lead(0.2, 0.05), Lead(0.01, 0.05)


@pytest.mark.parametrize(
    ("leader", "leads", "n_records", "opening"),
    [
        ("SVM", {"A": CLEAR, "Baseline": CLEAR}, 99, "SVM is best. With AUC 0.900, it leads A by"),
        ("SVM", {"A": UNCLEAR, "Baseline": CLEAR}, 99, "SVM scores best, but cannot be told apart"),
        ("SVM", {"A": UNCLEAR, "Baseline": UNCLEAR}, 99, "No model clearly beats the baseline"),
        ("Baseline", {"A": UNCLEAR}, 99, "No model beats the baseline"),
        ("SVM", {"A": CLEAR, "Baseline": CLEAR}, 3, "The models cannot be told apart on so few"),
    ],
)
def test_the_verdict_claims_only_what_is_clear(leader, leads, n_records, opening):
    assert " ".join(verdict(leader, 0.9, ROC_AUC, leads, n_records)).startswith(opening)


@pytest.mark.parametrize(
    ("lead", "text"), [(Lead(0.00042, 0.00021), "0.0004 ± 0.0002"), (CLEAR, "0.200 ± 0.050")]
)
def test_a_clear_lead_is_never_shown_as_zero(lead, text):
    assert text in verdict("SVM", 0.9, ROC_AUC, {"A": lead, "Baseline": CLEAR}, 30_000).evidence


def test_scores_in_the_targets_units_keep_four_digits():
    texts = [RMSE.text(value) for value in (48_123.4, 1.23456, 0.00012345678, 0)]
    assert texts == ["48,123", "1.235", "0.0001235", "0.000"]


def test_the_verdict_names_the_models_that_are_clearly_beaten():
    leads = {"A": UNCLEAR, "B": CLEAR, "Baseline": CLEAR}
    assert verdict("SVM", 0.9, ROC_AUC, leads, 99).evidence.endswith(
        "clearly beats B and the baseline."
    )
