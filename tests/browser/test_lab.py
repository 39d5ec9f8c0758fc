from urllib.parse import quote

import numpy as np
from playwright.sync_api import expect

import mixcore as mx

SHORT = "draws=100&warmup=100&chains=2"


def curve(tab, plot, name):
    (trace,) = (trace for trace in tab.traces(plot) if trace["name"] == name)
    return trace


def shared_link(tab):
    tab.settle()
    tab.button("Share").click()
    return tab.page.get_by_test_id("stPopoverBody")


def test_a_sweep_is_run_adopted_and_pinned(visit):
    values = quote('{"smoothness":[0.1,1]}')
    tab = visit(f"lab?data=simulated&rows=100&smoothness=1&{SHORT}&sweep_values={values}")
    tab.settle()
    stiff = tab.traces("prior-trends")
    tab.button("Pin this fit").click()
    expect(tab.button("Pinned")).to_be_disabled()

    tab.view("Sweep")
    tab.button("Run the sweep").click()
    expect(tab.page.get_by_text("every other setting is clearly worse")).to_be_visible()
    expect(tab.plot("sweep-errors")).to_be_visible()
    tab.widget("use_0").get_by_role("button").click()
    tab.page.wait_for_url("**smoothness=0.1*")
    expect(
        tab.page.get_by_test_id("stSliderThumbValue").get_by_text("0.1", exact=True)
    ).to_be_visible()

    tab.view("Pinned fits")
    expect(tab.plot("pinned").locator(".legendtext")).to_have_text(
        ["smoothness 1", "smoothness 0.1", "True trend"]
    )
    tab.view("Prior and fit")
    assert tab.traces("prior-trends") != stiff


def test_a_sweep_runs_beside_a_fit_and_each_is_cancelled_alone(visit):
    long_fit = "rows=3000&chains=1&draws=1000&warmup=60000"
    tab = visit(f"lab?data=simulated&{long_fit}&lab=Sweep&sweep_also=components")
    tab.button("Run the sweep").click()
    cancels = tab.page.get_by_role("button", name="Cancel")
    expect(cancels).to_have_count(2)
    cancels.first.click()
    expect(cancels).to_have_count(1)
    tab.page.get_by_role("tabpanel", name="Sweep").get_by_role("button", name="Cancel").click()
    expect(tab.button("Run the sweep")).to_be_enabled()
    expect(tab.widget("use_23")).to_have_count(0)


def test_a_link_gives_another_browser_the_same_numbers_as_python(visit, server):
    first = visit(f"lab?data=simulated&rows=100&data_seed=7&seed=3&{SHORT}")
    first.settle()
    first.choose("shape", "growth")
    expect(first.page.get_by_text("Shape: growth")).to_be_visible()
    address = shared_link(first).locator("code").inner_text()
    assert "tab=" not in address

    second = visit(address.removeprefix(f"{server.url}/"))
    second.settle()
    shown = curve(second, "fit", "Trend, 90% band")
    assert shown == curve(first, "fit", "Trend, 90% band")
    table = mx.lab.Scenario(shape="growth", rows=100, seed=7).table()
    fit = mx.sample(mx.Smoother("y ~ x", table), draws=100, warmup=100, chains=2, seed=3)
    np.testing.assert_allclose(shown["y"], mx.trend(fit, shown["x"])["mean"])

    second.page.get_by_role("link", name="Smoother").click()
    np.testing.assert_allclose(second.traces()[1]["y"], table["y"])


def test_a_link_never_leads_to_an_upload(visit, server, tmp_path):
    path = tmp_path / "patients.csv"
    table = mx.lab.Scenario(rows=40).table()
    table.set_axis(["secret_x", "secret_y"], axis="columns").to_csv(path, index=False)
    owner = visit(f"lab?{SHORT}")
    owner.settle()
    owner.upload(path)
    expect(owner.plot("fit").get_by_text("secret_y")).to_be_visible()
    expect(shared_link(owner)).to_contain_text("never carries your own table")
    assert "secret" not in owner.page.url and "patients" not in owner.page.url

    other = visit(owner.page.url.removeprefix(f"{server.url}/") + f"&lab=Sensitivity&{SHORT}")
    expect(other.page.get_by_text("GAG in urine by age.")).to_be_visible()
    other.settle()
    other.button("Try these priors").click()
    expect(other.plot("sensitivity")).to_be_visible()
    assert "secret" not in other.page.content()
