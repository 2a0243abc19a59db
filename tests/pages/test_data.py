import gzip
import json

import numpy as np
import pandas as pd
import pytest
from streamlit.util import calc_hash

from gbt.ui.comparison.second_file import SecondFile

KEYS = ("table_target", "table_task", "table_positive")
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "id": range(60),
        "noise": RNG.random(60),
        "width": (width := RNG.random(60) * 1e6),
        "height": (height := RNG.random(60) * 1e-6),
        "sold": np.where(width / 1e6 + height * 1e6 > 1, "yes", "no"),
    }
)


def upload(page, content, name="shop.csv"):
    content = content if isinstance(content, bytes) else content.to_csv(index=False).encode()
    page.file_uploader[0].set_value((name, content, "text/csv")).run()
    assert not page.exception
    return page


def data(page):
    return page.session_state["visitor"].work.own_data["uploaded"]


def words(elements):
    return " ".join(element.value for element in elements).replace("\\", "").replace("\u2060", "")


def click(page, label):
    next(button for button in page.button if button.label == label).click().run()
    assert not page.exception


def columns(page):
    return page.data_editor[0].value.set_index("Column")


def edit(page, name, field, value):
    row = list(columns(page).index).index(name)
    edits = {"edited_rows": {row: {field: value}}, "added_rows": [], "deleted_rows": []}
    # AppTest cannot edit a cell, so this sends what the browser would.
    states = page._tree.get_widget_states()
    states.widgets.add(id=page.data_editor[0].proto.id, string_value=json.dumps(edits))
    assert not page._run(states).exception


def go_to(page, name):
    page._page_hash = calc_hash(name)
    page.query_params.clear()
    assert not page.run().exception


@pytest.fixture
def page(open_page):
    return upload(open_page("data"), TABLE)


def test_an_upload_is_shown_and_becomes_the_current_data(page):
    assert "**60 rows** and **3 columns** to predict one of 2 classes" in words(page.markdown)
    assert "is a guess" in words(page.markdown)
    assert [menu.value for menu in page.selectbox if menu.key in KEYS] == ["sold", "yes"]
    assert "Left out “id”" in words(page.markdown)
    assert columns(page)["Role"].tolist() == ["unused", *["feature"] * 3, "target"]
    assert page.session_state["visitor"].choices == {"data": "uploaded"}
    assert data(page).private


def test_every_suggestion_can_be_corrected(page):
    page.selectbox("table_positive").set_value("no").run()
    assert data(page).classes == ("yes", "no")
    edit(page, "noise", "Role", "unused")
    edit(page, "id", "Role", "feature")
    assert list(data(page).features) == ["id", "width", "height"]
    page.selectbox("table_target").set_value("width").run()
    assert (data(page).target_name, data(page).is_regression) == ("width", True)
    page.selectbox("table_task").set_value("classification").run()
    assert "60 classes" in words(page.error)
    click(page, "Go back")
    page.selectbox("table_header").set_value(False).run()
    assert page.session_state["visitor"].work.draft.table.frame.shape == (61, 5)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (TABLE.assign(sold="no").rename(columns={"sold": "label"}), "single class")],
    ids=["unreadable", "unusable"],
)
def test_a_failed_second_upload_loses_nothing(page, content, cause):
    page.selectbox("table_positive").set_value("no").run()
    before = data(page)
    upload(page, content, "other.csv")
    assert cause in words(page.error)
    assert "still use “shop.csv”" in words(page.caption)
    assert data(page) is before
    click(page, "Go back")
    assert not page.error
    assert page.selectbox("table_positive").value == "no"


def test_the_table_and_the_chosen_pair_survive_page_changes(page):
    before = data(page)
    go_to(page, "stages")
    pickers = [page.selectbox(f"column_{axis}") for axis in ("Across", "Up")]
    assert {picker.value for picker in pickers} == {"width", "height"}
    pickers[0].set_value("noise").run()
    go_to(page, "data")
    assert page.selectbox("table_target").value == "sold"
    go_to(page, "stages")
    assert page.selectbox("column_Across").value == "noise"
    assert data(page) is before


def test_a_doubtful_date_is_settled_in_one_click(open_page):
    page = upload(open_page("data"), TABLE.assign(day=["01/02/2024", "03/04/2024"] * 30))
    assert "01/02/2024" in words(page.warning)
    click(page, "Day/month/year")
    assert page.dataframe[1].value["day"][0] == pd.Timestamp(2024, 2, 1)
    assert page.session_state["visitor"].work.upload.draft.said.reading.day_first


def test_a_giveaway_is_left_out_in_one_click(open_page):
    page = upload(open_page("data"), TABLE.assign(noise=(TABLE["sold"] == "yes") + width / 1e7))
    assert "“sold” can be told almost perfectly from “noise”" in words(page.warning)
    go_to(page, "compare")
    assert "can be told almost perfectly" in words(page.warning)
    assert page.get("page_link")[0].proto.page == "data"
    go_to(page, "data")
    click(page, "Leave out")
    assert list(data(page).features) == ["width", "height"]


def test_a_copy_of_the_target_is_left_out_and_can_be_put_back(open_page):
    page = upload(open_page("data"), TABLE.assign(noise=(TABLE["sold"] == "yes") * 7))
    page.selectbox("table_target").set_value("sold").run()
    assert columns(page)["Unused because"]["noise"] == "copy of the target"
    edit(page, "noise", "Role", "feature")
    assert list(data(page).features) == ["noise", "width", "height"]
    assert "“sold” can be told almost perfectly from “noise”" in words(page.warning)


def test_a_workbook_that_cannot_be_read_still_offers_its_sheets(open_page, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        TABLE.assign(day="01/02/2024").to_excel(book, sheet_name="Doubtful", index=False)
        TABLE.to_excel(book, sheet_name="Plain", index=False)
    page = upload(open_page("data"), (tmp_path / "a.xlsx").read_bytes(), "a.xlsx")
    assert page.warning
    page.selectbox("table_sheet").set_value("Plain").run()
    assert len(data(page)) == 60


def test_ready_made_tables_are_picked_from_a_list(open_page, tmp_path, monkeypatch):
    (tmp_path / "class.csv.gz").write_bytes(gzip.compress(TABLE.to_csv().encode()))
    monkeypatch.setenv("GBT_DATA_DIR", str(tmp_path))
    page = open_page("data")
    page.selectbox("table_ready_made").set_value("class.csv.gz").run()
    assert (data(page).name, len(data(page))) == ("class.csv.gz", 60)
    page.selectbox("table_ready_made").set_value("iris").run()
    assert data(page).classes == ("setosa", "versicolor", "virginica")


def test_another_sheet_can_be_chosen(open_page, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        TABLE.to_excel(book, sheet_name="All", index=False)
        TABLE.head(30).to_excel(book, sheet_name="Half", index=False)
    page = upload(open_page("data"), (tmp_path / "a.xlsx").read_bytes(), "a.xlsx")
    page.selectbox("table_sheet").set_value("Half").run()
    assert len(data(page)) == 30


def test_formulas_with_no_result_are_a_warning(open_page, tmp_path):
    TABLE.assign(twice="=A2*2").to_excel(tmp_path / "a.xlsx", index=False, engine="openpyxl")
    page = upload(open_page("data"), (tmp_path / "a.xlsx").read_bytes(), "a.xlsx")
    assert not page.exception and len(data(page)) == 60
    assert "60 formulas with no stored result" in page.warning[0].value


def test_choices_outlast_another_encoding(page):
    page.selectbox(key="table_target").set_value("height").run()
    edit(page, "noise", "Role", "unused")
    page.selectbox(key="table_encoding").set_value("cp1252").run()
    assert (data(page).target_name, list(data(page).features)) == ("height", ["width", "sold"])
    page.selectbox(key="table_header").set_value(False).run()
    assert not page.exception and not page.error


def test_only_the_visitors_own_changes_follow_a_new_target(open_page):
    page = upload(open_page("data"), TABLE.assign(log_width=np.log(width)))
    edit(page, "noise", "Role", "unused")
    for target, features in (
        ("width", ["height", "sold"]),
        ("height", ["width", "sold", "log_width"]),
    ):
        page.selectbox(key="table_target").set_value(target).run()
        assert list(data(page).features) == features


def test_the_visitor_chooses_what_is_held_out(open_page):
    page = upload(open_page("data"), TABLE.assign(shop=np.arange(60) % 12))
    edit(page, "shop", "Role", "group")
    assert data(page).groups.numbers.tolist() == [*range(12)] * 5
    assert "shop" not in data(page).features
    edit(page, "shop", "Role", "feature")
    assert data(page).groups is None and "shop" in data(page).features


def test_a_second_file_goes_only_when_another_table_has_replaced_the_first(page):
    work = page.session_state["visitor"].work
    work.second_file = SecondFile("new.csv", b"a,b", ())
    upload(page, b"", "empty.csv")
    click(page, "Go back")
    page.selectbox(key="table_target").set_value("height").run()
    assert work.second_file
    upload(page, TABLE.head(50), "other.csv")
    assert work.second_file is None


def test_types_codes_and_spellings_are_edited_in_the_table_of_columns(open_page):
    extra = {"zip": [2134, 90210, 60601] * 20, "pet": ["cat", "Cat", "dog", "?!"] * 15}
    page = upload(open_page("data"), TABLE.assign(**extra)[[*extra, *TABLE]])
    assert columns(page)["Spellings"]["pet"] == "merged"
    edit(page, "zip", "Type", "category")
    edit(page, "pet", "Spellings", "kept apart")
    edit(page, "pet", "Missing codes", "?!, dog")
    assert set(data(page).features["zip"]) == {"2134", "90210", "60601"}
    assert set(data(page).features["pet"].dropna()) == {"cat", "Cat"}
    before = data(page)
    edit(page, "pet", "Type", "date")
    assert "are not dates" in words(page.error) and data(page) is before
    edit(page, "pet", "Type", "category")
    assert not page.error and data(page) == before


def test_a_suspect_code_becomes_missing_in_one_click(open_page):
    page = upload(open_page("data"), TABLE.assign(noise=TABLE["noise"].mask(width < 2e5, -200)))
    assert "“-200” stands apart" in words(page.warning)
    click(page, "Treat as missing")
    assert (data(page).features["noise"].isna() == (width < 2e5)).all()
    assert columns(page)["Missing codes"]["noise"] == "-200" and not page.warning


def test_giving_up_a_time_split_is_doubted_and_can_be_undone(open_page):
    page = upload(open_page("data"), TABLE.assign(day=pd.date_range("2024-01-01", periods=60)))
    edit(page, "day", "Role", "time, unused")
    assert data(page).groups.are_periods and "day" not in data(page).features
    edit(page, "day", "Role", "feature")
    assert data(page).groups is None and "may be too good" in words(page.warning)
    click(page, "Keep together")
    assert columns(page)["Role"]["day"] == "time"


@pytest.mark.slow
def test_a_threshold_belongs_to_its_table(page):
    def threshold():
        go_to(page, "compare")
        page.segmented_control(key="option_compare_view").set_value("mistakes").run()
        return next(slider for slider in page.select_slider if slider.label == "Threshold")

    threshold().set_value(0.2).run()
    go_to(page, "data")
    assert threshold().value == 0.2
    go_to(page, "data")
    upload(page, TABLE.head(50), "other.csv")
    assert threshold().value == 0.5


@pytest.mark.slow
def test_a_second_files_doubtful_date_is_a_question_with_buttons(open_page):
    days = pd.date_range("2024-01-01", periods=60)
    page = upload(open_page("data"), TABLE.assign(day=days))
    go_to(page, "compare")
    page.segmented_control(key="option_compare_view").set_value("download").run()
    upload(page, TABLE.head(3).assign(day="01/02/2024"), "new.csv")
    assert "Which way" in words(page.warning)
    click(page, "Day/month/year")
    assert len(page.dataframe[0].value) == 3


def test_corrections_hold_for_a_newer_copy_but_not_for_another_table(page):
    edit(page, "noise", "Role", "unused")
    assert "is a guess" in words(page.markdown)
    upload(page, TABLE.head(50), "newer.csv")
    assert (len(data(page)), list(data(page).features)) == (50, ["width", "height"])
    upload(page, TABLE.drop(columns="id"), "other.csv")
    assert "noise" in data(page).features


def test_saving_says_which_columns_another_program_must_be_given_in_another_form(open_page):
    table = TABLE.assign(cut=[f"{n % 9}%" for n in range(60)], age=[999, *range(20, 29)] * 6)
    page = upload(open_page("data", trees=5), table[["cut", "age", "sold"]])
    edit(page, "age", "Missing codes", "999")
    go_to(page, "model")
    assert "Give “cut” as fractions" in words(page.caption)
    assert "Give “age” with gaps" in words(page.caption)
