"""Every guess about a column can be overruled, and the choice holds for later tables."""

import io
import string

import numpy as np
import pandas as pd
import pytest

from gbt import BoostingClassifier, DataError, read_table
from gbt.data.notes import WORDS, Note, sentences
from gbt.data.preparing import prepare

pytestmark = pytest.mark.filterwarnings("ignore::gbt.data.reading.TableNote")
RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "zip": RNG.choice([2134, 90210, 60601], 120),
        "level": RNG.choice([-200, 1.5, 2.5, 4, 8, 12], 120),
        "answer": RNG.choice(["yes", "Yes", "no", "unknown"], 120),
        "gene": RNG.choice(["AA", "Aa", "aa"], 120),
        "shop": RNG.integers(0, 12, 120),
        "week": RNG.integers(1, 30, 120),
        "day": RNG.choice([20240301, 20240415], 120),
        "won": RNG.integers(0, 2, 120),
    }
)
CSV = FRAME.to_csv(index=False, sep=";", decimal=",").encode()


@pytest.fixture(params=["read_table", "prepare", "any DataFrame"])
def prepared_with(request):
    """The same `types`, given at each place that takes them."""
    return {
        "read_table": lambda types: prepare(read_table(CSV, types=types)),
        "prepare": lambda types: prepare(read_table(CSV), types=types),
        "any DataFrame": lambda types: prepare(FRAME, types=types),
    }[request.param]


def test_a_postcode_becomes_a_category_here_and_in_a_second_file(prepared_with):
    prepared = prepared_with({"zip": "category"})
    assert prepared.dataset.features["zip"].tolist() == FRAME["zip"].astype(str).tolist()
    second = FRAME.assign(zip="02134").to_csv(index=False).encode()
    assert set(prepared.features_of(second)[0]["zip"]) == {"2134"}


def test_named_codes_are_missing_here_and_in_a_second_file(prepared_with):
    prepared = prepared_with({"level": {"missing": [-200]}, "answer": {"missing": "unknown"}})
    for features in (prepared.dataset.features, prepared.features_of(CSV)[0]):
        assert features["level"].isna().equals(FRAME["level"] == -200)
        assert features["answer"].isna().equals(FRAME["answer"] == "unknown")
    assert "suspect code" not in {note.kind for note in prepared.records}


def test_roles(prepared_with):
    prepared = prepared_with({"zip": "target", "shop": "group", "level": "unused", 3: "text"})
    dataset = prepared.dataset
    assert (dataset.target_name, list(dataset.features)) == (
        "zip",
        ["answer", "week", "day", "won"],
    )
    assert (dataset.groups.column, dataset.groups.are_periods) == ("shop", False)
    periods = prepared_with({"week": "time"}).dataset.groups
    assert periods.are_periods
    assert (np.diff(periods.numbers[FRAME["week"].argsort()]) >= 0).all()


def test_digits_become_dates(prepared_with):
    assert set(prepared_with({"day": "date"}).dataset.features["day (weekday)"]) == {5, 1}


def test_merging_can_be_undone_or_asked_for():
    def categories(types, name):
        prepared = prepare(read_table(CSV, types=types))
        assert prepared.features_of(CSV)[0].equals(prepared.dataset.features)
        return prepared.schema[name].categories

    assert len(categories({}, "answer")) == 3
    assert categories({"answer": {"merge": False}}, "answer") == ("Yes", "no", "unknown", "yes")
    assert categories({}, "gene") == ("AA", "Aa", "aa")
    assert read_table(CSV, types={"gene": {"merge": True}})["gene"].nunique() == 1
    with pytest.raises(DataError, match="tell read_table"):
        prepare(read_table(CSV), types={"answer": {"merge": False}})


def test_na_can_be_kept_as_a_label():
    content = b"sex,mass\nmale,3.5\nNA,NA\nfemale,4\n"
    assert read_table(content, types={"sex": {"missing": []}})["sex"][1] == "NA"


def test_a_category_reaches_the_estimators():
    table = read_table(CSV, types={"zip": "category"})
    model = BoostingClassifier(1).fit(table[["zip"]], table["won"])
    assert list(model.categories_[0]) == ["2134", "60601", "90210"]


def test_the_schema_survives_saving_and_gives_way_to_later_changes():
    table = read_table(CSV, types={"zip": "text", "level": {"unit": "mg"}})
    table.to_parquet(file := io.BytesIO())
    assert prepare(pd.read_parquet(file)).schema == prepare(table).schema
    assert prepare(table.assign(zip=FRAME["zip"])).schema["zip"].type == "number"
    with pytest.raises(DataError, match="in g here and in mg"):
        prepare(table).features_of(FRAME.assign(level="3 g").to_csv(index=False).encode())


@pytest.mark.parametrize(
    ("types", "cause"),
    [
        ({"zap": "category"}, "no column “zap”"),
        ({"zip": "integer"}, "no type “integer”"),
        ({"zip": int}, "no type"),
        ({"zip": {"tpye": "number"}}, "no “tpye”"),
        ({"zip": {"merge": "no"}}, "merge must be"),
        ({"gene": "number"}, "Most values of “gene”.* are not numbers"),
        ({"level": "date"}, "are not dates"),
        ({"gene": "time"}, "“gene” is not a time"),
        ({"shop": "group", "week": "time"}, "Only one column"),
    ],
)
def test_a_choice_that_cannot_hold_names_its_cause(prepared_with, types, cause):
    with pytest.raises(DataError, match=cause):
        prepared_with(types)


@pytest.mark.parametrize("kind", [kind for kinds in WORDS.values() for kind in kinds])
def test_users_text_is_never_taken_for_a_template(kind):
    note = Note(kind, "{n}", ("{0}", "{columns}"), (1, 2.5))
    fields = {field for _, field, _, _ in string.Formatter().parse(WORDS[note.severity][kind])}
    [words] = sentences([note])
    assert ("“{n}”" in words) == ("columns" in fields)
    assert ("“{0}”" in words) == bool(fields & {"0", "values"})


@pytest.mark.parametrize(
    ("cells", "code", "n_missing"),
    [
        (["-9999", "1", "2"], "-9,999", 1),
        (["-999%", "5%", "100%"], -999, 1),
        (["unknown", "Unknown", "cat"], "Unknown", 2),
        (["AA", "Aa", "aa"], "aa", 1),
    ],
)
def test_a_code_is_found_as_the_table_shows_it(cells, code, n_missing):
    content = "\n".join(["x;y", *(f"{cell};1" for cell in cells * 2)]).encode()
    assert read_table(content, types={"x": {"missing": [code]}})["x"].isna().sum() == 2 * n_missing
