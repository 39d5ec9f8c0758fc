"""bmixlm's vignette, walked through in the browser."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import mixcore as mx


def download(tab, name):
    with tab.page.expect_download() as started:
        tab.widget(f"csv_{name}").locator("button:visible").click()
    return pd.read_csv(started.value.path(), encoding="utf-8-sig")


def retype(tab, block, formula):
    box = tab.widget(f"formula_{block}").locator("input")
    box.fill(formula)
    box.press("Enter")


def test_the_vignette(visit, tmp_path):
    tab = visit("regressions?data=vignette&regression_view=Coefficients")
    tab.settle()
    found = download(tab, "coefficients")
    assert len(found) == 13
    assert ((found["mean"] - found["true"]).abs() < 3 * found["sd"]).all()

    tab.view("Traces")
    tab.page.get_by_text("Errors", exact=True).click()
    tab.page.wait_for_function("document.querySelector('.plot')?.drawn?.includes('comp2: sigma')")
    tab.view("Residuals")
    assert [len(trace["x"]) for trace in tab.traces("residuals")] == [1000, 2, 1000, 2]
    tab.view("Checks")
    assert "Mixture" in [trace["name"] for trace in tab.traces("decomposition")]
    assert tab.traces("predictions")[0]["name"].startswith("95% intervals, holding 9")

    tab.view("Rows")
    new = mx.datasets.load("vignette").head(3).drop(columns="y")
    new.to_csv(tmp_path / "new.csv", index=False)
    tab.widget("predict").locator("input[type=file]").set_input_files(tmp_path / "new.csv")
    expect(tab.page.get_by_text("new.csv: 3 rows.")).to_be_visible()
    tab.settle()
    assert list(download(tab, "rows")["p_2"]) == pytest.approx([0.83, 0.41, 0.55], abs=0.02)

    tab.view("Suggestions")
    tab.widget("refit_drop_weak_terms").locator("button").click()
    expect(tab.page.get_by_text("No change is suggested.")).to_be_visible()
    tab.view("Compare")
    tab.widget("keep_name").locator("input").fill("<b>no c")
    tab.button("Keep this fit").click()
    expect(tab.page.get_by_text("<b>no c", exact=True).last).to_be_visible()

    tab.page.get_by_text("Type formulas").click()
    retype(tab, "comp1", "y ~ a + bb")
    expect(tab.page.get_by_text("Did you mean 'b'?")).to_be_visible()
    retype(tab, "comp1", "y ~ a + b")
    tab.page.wait_for_function("document.querySelector('.plot')?.drawn?.includes('this fit')")
    tab.settle()
    waic = download(tab, "comparison").set_index("name")["waic"]
    assert list(waic[["fit 1", "<b>no c"]]) == pytest.approx([1809.0, 1809.9], abs=1.5)
    assert waic["this fit"] > waic["fit 1"] + 30
