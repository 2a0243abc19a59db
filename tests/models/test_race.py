from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from gbt.data.dataset import Dataset
from gbt.data.generators import generate
from gbt.data.split import Split
from gbt.experiments.playground.run import playable
from gbt.experiments.settings import Settings
from gbt.models import encoders, recipes
from gbt.models.race import race
from gbt.models.registry import MODELS, Grid, grid
from gbt.models.search import Validation

TREE = replace(MODELS["tree"], encoder=encoders.unchanged)


def raced(data, candidates):
    folds = Split.of(data, 0.3, 0).folds(np.arange(len(data)))
    *_, last = race(Validation(TREE, data, folds, seed=0), candidates)
    return last, folds


def test_a_hopeless_candidate_gets_one_fold_and_the_winner_all():
    data = generate("xor", 1500)
    tuned, folds = raced(data, grid(max_depth=(1, 8), min_samples_leaf=[10]))
    assert [trial.n_folds for trial in tuned.trials] == [1, 5]
    assert tuned.chosen.parameters["max_depth"] == 8
    tree = DecisionTreeClassifier(random_state=0, **tuned.chosen.parameters)
    theirs = cross_val_predict(tree, data.features, data.target, cv=folds, method="predict_proba")
    rows, predicted = tuned.chosen.out_of_fold
    assert sorted(rows) == list(range(1500))
    np.testing.assert_allclose(predicted, theirs[rows], atol=1e-5)


def test_nobody_is_dropped_on_a_handful_of_rare_cases():
    data = generate("xor", 1500)
    keep = np.r_[np.flatnonzero(data.target == 0), np.flatnonzero(data.target == 1)[:20]]
    tuned, _ = raced(data.with_rows(keep), grid(max_depth=(1, 8)))
    assert [trial.n_folds for trial in tuned.trials] == [5, 5]


def test_a_latecomer_joins_only_beside_its_neighbour():
    def deeper(leader):
        return [{"max_depth": 6}] if leader["max_depth"] == 3 else []

    data = generate("circle", 1500, noise=0.2)
    tuned, _ = raced(data, replace(grid(max_depth=(1, 3)), beyond=deeper))
    assert tuned.chosen.parameters == {"max_depth": 6}
    tuned, _ = raced(data, replace(grid(max_depth=(1, 2)), beyond=deeper))
    assert len(tuned.trials) == 2


@given(
    st.sampled_from([12, 700, 20_000, 200_000]),
    st.sampled_from([0, 2, 7, 50]),
    st.data(),
)
def test_the_final_booster_can_be_played_in_full(rows, n_classes, draws):
    features = pd.DataFrame(np.zeros((rows, 2)))
    data = Dataset("any", features, np.zeros(rows), tuple(map(str, range(n_classes))))
    chosen = draws.draw(st.sampled_from(recipes.at_every_length(recipes.own_recipes(data))))
    final = recipes.in_shorter_steps(data, chosen, min(rows, 8000))
    settings = Settings().with_parameters(final)
    assert settings.trees >= 1
    assert playable(SimpleNamespace(train=data, classes=data.classes), settings) == settings


def test_a_recipe_that_needs_more_trees_than_the_first_still_gets_them():
    data = generate("circle", 600, noise=0.2)
    lengths = [{"n_estimators": count} for count in recipes.TREE_COUNTS]
    rates = [{"learning_rate": rate, "max_depth": 3} for rate in (1.0, 0.5, 0.002)]
    candidates = Grid([rate | length for rate in rates for length in lengths], by_loss=True)
    folds = Split.of(data, 0.3, 0).folds(np.arange(len(data)))
    *_, last = race(Validation(MODELS["boosting"], data, folds, seed=0), candidates)
    hasty, _, slow = (trial.parameters["n_estimators"] for trial in last.trials)
    assert hasty < 30 and slow == recipes.TREE_COUNTS[-1]
