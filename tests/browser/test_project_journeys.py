import pandas as pd
from playwright.sync_api import expect

from benchmarks.serving import menu_item, serve
from gbt import load_model
from tests.browser.test_compare_journeys import click, customers, download, look_at


def text_of(page, key, last_words):
    """Tables are drawn a little after the text around them."""
    expect(part := page.locator(f".st-key-{key}")).to_contain_text(last_words, timeout=30_000)
    return part.inner_text()


def test_a_saved_project_gives_the_same_pages_on_a_new_server(visit, browser, tmp_path):
    customers(300, 0).to_csv(tmp_path / "customers.csv", index=False)
    page = visit("/data")
    page.locator("input[type=file]").set_input_files(tmp_path / "customers.csv")
    click(page, "Compare models")
    page.get_by_text("they differ most").wait_for()
    scores = text_of(page, "scores", "Baseline")  # With times, which no refit repeats.
    look_at(page, "Mistakes")
    page.get_by_text("From costs").click()
    page.get_by_text("The folds cost least").wait_for()
    readings = text_of(page, "readings", "×")
    look_at(page, "Download")
    loss = pd.read_csv(download(page, "Scores", tmp_path), index_col="model").log_loss
    click(page, "Save")
    assert download(page, "ONNX", tmp_path).stat().st_size
    n_stages = load_model(download(page, "LightGBM text", tmp_path)).n_stages
    page.get_by_text("With the table and results").click()
    page.get_by_text("It holds every row").wait_for()
    project = download(page, "Project", tmp_path)
    page.close()

    with serve() as other, browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(90_000)
        page.goto(other.url + "/data")
        page.locator("input[type=file]").set_input_files(project)
        page.get_by_text("Compare has its results too").wait_for()
        page.reload()
        click(page, "Compare models")
        page.get_by_text("they differ most").wait_for()
        assert text_of(page, "scores", "Baseline") == scores
        look_at(page, "Mistakes")
        page.get_by_text("The folds cost least").wait_for()
        assert text_of(page, "readings", "×") == readings
        menu_item(page, "Model").click()
        summary = page.get_by_text("At the last stage")
        expect(summary).to_contain_text(f"{loss['Gradient boosting']:.3f}", timeout=30_000)
        click(page, "Save")
        assert load_model(download(page, "Project", tmp_path)).n_stages == n_stages
