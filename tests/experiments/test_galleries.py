from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import log_loss

from gbt.data.dataset import Dataset
from gbt.data.generators import generate
from gbt.data.split import Split
from gbt.experiments.galleries import (
    CIRCLE_EXPERIMENT,
    gallery_stages,
    grid_for,
    plane_for,
    predictions,
)
from gbt.experiments.playground.run import fit_run
from gbt.experiments.playground.scatter import split_scatter
from gbt.experiments.settings import Settings
from gbt.figures.galleries import stage_losses, tree_gallery


def circle_run(seed=0, **changes):
    settings = replace(CIRCLE_EXPERIMENT, seed=seed, **changes)
    return fit_run(
        split_scatter(Split.of(generate(settings.data, settings.points, seed=seed), 0.3, seed)),
        settings,
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("algorithm", ["exact", "histogram"])
def test_the_circle_experiment_matches_the_reference_figures(seed, algorithm):
    run = circle_run(seed, algorithm=algorithm)
    assert (len(run.train), len(run.test), len(run.test_loss)) == (7000, 3000, 1001)
    assert run.train.target.mean() == pytest.approx(0.246, abs=0.01)
    assert run.floor == pytest.approx(0.404, abs=0.02)
    # The curve is so flat there that the best stage moves from sample to sample.
    assert 80 <= run.best_stage <= 200
    assert run.test_loss[103:148].min() - run.test_loss.min() < 0.001
    assert run.test_loss.min() - run.floor < 0.01
    assert run.test_loss[-1] - run.test_loss.min() == pytest.approx(0.02, abs=0.006)
    if algorithm == "exact":  # Bins leave fewer thresholds to fit noise with.
        assert run.train_loss[-1] == pytest.approx(0.31, abs=0.01)


def test_the_galleries_show_what_scikit_learn_fits():
    run = circle_run(trees=64)
    X, grid = run.train.features.to_numpy(), grid_for(plane_for(run.train, run.train.features), 40)
    theirs = GradientBoostingClassifier(n_estimators=64, max_depth=2).fit(X, run.train.target)
    for stage in range(1, 10):
        expected = 0.1 * theirs.estimators_[stage - 1, 0].predict(grid)
        np.testing.assert_allclose(
            run.model.ensemble_.tree_output(grid, stage), expected, atol=1e-6
        )
    surfaces = list(theirs.staged_predict_proba(grid))
    on_test = list(theirs.staged_predict_proba(run.test.features.to_numpy()))
    for stage in (1, 8, 27, 64):
        ours = predictions(run.model.at_stage(stage), grid, run.train)
        np.testing.assert_allclose(ours, surfaces[stage - 1], atol=1e-5)
        assert run.test_loss[stage] == pytest.approx(log_loss(run.test.target, on_test[stage - 1]))


def test_each_class_has_its_own_trees():
    run = fit_run(
        split_scatter(Split.of(generate("blobs", 300), 0.3, 0)),
        Settings(trees=3, algorithm="exact"),
    )
    X = run.train.features.to_numpy()
    theirs = GradientBoostingClassifier(n_estimators=3, max_depth=2).fit(X, run.train.target)
    for k in range(3):
        expected = 0.1 * theirs.estimators_[2, k].predict(X)
        np.testing.assert_allclose(run.model.ensemble_.tree_output(X, 3, k), expected, atol=1e-6)


def test_the_circle_experiment_is_shown_at_the_cubes():
    assert gallery_stages(CIRCLE_EXPERIMENT) == [1, 8, 27, 64, 125, 216, 343, 512, 729, 1000]


@given(st.integers(1, 5000))
def test_gallery_stages_are_distinct_and_end_at_the_last(n_stages):
    stages = gallery_stages(Settings(trees=n_stages))
    assert stages == sorted(set(stages))
    assert (stages[0], len(stages), stages[-1]) == (1, min(9, n_stages), n_stages)


def test_the_grid_is_in_the_columns_own_units_with_categories_as_codes():
    table = pd.DataFrame({"kind": pd.Categorical(["b", "a"], ["b", "a"]), "size": [0.0, 100.0]})
    grid = grid_for(plane_for(Dataset("", table, np.arange(2), ("n", "y")), table), 4)
    assert grid[:4, 0].tolist() == [0, 0, 1, 1]
    assert grid[::4, 1] == pytest.approx([9.5, 36.5, 63.5, 90.5])


def test_a_gallery_of_later_trees_says_that_its_colours_are_rescaled():
    run = fit_run(split_scatter(Split.of(generate("moons", 300), 0.3, 0)), Settings(trees=50))
    first, late = (tree_gallery(run, run.scatter.plane, stage, 0)[1] for stage in (1, 42))
    size = first.partition("tree 1 by ")[2].split()[0]
    assert "rescaled" not in first
    assert late.endswith(f"Colours are rescaled: tree 1 gave {size}.")


@pytest.mark.parametrize(
    ("best", "log_stages", "anchor"),
    [(100, False, "right"), (20, False, "left"), (20, True, "right"), (5, True, "left")],
)
def test_the_best_stages_label_points_into_the_chart(best, log_stages, anchor):
    run = fit_run(split_scatter(Split.of(generate("moons", 100), 0.3, 0)), Settings(trees=100))
    run = replace(run, test_loss=1.0 + np.abs(np.arange(101) - best))
    assert stage_losses(run, log_stages)[0].layout.shapes[0].label.xanchor == anchor
