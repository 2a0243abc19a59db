"""A host's own challenges, and the marking of a class's links."""

import re
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from gbt import BoostingClassifier, BoostingRegressor
from gbt.data.catalogue import ready_made
from gbt.data.split import Split
from gbt.experiments.playground.submissions import submissions
from gbt.experiments.progress import last_result
from gbt.ui.data.upload import ready_table
from gbt.ui.links import as_link
from gbt.ui.playground import challenge_file
from gbt.ui.playground.challenge_file import built_in, hosts, read_challenges
from gbt.ui.playground.marking import attempt_of, class_table, link_table, run_attempts
from tests.pages.test_teaching import playground_links, press, words

FILE = """\
# Week 3
[rent]
title = "Café *rents*"
task = '''Two
lines'''
start = { data = "flats.csv", trees = 5 }
goals = [
  { measure = "test R2", at_least = 0.8 },
  { measure = "test RMSE", at_most = 12345.6 },
]
fixed = ["depth", "columns"]

[pair]
title = "Two columns"
task = "See ![x](http://example.org/x.png)"
axes = ["worst texture", "mean radius"]
free = ["trees"]

[pair.start]
data = "breast_cancer"
trees = 1

[[pair.goals]]
measure = "test AUC"
at_least = 0.93

[[pair.goals]]
measure = "test accuracy"
at_least = 0.8
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    flats = pd.DataFrame(rng.uniform(1, 9, (300, 3)).round(2), columns=["area", "floor", "age"])
    flats["price"] = (900 * flats["area"] - 300 * flats["age"] + rng.normal(0, 200, 300)).round(1)
    flats.to_csv(tmp_path / "flats.csv", index=False)
    (tmp_path / "challenges.toml").write_text(FILE, "utf-8")
    monkeypatch.setenv("GBT_DATA_DIR", str(tmp_path))
    return tmp_path / "challenges.toml"


def verdict_of(**link):
    [submission] = submissions(f"http://gbt/?{urlencode(link)}")
    attempt = attempt_of(submission, hosts().challenges | built_in())
    return last_result(run_attempts((attempt,)))[attempt]


def test_the_built_in_file_passes_a_hosts_checks(monkeypatch):
    expected = built_in()
    monkeypatch.setattr(challenge_file, "built_in", dict)
    text = (files("gbt.ui.playground") / "challenges.toml").read_text("utf-8")
    assert read_challenges(text, "ours").challenges == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_as_notepad_saves_it(file, encoding):
    expected = hosts()
    file.unlink()
    file.with_name("Challenges.toml.txt").write_bytes(FILE.replace("\n", "\r\n").encode(encoding))
    assert hosts() == expected
    assert list(expected.challenges) == ["rent", "pair"]
    assert [name for name in ready_made() if "." in name] == ["flats.csv"]


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ('title = "Café', 'titel = "Café', "line 3, challenge “rent”, key “titel”.* mean “title”"),
        ("flats.csv", "Flat.csv", "line 6, challenge “rent”, key “data”.* mean “flats.csv”"),
        ("trees = 5", "trees = 2.5", "line 6.* whole number from 1 to 2000"),
        ("trees = 5", "trees = true", "line 6.* whole number"),
        ("trees = 5", "max_depth = 5", "line 6.* called “depth”"),
        ("trees = 5", "points = 100", "line 6.* Only generated"),
        ("test RMSE", "rmse", "line 9.* mean “test RMSE”"),
        ("test RMSE", "test AUC", "line 9.* only for classes"),
        ("at_most", "at_mots", "line 9.* mean “at_most”"),
        ("12345.6", "nan", "line 9.* must be a number"),
        ("12345.6", "\"__import__('os')\"", "line 9.* must be a number"),
        (", at_most = 12345.6", "", "line 9.* needs a measure, and"),
        ('"depth", "col', '"dpeth", "col', "line 11.* mean “depth”"),
        ('"depth", "col', '["depth"], "col', "line 11.* no setting"),
        ("[rent]", "[xor]", "line 2, challenge “xor”: A built-in"),
        ("[rent]", "[[rent]]", "line 2.* single brackets"),
        ("mean radius", "mean radios", "line 16, challenge “pair”.* mean “mean radius”"),
        ("at_least = 0.8\n", "at_least = 80\n", "line 29.* write 0.9 for 90%"),
    ],
)
def test_a_mistake_has_its_place_and_spares_the_other_entry(file, right, wrong, said):
    file.write_text(FILE.replace(right, wrong), "utf-8")
    [mistake] = (found := hosts()).mistakes
    assert re.match(f"challenges.toml, {said}", str(mistake))
    assert len(found.challenges) == 1


def test_no_value_in_any_place_raises(file):
    lines = FILE.split("\n")
    for number, line in enumerate(lines):
        for value in ("[]", "{}", "[[1]]", "[{ a = [] }]", "1", '""', "2026-01-01"):
            for wrong in (re.sub("= .*", f"= {value}", line), re.sub('"[^"]+"', value, line)):
                if wrong != line:
                    text = "\n".join([*lines[:number], wrong, *lines[number + 1 :]])
                    found = read_challenges(text, "f")
                    assert found.mistakes or len(found.challenges) == 2


def test_learn_shows_an_edit_at_once_and_outlasts_a_broken_file(file, open_page):
    page = open_page("learn", lesson="challenges")
    assert [link["challenge"] for link in playground_links(page)] == ["rent", "pair", *built_in()]
    assert "![x]" not in " ".join(text.value for text in page.markdown)
    file.write_text(FILE.replace('"Two columns"', "“Two columns”"), "utf-8")
    assert re.search("line 14.*straight quotes", page.run().warning[0].value)
    assert len(playground_links(page)) == 8
    assert "line 14" in open_page("playground", challenge="pair", points=50).warning[0].value
    assert not open_page("playground", challenge="overfit", points=500, trees=100).warning


def test_goals_on_amounts_agree_with_scikit_learn(file):
    split = Split.of(ready_table("flats.csv").prepared.dataset, 0.3, 0)
    model = BoostingRegressor(n_estimators=40, max_depth=2, min_samples_leaf=1, learning_rate=0.1)
    predicted = model.fit(split.train.features, split.train.target).predict(split.test.features)
    scores = metrics.r2_score, metrics.root_mean_squared_error
    verdict = verdict_of(challenge="rent", data="flats.csv", trees=40)
    expected = [score(split.test.target, predicted) for score in scores]
    assert [reading.value for reading in verdict.readings] == pytest.approx(expected, 1e-4)


def test_goals_on_two_columns_agree_with_scikit_learn(file):
    split, axes = (
        Split.of(ready_table("breast_cancer").prepared.dataset, 0.3, 0),
        ["worst texture", "mean radius"],
    )
    model = BoostingClassifier(n_estimators=30, max_depth=2, min_samples_leaf=1, learning_rate=0.1)
    model.fit(split.train.features[axes], split.train.target)
    chances, target = model.predict_proba(split.test.features[axes])[:, 1], split.test.target
    expected = [metrics.roc_auc_score(target, chances), np.mean((chances > 0.5) == target)]
    verdict = verdict_of(challenge="pair", data="breast_cancer", trees=30)
    assert [reading.value for reading in verdict.readings] == pytest.approx(expected, 1e-4)


@pytest.mark.parametrize(
    ("page", "link"),
    [
        (
            "playground",
            {"challenge": "overfit", "points": 500, "rate": 7, "depth": "4.9", "trees": 50},
        ),
        ("playground", {"challenge": "overfit", "points": 500, "trees": "x", "depth": 99}),
        ("playground", {"challenge": "pair", "data": "breast_cancer", "trees": 30}),
        ("model", {"challenge": "rent", "data": "flats.csv", "trees": 40}),
        ("model", {"challenge": "rent", "data": "flats.csv", "trees": 2}),
    ],
)
def test_a_mark_is_the_verdict_that_the_page_gave(file, open_page, page, link):
    said, verdict = words(open_page(page, **link)), verdict_of(**link)
    assert ("Solved" in said) == verdict.is_solved
    assert verdict.readings
    assert all(f"{reading}]" in said for reading in verdict.readings)


def test_the_best_of_a_students_links_counts_and_equal_titles_stay_apart(file):
    file.write_text(FILE.replace("Café *rents*", "Student"), "utf-8")
    link, challenges = "http://gbt/model?challenge=rent&data=flats.csv&trees=", hosts().challenges
    found = submissions(f"Ada {link}40 {link}1\nADA {link}40&seed=1\nBo {link}40&depth=3")
    verdicts = last_result(run_attempts(tuple(attempt_of(each, challenges) for each in found)))
    assert class_table(link_table(found, challenges, verdicts)).to_dict("list") == {
        "Student": ["Ada", "Bo"],
        "Solved": [1, 0],
        "Student (rent)": ["Solved", "Does not count"],
    }


def test_marking_on_learn(open_page):
    link = "https://gbt.example.edu/?challenge=xor&points=2000&trees=200&data="
    lines = [f"Ada, {link}xor", f"Bo\t{link}xor&depth=1", f"Cy {link}uploaded", "Di,"]
    page = open_page("learn", lesson="challenges")
    page.text_area[0].set_value("\n".join([*lines, "Ed http://a/?challenge=xro"]))
    press(page, "Mark")
    marks = page.dataframe[0].value
    assert list(marks.iloc[:, 2]) == ["Solved", "Not yet", "Does not count", "", ""]
    assert re.search("Line 4.*no link.*\n.*Line 5.*mean “xor”", page.warning[0].value)
    assert "Ada" not in str(page.query_params)
    assert "0 of 8" in words(page)
    press(page, "Clear")
    assert not page.dataframe
    assert not page.text_area[0].value


def test_the_manuals_example_has_no_mistake_and_can_be_solved(file):
    manual = (Path(__file__).parents[2] / "docs/challenges.md").read_text("utf-8")
    file.write_text("\n".join(re.findall(r"```toml\n(.*?)```", manual, re.S)), "utf-8")
    assert not hosts().mistakes
    solutions = {"diabetes": {"rate": 0.05, "depth": 2}, "two-measures": {"rate": 0.5}}
    for name, changes in solutions.items():
        start = {"challenge": name, **as_link(hosts().challenges[name].start)}
        assert not verdict_of(**start).is_solved
        assert verdict_of(**start | changes).is_solved
