import numpy as np
import pandas as pd
from playwright.sync_api import expect

import mixcore as mx

SHORT = "?chains=2&warmup=100&draws=100"
MARKUP = "![](a.png) <b>x</b> %{y} www.a.example :smile:"


def trend(tab):
    return next(trace for trace in tab.traces() if trace["name"] == "Trend (mean)")


def waves(rows=150):
    rng = np.random.default_rng(2)
    dose = rng.uniform(0, 10, rows).round(3)
    return pd.DataFrame(
        {"dose": dose, "effect": (np.sin(dose) + rng.normal(0, 0.3, rows)).round(3)}
    )


def test_upload_slide_zoom_and_download(visit, tmp_path):
    table = waves()
    table.loc[4, "effect"] = np.nan
    table.to_csv(tmp_path / "trial.csv", index=False)
    tab = visit(SHORT)
    tab.settle()
    tab.redraw(lambda: tab.upload(tmp_path / "trial.csv"))
    expect(tab.page.get_by_text("Preview: 150 rows, 2 columns")).to_be_visible()
    expect(tab.widget("status")).to_contain_text("1 left out")
    before = trend(tab)

    area = tab.plot().locator(".nsewdrag")
    area.hover(position={"x": 200, "y": 20})
    box = area.bounding_box()
    tab.page.mouse.down()
    tab.page.mouse.move(box["x"] + 500, box["y"] + 120, steps=3)
    tab.page.mouse.up()
    tab.page.wait_for_function("document.querySelector('.plot').layout.xaxis.autorange === false")
    zoom = tab.plot().evaluate("plot => plot._fullLayout.xaxis.range")
    assert zoom[1] - zoom[0] < 5

    tab.redraw(lambda: tab.slide("smoothness", 1))
    tab.settle()
    after = trend(tab)
    assert np.ptp(after["y"]) < np.ptp(before["y"])
    assert tab.plot().evaluate("plot => plot._fullLayout.xaxis.range") == zoom

    model = mx.Smoother("effect ~ dose", table, prior=mx.AdaptivePrior(1.0))
    fit = mx.sample(model, chains=2, warmup=100, draws=100, seed=1)
    np.testing.assert_allclose(after["y"], mx.trend(fit, after["x"])["mean"])
    with tab.page.expect_download() as download:
        tab.button("Trend CSV").click()
    pd.testing.assert_frame_equal(pd.read_csv(download.value.path()), mx.trend(fit))
    for form, start in (("PNG", b"\x89PNG"), ("SVG", b"<svg")):
        with tab.page.expect_download() as download:
            tab.button(form).click()
        assert download.value.path().read_bytes().startswith(start)

    # The address brings back this browser's upload, and gives anyone else the default example.
    address = tab.page.url
    assert "dose" not in address and "trial" not in address
    tab.page.reload()
    assert trend(tab) == after
    other = visit(address[address.index("?") :])
    expect(other.page.get_by_role("heading", level=1)).to_have_text("GAG in urine by age")


def test_a_long_fit_waits_survives_a_refresh_and_is_cancelled(visit):
    tab = visit("?data=faithful&warmup=100&draws=50000&thin=100")
    tab.fit()
    expect(tab.widget("status")).to_contain_text("sweeps so far")
    tab.page.reload()
    tab.button("Cancel").click()
    expect(tab.widget("status")).to_contain_text("Stopped early")
    kept = trend(tab)

    tab.slide("smoothness", 0)
    expect(tab.widget("status")).to_contain_text("Out of date")
    assert trend(tab) == kept


def test_every_view_draws_and_none_refits(visit):
    tab = visit(f"{SHORT}&data=mcycle&prior=textbook&nonsense=1")
    expect(tab.page.get_by_text("This link is not valid")).to_be_visible()
    expect(tab.page.get_by_role("heading", level=1)).to_have_text("GAG in urine by age")

    tab.page.goto(tab.page.url.split("?")[0] + f"{SHORT}&data=mcycle&prior=textbook")
    tab.settle()
    tab.button("Draw more").click()
    expect(tab.widget("status")).to_contain_text("1,200 draws")
    charts = {"Density map": "density-map", "Components": "components", "Checks": "worm"}
    for view, chart in (charts | {"Convergence": "traces", "Slice": "slice"}).items():
        tab.redraw(lambda view=view: tab.view(view), chart)
    tab.redraw(lambda: tab.slide("at_time", 0.9), "slice")
    expect(tab.widget("status")).to_contain_text("1,200 draws")
    expect(tab.page.get_by_test_id("stAlert")).to_have_count(0)


def test_an_awkward_workbook_is_asked_about_and_its_text_stays_text(visit, tmp_path):
    table = pd.DataFrame(
        {
            "day": pd.date_range("2021-01-01", periods=60),
            MARKUP: ["<0.5", *(waves(59)["effect"] + 3)],
            "same": 1,
        }
    )
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        waves().to_excel(book, sheet_name="Old", index=False)
        table.to_excel(book, sheet_name="New", index=False)
    tab = visit(SHORT)
    requested = []
    tab.page.on("request", lambda request: requested.append(request.url))
    tab.settle()
    tab.upload(tmp_path / "book.xlsx")
    tab.button("New").click()
    question = tab.page.get_by_test_id("stAlert").filter(has_text="'<0.5'")
    assert MARKUP in question.inner_text().replace("\N{WORD JOINER}", "")
    expect(question.locator("a, img, b")).to_have_count(0)
    expect(tab.widget("status")).to_contain_text("Out of date")

    tab.redraw(tab.button("use half").click)
    tab.settle()
    expect(tab.plot().locator(".ytitle")).to_have_text(MARKUP)
    assert tab.plot().evaluate("plot => plot._fullLayout.xaxis.type") == "date"
    assert not any("a.png" in url for url in requested)

    kept = trend(tab)
    tab.choose("y", "same")
    expect(tab.page.get_by_test_id("stAlert")).to_contain_text("'same' is constant")
    expect(tab.widget("status")).to_contain_text("Out of date")
    assert trend(tab) == kept


def test_the_preset_and_a_typed_value_reach_the_model(visit):
    tab = visit(SHORT)
    tab.settle()
    tab.button("IgG preset").click()
    expect(tab.widget("status")).to_contain_text("5,000 draws")
    expect(tab.plot().locator(".legend")).to_contain_text("80% band")
    prior = mx.NormalWishart([4, 4], 0.1 * np.eye(2), 4 * np.eye(2), df=16)
    table = mx.datasets.load("gagurine")
    model = mx.Smoother("gag ~ age", table, components=20, weights=mx.Dirichlet(40), prior=prior)
    fit = mx.sample(model, chains=1, warmup=1_000, draws=5_000, seed=1)
    tab.settle()
    shown = trend(tab)
    np.testing.assert_allclose(shown["y"], mx.trend(fit, shown["x"])["mean"])

    tab.page.get_by_text("Type exact values").click()
    tab.page.get_by_text("Prior and components").click()
    box = tab.widget("df_typed").locator("input")
    expect(box).to_have_value("16")
    box.fill("0.5")
    box.press("Enter")
    expect(tab.page.get_by_test_id("stAlert")).to_contain_text("df must be above 1")
    assert trend(tab) == shown
