from dataclasses import replace

import pytest

from gbt.experiments.playground.run import fit_run
from gbt.experiments.regression import LOSSES, PARABOLA_PRESETS, check, curve_scatter, verdict
from gbt.experiments.settings import Settings

PARABOLA = curve_scatter("parabola", 100, 1.0, 0.0, 0)


@pytest.mark.parametrize(
    ("preset", "error"), [("Three trees", 0.0050380589), ("100 trees", 1.38148e-06)]
)
def test_the_presets_reproduce_the_published_errors_and_scikit_learn(preset, error):
    settings = PARABOLA_PRESETS[preset]
    assert fit_run(PARABOLA, settings).train_loss[-1] == pytest.approx(error, rel=1e-5)
    (result,) = check(PARABOLA.train, settings, "squared_error")
    assert result.difference < 1e-9
    assert "only rounding" in verdict(result, PARABOLA.train, settings, "squared_error")


def test_the_check_finds_a_real_difference_and_names_its_cause():
    settings = replace(PARABOLA_PRESETS["Three trees"], l2=10.0)
    (result,) = check(PARABOLA.train, settings, "squared_error")
    assert result.difference > 0.01
    assert "no L2 penalty" in verdict(result, PARABOLA.train, settings, "squared_error")


def test_outliers_mislead_squared_loss_the_most():
    scatter = curve_scatter("parabola", 100, 1.0, 0.08, 0)
    errors = {
        loss: fit_run(scatter, Settings(trees=40), loss=loss).test_loss[-1] for loss in LOSSES
    }
    assert errors["squared_error"] > 2 * max(errors["absolute_error"], errors["huber"])


@pytest.mark.parametrize(("size", "is_blamed"), [(100, False), (1000, True)])
def test_bins_are_blamed_only_where_they_merge_values(size, is_blamed):
    train, settings = curve_scatter("parabola", size, 1.0, 0.0, 0).train, Settings(trees=3, l2=1.0)
    (result,) = check(train, settings, "squared_error")
    assert ("every threshold" in verdict(result, train, settings, "squared_error")) == is_blamed
