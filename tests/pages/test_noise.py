"""Pure noise goes through every page and study. Any skill that one finds there is a leak."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from gbt import compare, limits
from gbt.data.preparing import prepare
from gbt.data.split import Split
from gbt.experiments.comparison.steps import score_models, tune_booster
from gbt.experiments.studies import algorithms, early_stop, search, sweep, variance
from gbt.ui.lessons.studies import LESSON_STUDIES
from gbt.ui.player import fits
from gbt.ui.runtime import jobs, visitor
from gbt.ui.runtime.work import Work
from gbt.ui.studies.views import STUDIES

pytestmark = pytest.mark.slow
#: Deep enough to learn every row by heart.
LINK = {"depth": 6, "rate": 0.3, "trees": 60, "draws": 5, "patience": 20}


def copies(rng, draw):
    once = pd.DataFrame({"a": rng.random(300), "b": rng.random(300), "y": draw(300)})
    return pd.concat([once] * 4, ignore_index=True)


def groups(rng, draw):
    who = rng.permutation(np.arange(200).repeat(6))
    a, b = rng.random((2, 200))[:, who] + rng.normal(0, 1e-4, (2, len(who)))
    names = [f"C{number}" for number in who]
    return pd.DataFrame({"customer_id": names, "a": a, "b": b, "y": draw(200)[who]})


def walk(rng, draw):
    days = pd.date_range("2021-01-01", periods=1000)
    return pd.DataFrame({"day": days, "a": rng.random(1000), "y": draw(1000).cumsum()})


@pytest.fixture
def tour(open_page, monkeypatch):
    """tour(dataset) opens every page. It gives each page's run, and each job's input and result."""
    runs, started, fitted, start = [], {}, fits.remember_at_least, jobs.start

    def spy_on_fit(*arguments, **options):
        runs.append(fitted(*arguments, **options))
        return runs[-1]

    def spy_on_job(steps, data, *arguments, **options):
        started[steps] = data, start(steps, data, *arguments, **options)
        return started[steps][1]

    monkeypatch.setattr(fits, "remember_at_least", spy_on_fit)
    monkeypatch.setattr(jobs, "start", spy_on_job)
    monkeypatch.setattr(search, "MOST_TREES", LINK["trees"])

    def tour(dataset, **link):
        monkeypatch.setattr(
            visitor, "Visitor", partial(visitor.Visitor, work=Work(own_data={"uploaded": dataset}))
        )

        def show(name, **more):
            assert not open_page(name, data="uploaded", **LINK | link | more).error

        by_page = {}
        for name in ("playground", "stages", "regression")[: 2 + dataset.is_regression]:
            runs.clear()
            show(name)
            by_page[name] = runs[-1]
        for study in STUDIES:
            show("tuning", study=study)
        for lesson in LESSON_STUDIES:
            show("learn", lesson=lesson)
        show("compare")
        given = {steps: data for steps, (data, _) in started.items() if isinstance(data, Split)}
        assert len(given) == 8
        return by_page, given, {steps: job.result for steps, (_, job) in started.items()}

    return tour


def loss_in(scores):
    """Log-loss or mean squared error, from scores under their titles or their names."""
    scores = {name.lower().replace("-", "_"): value for name, value in scores.items()}
    return scores["log_loss"] if "log_loss" in scores else scores["rmse"] ** 2


def losses_of(found):
    tried = [trial.loss for outcome in found.outcomes for trial in outcome.trials]
    return [*tried, *(loss_in(outcome.scores) for outcome in found.outcomes)]


@pytest.mark.parametrize(
    ("make", "has_classes"),
    [(copies, True), (copies, False), (groups, True), (groups, False), (walk, False)],
)
def test_no_page_finds_skill_in_noise(tour, make, has_classes):
    rng = np.random.default_rng(0)

    def draw(n):
        """Numbers are near ±1, so that no part of the rows is easier by luck."""
        coins = rng.choice([-1, 1], n)
        return np.where(coins > 0, "yes", "no") if has_classes else coins + rng.normal(0, 0.05, n)

    table = make(rng, draw)
    runs, _, results = tour(prepare(table, "y").dataset)
    stopping, searched = results[early_stop.early_stopping], results[search.random_search]
    best, spreads = results[tune_booster], results[variance.resample].spreads.values()
    # The squared error of a probability, in units in which a coin scores as in log-loss.
    scale = 4 * np.log(2) if has_classes else 1
    losses = {name: run.test_loss for name, run in runs.items()} | {
        "curves": list(results[sweep.sweep].validation_loss.values()),
        "map": [trial.loss for trial in results[search.loss_map].trials],
        "search": [loss_in(searched.test_scores), *(trial.loss for trial in searched.trials)],
        "best": [loss_in(best.test_scores), *(trial.loss for trial in best.trials)],
        "stopping": [*stopping.validation_loss, stopping.test_loss, stopping.test_loss_unstopped],
        "race": [loss_in(entry.scores) for entry in results[algorithms.race]],
        "bins": list(results[algorithms.fewer_bins].test_loss.values()),
        "variance": [scale * (spread.bias + spread.variance) for spread in spreads],
        "compare page": losses_of(results[score_models]),
        "gbt.compare": losses_of(compare(table, "y")),
    }
    # A walk's squared error is about its distance in days from the nearest known one.
    chance = 10 if make is walk else np.log(2) if has_classes else 1
    lowest = {name: np.min(values) / chance for name, values in losses.items()}
    assert not {name: share for name, share in lowest.items() if share < 0.85}


@pytest.mark.parametrize("make", [copies, groups, walk, None])
def test_every_page_tests_on_the_same_rows(tour, monkeypatch, make):
    rng = np.random.default_rng(0)
    table = (make or copies)(rng, lambda n: rng.normal(size=n))
    table = table if make else table.head(300)
    # A third column, gaps in all, and more rows than a page takes. The target names the row.
    table = table.assign(c=table.a**2 % 0.1, y=table.y + np.arange(len(table)) * 1e-9)
    table.loc[table.a < 0.05, table.columns.intersection(["a", "b", "c"])[:2]] = np.nan
    monkeypatch.setattr(limits, "MAX_POINTS", 250)
    dataset = prepare(table, "y").dataset
    runs, given, results = tour(dataset, test=0.4, seed=3, trees=3)
    found = compare(table, "y", test_size=0.4, random_state=3)
    assert np.array_equal(found.test_rows, results[score_models].test_rows)
    train, test = set(dataset.target[found.train_rows]), set(found.target)
    assert np.array_equal(given.pop(tune_booster).test_rows, found.test_rows)
    for parts in (*runs.values(), *given.values()):
        assert set(parts.train.target) <= train and set(parts.test.target) <= test
        assert len(parts.test) == pytest.approx(100, abs=10)
