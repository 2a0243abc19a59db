from dataclasses import replace

import pytest

from gbt import compare
from gbt.data.generators import generate
from gbt.experiments.comparison.plan import Request
from gbt.experiments.comparison.script import script_for_generator, script_for_points
from gbt.experiments.settings import Settings


@pytest.mark.parametrize("is_drawn", [False, True])
def test_scripts_for_data_without_a_file_give_the_same_scores(is_drawn):
    settings = Settings(data="xor", points=80, noise=2.0, rotation=30, seed=3)
    dataset, request = generate("xor", 80, 2.0, 30, 3), Request(("tree",), False, 0.4, 3)
    script = script_for_generator(settings, request)
    if is_drawn:
        script = script_for_points(replace(dataset, name='"""{x}\n'), request)
    exec(script, ran := {})
    expected = compare(dataset, extra_models=["tree"], test_size=0.4, random_state=3)
    assert ran["result"].scores.log_loss.equals(expected.scores.log_loss)
