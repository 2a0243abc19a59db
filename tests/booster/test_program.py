"""The program of the last lesson, against the booster."""

import re
import sys

import pytest
from numpy.testing import assert_allclose

from gbt import BoostingClassifier
from gbt.data.generators import generate
from gbt.ui.lessons import program
from gbt.ui.lessons.course import lesson_text


@pytest.mark.parametrize(("name", "rate", "depth"), [("circle", 0.3, 2), ("spiral", 0.1, 3)])
def test_it_gives_the_exact_algorithms_probabilities(name, rate, depth):
    data = generate(name, 1000)
    X, y = data.features.to_numpy(), data.target
    exact = BoostingClassifier(40, rate, depth, "exact").fit(X, y)
    found = program.Booster(40, rate, depth).fit(X, y).probability(X)
    assert_allclose(found, exact.predict_proba(X)[:, 1], atol=1e-9, rtol=0)


def test_the_lessons_own_check_prints_only_rounding(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "program", program)
    exec(re.search(r"```python(.*?)```", lesson_text("program"), re.S)[1], {})
    assert float(capsys.readouterr().out) < 1e-9
