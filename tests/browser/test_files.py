import runpy

import numpy as np
import openpyxl
import pandas as pd
from playwright.sync_api import expect

import mixcore as mx
from tests.fits import assert_same_draws

X, Y = "Größe (cm)", "<b>Gewicht</b>"


def german_workbook(path):
    """A title, decimal commas held as text, an empty cell, and a second sheet to choose against."""
    book = openpyxl.Workbook()
    book.active.title = "Mädchen"
    rng = np.random.default_rng(0)
    heights = rng.uniform(50, 120, 60)
    numbers = np.column_stack([heights, heights / 5 - 6 + rng.normal(0, 1, 60)])
    rows = [[f"{value:.2f}".replace(".", ",") for value in row] for row in numbers]
    for row in [["Wachstumsstudie 2024"], [], [X, Y], *rows[:30], ["99,5", None], *rows[30:]]:
        book.active.append(row)
    book.create_sheet("Jungen").append(["folgt"])
    book.save(path)
    return path


def download(tab, key, folder):
    with tab.page.expect_download() as started:
        tab.widget(key).get_by_role("button").click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def test_a_workbook_becomes_a_report_a_script_and_a_fit_that_opens_again(
    visit, tmp_path, monkeypatch
):
    tab = visit("?draws=50&warmup=50&chains=2")
    tab.settle()
    tab.upload(german_workbook(tmp_path / "Wachstum.xlsx"))
    tab.button("Mädchen").click()
    expect(tab.widget("status")).to_contain_text("1 left out")
    tab.settle()
    centiles = pd.read_csv(download(tab, "csv_centiles", tmp_path))
    figure = download(tab, "html_curves", tmp_path)
    tab.view("Export")
    report, script, saved = (
        download(tab, f"export_{name}", tmp_path) for name in ("report", "script", "saved_fit")
    )

    monkeypatch.chdir(tmp_path)
    made = runpy.run_path(str(script))
    pd.testing.assert_frame_equal(made["centiles"], centiles, check_exact=True)
    assert_same_draws(made["fit"], mx.load(saved))

    for path, figures in ((report, 4), (figure, 1)):
        offline = tab.page.context.browser.new_page(offline=True)
        offline.goto(path.as_uri())
        expect(offline.locator(".js-plotly-plot")).to_have_count(figures)
        expect(offline.locator(".ytitle").first).to_have_text(Y)
        offline.close()

    tab.upload(script.rename("script.mixcore").resolve())
    expect(tab.page.get_by_test_id("stAlert")).to_contain_text("not a saved mixcore fit")
    tab.upload(saved)
    expect(tab.page.locator("h1")).to_have_text("fit.mixcore")
    tab.view("Curves")
    tab.settle()
    pd.testing.assert_frame_equal(pd.read_csv(download(tab, "csv_centiles", tmp_path)), centiles)

    tab.view("Score cases")
    on_curve = centiles[centiles["prob"] == 0.97].iloc[100]
    tab.widget("case_0").locator("input").fill(str(on_curve[X]))
    tab.widget("case_1").locator("input").fill(str(on_curve["value"]))
    tab.button("Score").click()
    expect(tab.plot("cases").locator(".textpoint")).to_have_text("97.0%")


def test_one_upload_follows_another_and_new_cases_are_asked_about(visit, tmp_path):
    table = mx.datasets.load("faithful")
    tab = visit("regressions?draws=50&warmup=50&chains=2")
    for name, rows in (("first.csv", 100), ("second.csv", 120)):
        table.head(rows).to_csv(tmp_path / name, index=False)
        tab.upload(tmp_path / name)
        expect(tab.widget("status")).to_contain_text(f"{rows} rows")
        tab.settle()
    expect(tab.widget("data").locator("input")).to_have_value("second.csv")

    (tmp_path / "cases.csv").write_text("id;eruption;waiting\n007;2,500;60\n008;3,100;<50\n")
    tab.view("Rows")
    tab.widget("predict").locator("input[type=file]").set_input_files(tmp_path / "cases.csv")
    tab.button("it means 2.500").click()
    tab.button("use the stated limit").click()
    expect(tab.page.get_by_text("cases.csv: 2 rows.")).to_be_visible()
    rows = pd.read_csv(download(tab, "csv_rows", tmp_path), dtype={"id": "str"})
    assert rows[["id", "eruption", "waiting"]].to_numpy().tolist() == [
        ["007", 2.5, 60],
        ["008", 3.1, 50],
    ]
