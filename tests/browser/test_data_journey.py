import numpy as np
import pandas as pd
from playwright.sync_api import expect

FIELDS = ["Column", "Role", "Type", "Values", "Missing", "Missing codes"]
ACROSS = {"Role": 150, "Type": 300, "Missing codes": 850}
TARGET = "<b>won</b> $x$ [go](/there)"
NAMES = ["![a](/leak.png)", "**bold** :red[red]", "=1+1 <img src=/leak.png>"]
FILE_NAME = "_my_ **table** :smile:.csv"


def test_marked_up_names_stay_text_from_upload_to_model(visit):
    rng = np.random.default_rng(0)
    labels = rng.choice(["<i>yes</i>", "$no$"], 80)
    table = pd.DataFrame(rng.random((80, 2)), columns=NAMES[:2])
    table = table.assign(
        **{NAMES[2]: (labels == "$no$") + rng.random(80), "`one`": 1, TARGET: labels}
    )
    page, requests = visit("/data"), []
    page.on("request", lambda request: requests.append(request.url))
    file = {"name": FILE_NAME, "mimeType": "text/csv", "buffer": table.to_csv(index=False).encode()}
    page.locator("input[type=file]").set_input_files(file)

    page.locator(".ytick").first.wait_for()
    main = page.get_by_test_id("stMain")
    shown = main.inner_text().replace("\u2060", "")
    assert all(text in shown for text in (FILE_NAME, TARGET, NAMES[2], "`one`"))
    assert sorted(page.locator(".ytick").all_text_contents()) == ["$no$", "<i>yes</i>"]
    expect(main.locator("img, .katex, a[href*=there]")).to_have_count(0)
    expect(main.locator("[aria-label='Download as CSV']")).to_have_count(0)

    page.get_by_role("button", name="Watch it learn").first.click()
    expect(page.locator(".card .name")).to_have_count(3, timeout=90_000)
    assert sorted(page.locator(".card .name").all_text_contents()) == sorted(NAMES)
    for tab in ("Overfitting", "One row", "Two columns"):
        page.get_by_role("button", name=tab, exact=True).click()
        expect(page.locator(".views > :visible").last).to_contain_text(NAMES[2])
    expect(main.locator("img, .katex, a[href*=there]")).to_have_count(0)
    assert "/model?data=uploaded" in page.url
    assert not any("leak.png" in url for url in requests)


def edit(page, row, field, value):
    """The editor is a canvas, so its cells are found by their place."""
    page.locator("[data-test-script-state=notRunning]").wait_for()
    page.wait_for_timeout(500)  # It is laid out anew after some edits.
    box = page.get_by_test_id("data-grid-canvas").first.bounding_box()
    at = box["x"] + ACROSS[field], box["y"] + 33 * (row + 1.5)
    page.mouse.move(*at)
    page.mouse.dblclick(*at, delay=50)
    if field == "Missing codes":
        page.locator(".gdg-input").fill(value)
        page.keyboard.press("Enter", delay=80)
    else:
        page.get_by_role("option", name=value, exact=True).click()


def download(page, name):
    with page.expect_download() as pending:
        page.get_by_test_id("stDownloadButton").get_by_role("button", name=name).first.click()
    options = {"dtype": str, "keep_default_na": False, "sep": None, "engine": "python"}
    return pd.read_csv(pending.value.path(), encoding="utf-8-sig", **options)


def cell(page, row, field):
    return page.get_by_test_id(f"glide-cell-{FIELDS.index(field)}-{row}").first


def test_columns_are_corrected_in_the_table_and_long_ids_come_back_as_written(visit, tmp_path):
    rows = np.arange(120)
    ids = [str(202400000000000001 + row) if row else "" for row in rows]
    table = pd.DataFrame({"id": ids, "zip": rows % 7 + 10_000, "x": rows % 11, "shop": rows % 12})
    table.assign(won=rows % 5 < 2).to_csv(tmp_path / "a.csv", index=False)
    page = visit("/data", height=1100)
    page.locator("input[type=file]").set_input_files(tmp_path / "a.csv")
    page.locator(".ytick").first.wait_for()
    edit(page, 1, "Type", "category")
    expect(cell(page, 1, "Values")).to_contain_text("and 3 more")
    edit(page, 2, "Missing codes", "0, 1")
    expect(cell(page, 2, "Values")).to_have_text("2 to 10")
    edit(page, 3, "Role", "group")
    page.get_by_text("Held out whole groups of “shop”").wait_for()
    edit(page, 2, "Role", "target")
    expect(cell(page, 4, "Role")).to_have_text("feature")
    edit(page, 4, "Role", "target")
    expect(cell(page, 2, "Role")).to_have_text("feature")

    page.get_by_role("button", name="Compare models").filter(visible=True).click()
    page.get_by_text("They differ most").wait_for()
    page.locator(".st-key-option_compare_view").get_by_text("Download", exact=True).click()
    held_out = download(page, "Predictions")
    assert held_out.id.tolist() == [ids[int(row) - 1] for row in held_out.Row]
    assert set(held_out.shop.value_counts()) == {10}


def choose(page, menu, option):
    page.locator("[data-test-script-state=notRunning]").wait_for()
    page.wait_for_timeout(700)  # A menu closes if the page moves, as it does while the box opens.
    page.get_by_role("combobox", name=menu).click()
    page.get_by_role("option", name=option, exact=True).click()


def test_a_second_file_is_read_with_every_correction_of_the_first(visit):
    """The same bytes again must get the predictions that their rows got when held out."""
    rows = np.arange(120)
    cells = {"row": rows, "price": [f"{1 + n % 9}.{101 + n}" if n else "987" for n in rows]}
    cells |= {"day": [f"0{1 + n % 4}/0{5 + n % 5}/2024" for n in rows], "zip": 10_000 + rows % 7}
    cells |= {"town": ["Köln", "Zürich", "Århus"] * 40, "level": (rows % 13 - 1) * 3}
    table = pd.DataFrame(cells).assign(won=rows % 9 + rows % 3 * 2 + rows % 4 + rows % 7 > 10)
    content = ("a;b;c;d;e;f;g\n" + table.to_csv(index=False, sep=";")).encode("mac-roman")
    file = {"name": "old.csv", "mimeType": "text/csv", "buffer": content}
    page = visit("/data", height=1400)
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Comma (1.234,5)").click()
    page.get_by_role("button", name="Month/day/year").click()
    page.locator(".ytick").first.wait_for()
    page.get_by_text("How the file is read").click()
    choose(page, "Encoding", "Western European (Mac)")
    choose(page, "Lines to skip", "1")
    expect(cell(page, 4, "Values")).to_contain_text("Zürich")
    edit(page, 3, "Type", "category")
    edit(page, 5, "Missing codes", "-3")
    expect(cell(page, 5, "Values")).to_have_text("0 to 33")
    expect(cell(page, 1, "Values")).to_have_text("987 to 9217")

    page.get_by_role("button", name="Compare models").filter(visible=True).click()
    page.get_by_text("They differ most").wait_for()
    page.locator(".st-key-option_compare_view").get_by_text("Download", exact=True).click()
    held_out = download(page, "Predictions").set_index("row")
    page.locator("input[type=file]").set_input_files(file)
    new = download(page, "120 new rows").set_index("row").loc[held_out.index]
    assert new.iloc[:, -1].nunique() > 10
    np.testing.assert_allclose(
        new.iloc[:, -1].str.replace(",", ".").astype(float), held_out[new.columns[-1]].astype(float)
    )
