"""How soon the dashboard answers, in Chromium. Times run from the mouse's release to the redraw."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Browser

from benchmarks.common import Result
from tests.browser.driver import Tab, browsing, serving

_SHARES = (0.2, 0.8, 0.3, 0.7, 0.1, 0.9, 0.4, 0.6, 0.25)


def measure() -> list[Result]:
    with browsing() as browser:
        _launch(browser)  # Compile, if that has not been done.
        seconds = statistics.median(_launch(browser) for _ in range(5))
        launch = _within("Launch to the example's first curves (median)", seconds, 5)
        with serving() as server:
            tab = Tab.open(browser, server)
            tab.settle()
            return [launch, _slider(tab), *_views(tab), _large_upload(tab)]


def _launch(browser: Browser) -> float:
    """From the command to the curves, with nothing in the browser's cache."""
    began = time.perf_counter()
    with serving() as server:
        tab = Tab.open(browser, server)
        tab.watch()
        tab.redrawn()
        seconds = time.perf_counter() - began
        tab.close()
    return seconds


def _slider(tab: Tab) -> Result:
    times = []
    for share in _SHARES:
        times.append(tab.redraw(partial(tab.slide, "smoothness", share)))
        tab.settle()
    return _within("Slider release to new curves, 314 rows (median)", statistics.median(times), 0.5)


def _views(tab: Tab) -> list[Result]:
    def median(acts: Iterable[tuple[Callable[[], object], str]]) -> float:
        return statistics.median(tab.redraw(act, chart) for act, chart in acts)

    bands = median([(tab.page.get_by_text("Bands on centiles").click, "curves")] * 6)
    charts = {"Density map": "density-map", "Components": "components", "Slice": "slice"}
    tabs = median((partial(tab.view, view), chart) for view, chart in [*charts.items()] * 2)
    slices = median((partial(tab.slide, "at_age", share), "slice") for share in _SHARES)
    tab.redraw(partial(tab.view, "Curves"))
    return [
        _within("Changing the curves shown (median)", bands, 0.3),
        _within("Changing tab (median)", tabs, 0.3),
        _within("Moving the slice (median)", slices, 0.3),
    ]


def _large_upload(tab: Tab) -> Result:
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 10, 100_000)
    table = pd.DataFrame({"x": x, "y": np.sin(x) + rng.normal(0, 0.2 + x / 20)})
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "large.csv"), index=False)
        began = time.perf_counter()
        tab.upload(path)
        tab.redraw(tab.fit)
    return _within("100,000 rows, upload to first curves", time.perf_counter() - began, 5)


def _within(work: str, seconds: float, target: float) -> Result:
    return Result(work, f"{seconds:.2f} s", f"{target:g} s", seconds <= target)
