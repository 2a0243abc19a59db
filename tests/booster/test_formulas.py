"""The formulas against the losses that they come from, and the kernels' use of them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.special import expit

from gbt.booster import formulas
from gbt.booster.kernels import compiler


@given(st.sampled_from([0, 1]), st.floats(-5, 5))
def test_residual_and_hessian_are_the_slope_and_curvature_of_log_loss(y, score):
    scores, p = score + np.array([-1e-3, 0, 1e-3]), expit(score)
    below, here, above = np.logaddexp(0, scores) - y * scores
    assert formulas.residual(y, p) == pytest.approx((below - above) / 2e-3, abs=1e-6)
    assert formulas.hessian(p) == pytest.approx((below - 2 * here + above) / 1e-6, abs=1e-6)


@given(st.integers(0, 99), st.integers(1, 9), st.sampled_from([0.0, 2.5]))
def test_step_and_gain_are_those_of_penalised_least_squares(seed, n_left, l2):
    def best(part):
        return minimize_scalar(lambda step: ((part - step) ** 2).sum() + l2 * step**2)

    errors = np.random.default_rng(seed).normal(size=10)
    left, right = errors[:n_left], errors[n_left:]
    assert formulas.leaf_step(errors.sum(), 10, l2) == pytest.approx(best(errors).x, abs=1e-6)
    saved = best(errors).fun - best(left).fun - best(right).fun
    assert formulas.gain(left.sum(), n_left, errors.sum(), 10, l2) == pytest.approx(saved, abs=1e-9)


@pytest.mark.slow
def test_a_fit_calls_every_formula():
    script = """
import cProfile, numpy as np
from gbt.booster import BoostingClassifier
with cProfile.Profile() as profile:
    BoostingClassifier(1).fit(np.arange(8.0)[:, None], np.arange(8) > 3)
codes = [entry.code for entry in profile.getstats() if not isinstance(entry.code, str)]
print(*(code.co_name for code in codes if code.co_filename.endswith("formulas.py")))
"""
    env = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    called = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
    assert set(called.split()) == {"residual", "hessian", "leaf_step", "worth", "gain"}


@pytest.mark.parametrize("edited", ["formulas.py", "kernels/cuts.py"])
def test_an_edit_to_any_kernel_renames_the_cache(edited, tmp_path):
    copy = shutil.copytree(
        Path(formulas.__file__).parent, tmp_path / "booster", ignore=shutil.ignore_patterns("__py*")
    )

    def cache_name():
        module = {"__file__": str(copy / "kernels" / "compiler.py")}
        exec(Path(compiler.__file__).read_text("utf-8"), module)
        return module["entry_point"](lambda: None).__qualname__

    before = cache_name()
    assert cache_name() == before
    with (copy / edited).open("a") as file:
        file.write("# An edit.\n")
    assert cache_name() != before
