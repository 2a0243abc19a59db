import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import auc, average_precision_score, roc_auc_score

from gbt.data.dataset import Dataset
from gbt.data.preparing import prepare
from gbt.experiments.comparison.decision import Capacity, Costs, Threshold
from gbt.experiments.comparison.explanation import Dependence
from gbt.experiments.comparison.plan import Known, Request
from gbt.experiments.comparison.predictions import as_table
from gbt.experiments.comparison.steps import explain_models, score_models
from gbt.experiments.progress import last_result
from gbt.figures.comparison import decisions, mistakes, reasons, spots
from gbt.figures.comparison.report import html_report

MARKUP = "<img src=x onerror=boom()>$x$"


def awkward_table(n_classes, n_columns=3):
    rng = np.random.default_rng(0)
    x = rng.random(150)
    features = pd.DataFrame(
        {
            f"{MARKUP} x": x,
            "kind": pd.Categorical(rng.choice([MARKUP, "1"], 150)),
            "z": rng.random(150),
        }
    )
    target = x + rng.normal(0, 0.2, 150)
    if n_classes:
        target = pd.qcut(target, n_classes, labels=False)
    classes = tuple(f"{MARKUP}{k}" for k in range(n_classes))
    return Dataset(MARKUP, features.iloc[:, :n_columns], target, classes, MARKUP)


def finished(dataset):
    found = last_result(score_models(dataset, Request()))
    explanation = last_result(explain_models(dataset, Request(), Known(found.outcomes)))
    return replace(found, explanation=explanation)


@pytest.mark.parametrize(
    ("n_classes", "n_columns", "n_charts"), [(3, 3, 11), (2, 3, 12), (0, 1, 5)]
)
@pytest.mark.slow
def test_the_report_has_every_chart_and_keeps_users_text_as_text(n_classes, n_columns, n_charts):
    dataset = awkward_table(n_classes, n_columns)
    found = finished(dataset)
    rows = as_table(dataset).iloc[found.test_rows]
    report = html_report(found, dataset, rows, [MARKUP], Costs(5, 1))
    body = report.split("<body>")[-1]
    assert body.count("<figure") == n_charts
    assert "&lt;img src=x" in body
    assert not re.search(r"(<|\\u003c)img", body)
    assert not re.search(r"\bnan\b", " ".join(re.findall("<figcaption>(.*?)<", body)))


@pytest.fixture(scope="module")
def binary():
    dataset = replace(awkward_table(2), classes=("no", "yes"))
    return dataset, finished(dataset)


@pytest.mark.parametrize("threshold", [0.2, 0.8])
def test_the_confusion_matrix_follows_the_threshold(binary, threshold):
    _, found = binary
    called, is_yes = found.ranking[0].predicted[:, 1] > threshold, found.target == 1
    shown = mistakes.confusion(found, found.ranking[0], threshold)
    numbers = shown.figure.data[1]
    for x, y, text in zip(numbers.x, numbers.y, numbers.text, strict=True):
        count, share = np.sum((called == x) & (is_yes == y)), np.mean(called[is_yes == y] == x)
        assert text.startswith(f"{count}<br><sup>{share:.0%} of")
    assert f"finds {np.sum(called & is_yes)} of the {is_yes.sum()} rows" in shown.caption


def test_surfaces_share_one_scale_and_say_what_happened_to_the_other_columns(binary):
    dataset, found = binary
    shown = reasons.surfaces(found, found.explanation, dataset)
    *panels, gaps, _ = (trace for trace in shown.figure.data if trace.type == "heatmap")
    assert [panel.coloraxis for panel in panels] == ["coloraxis"] * len(found.contenders)
    assert np.ptp(gaps.x) == pytest.approx(np.ptp(panels[0].x))
    assert (gaps.y[0], gaps.y[-1]) == (panels[0].y[0], panels[0].y[-1])
    assert gaps.z.max() == pytest.approx(
        np.ptp([p[:, 1] for p in found.explanation.surfaces.values()], 0).max()
    )
    assert "1 other column held at the training median or most common category" in shown.caption


def test_thinned_curves_keep_their_areas_even_for_a_rare_class(binary):
    _, found = binary
    rng = np.random.default_rng(0)
    target = 1 * (rng.random(30_000) < 0.002)
    chance = expit(rng.normal(size=30_000) + 4 * target - 4)
    outcome = replace(found.contenders[0], predicted=np.c_[1 - chance, chance])
    found = replace(found, target=target, outcomes=(outcome,))
    roc, precision = mistakes.roc(found, 1), mistakes.precision_recall(found, 1)
    average = average_precision_score(target, chance)
    assert f"precision, {average:.3f}," in precision.caption
    for shown, area in ((roc, roc_auc_score(target, chance)), (precision, average)):
        line = shown.figure.data[1]
        assert len(line.x) <= mistakes.MOST_CURVE_POINTS
        assert auc(line.x, line.y) == pytest.approx(area, abs=0.01)


def test_a_date_is_drawn_and_named_as_a_date():
    days = pd.date_range("2024-03-01", periods=15).repeat(10)
    table = pd.DataFrame({"day": days, "sold": np.arange(150) // 10 % 14 + np.arange(150) % 2 / 9})
    dataset = prepare(table, "sold", columns=["day"], split_by=False).dataset
    found = finished(dataset)
    shown = reasons.dependence(found, found.explanation, dataset, "day", 0)
    assert pd.DatetimeIndex(shown.figure.data[0].x).tolist() == days.unique().tolist()
    assert "when it is 2024-03-01, and highest" in shown.caption
    assert "day = 2024-0" in reasons.surfaces(found, found.explanation, dataset).caption


def test_each_model_is_said_to_rely_on_its_own_longest_bar(binary):
    dataset, found = binary
    found = replace(found, outcomes=found.outcomes[:4])
    first, second, third = titles = [outcome.title for outcome in found.contenders]

    def caption(costs):
        frame = pd.DataFrame(costs, ["a", "b"], titles)
        return reasons.importance(
            found, replace(found.explanation, importance=frame), dataset
        ).caption

    split = caption([[0.4, 0.01, 0.01], [0.0, 0.05, 0.04]])
    assert f"{first} relies most on “a”. {second} and {third} rely most on “b”." in split
    assert "Every model relies most on “a”." in caption([[0.3] * 3, [0.1] * 3])
    assert "most on" not in caption([[0.0, -0.1, 1e-6], [-0.1] * 3])


def test_a_model_that_goes_against_the_mean_dependence_is_named(binary):
    dataset, found = binary
    found = replace(found, outcomes=found.outcomes[:4])
    titles = [outcome.title for outcome in found.contenders]

    def caption(*curves):
        means = {t: np.c_[1 - np.array(p), p] for t, p in zip(titles, curves, strict=True)}
        shown = {"z": Dependence(np.array([0.0, 1.0]), means)}
        explanation = replace(found.explanation, dependence=shown)
        return reasons.dependence(found, explanation, dataset, "z", 1).caption

    assert f"For {titles[2]}, the first" in caption([0.1, 0.9], [0.4, 0.5], [0.6, 0.5])
    assert caption(*[[0.3, 0.3]] * 3).endswith("stays at 30%.")


def test_the_cost_curve_is_lowest_in_the_folds_where_the_threshold_is(binary):
    dataset, found = binary
    outcome, goal = found.outcome(), Costs(7, 2)
    decision = found.decision(outcome, goal, dataset)
    folds, held_out, dot = decisions.trade_off(found, outcome, goal, decision, dataset).figure.data
    at = np.abs(folds.x - dot.x[0]).argmin()
    assert folds.y[at] == folds.y.min()
    is_called, is_yes = outcome.predicted[:, 1] > held_out.x[:, None], found.target == 1
    costs = (7 * (is_yes & ~is_called) + 2 * (~is_yes & is_called)).mean(axis=1)
    assert np.median(np.abs(held_out.y - costs)) < 1e-6
    assert dot.y[0] == pytest.approx(costs[np.abs(held_out.x - dot.x[0]).argmin()])


@pytest.mark.parametrize("goal", [Threshold(1), Capacity(1e-6), Capacity(1), Costs(1e-6, 1e12)])
def test_extreme_goals_are_told_without_nonsense(binary, goal):
    dataset, found = binary
    outcome = found.outcome()
    decision = found.decision(outcome, goal, dataset)
    segments = found.scored(outcome, decision.threshold).by(dataset.features.z[found.test_rows])
    words = [
        decisions.trade_off(found, outcome, goal, decision, dataset).caption,
        decisions.decision_table(found, goal, dataset).to_string(),
        spots.segment_chart(outcome, "z", segments).caption,
        spots.segment_table(found, segments).to_string(),
    ]
    assert not re.search(r"\b(nan|inf)", " ".join(words), re.I)
