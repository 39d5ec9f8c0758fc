"""The dashboard under a class's load, and through faults, on loopback."""

import signal
import statistics
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Browser, expect

import mixcore as mx
from benchmarks.common import Result
from mixcore.jobs import Pool
from mixcore.jobs.shared import pool_size
from tests.browser.driver import Server, Tab, browsing, serving

_SHORT = "?chains=2&warmup=200&draws=200"
_ENDLESS = "?warmup=100&draws=50000&thin=1000"


def measure(*, sessions: int = 20, seconds: float = 120, fits: int = 500) -> list[Result]:
    with browsing() as browser:
        with serving() as server:
            results = [
                _quick_moves(browser, server),
                _killed_worker(browser, server),
                _cancel_large(browser, server),
                *_classroom(browser, server, sessions, seconds),
            ]
        ends = (signal.SIGINT, signal.SIGHUP, signal.SIGKILL)
        return [*results, *(_stopped(browser, end) for end in ends), _many_fits(fits)]


def _classroom(browser: Browser, server: Server, sessions: int, seconds: float) -> list[Result]:
    """One endless fit, while everyone else keeps moving a slider."""
    hog = _endless(browser, server)
    tabs = [Tab.open(browser, server) for _ in range(sessions - 1)]
    for tab in tabs:
        tab.traces()
    times, workers, deadline = [], 0, time.monotonic() + seconds
    turn = 0
    while time.monotonic() < deadline:
        turn += 1
        for tab in tabs:
            tab.watch()
            tab.slide("smoothness", (0.15, 0.85, 0.35, 0.65)[turn % 4])
        times += [tab.redrawn() for tab in tabs]
        workers = max(workers, len(server.workers()))
    undisturbed = hog.button("Cancel").is_visible()
    alerts = sum(tab.page.get_by_test_id("stAlert").count() for tab in tabs)
    faults = alerts + sum(len(tab.close()) for tab in [hog, *tabs])
    faults += server.log.read_text().count("Traceback")
    waits = f"median {statistics.median(times):.1f} s, worst {max(times):.1f} s"
    title = f"{sessions} sessions for {seconds:g} s, one with an endless fit"
    return [
        Result(f"{title}: {len(times)} slider moves answered", waits, "none starved", undisturbed),
        Result("The same: workers", str(workers), f"at most {pool_size()}", workers <= pool_size()),
        Result("The same: errors", str(faults), "0", faults == 0),
    ]


def _quick_moves(browser: Browser, server: Server) -> Result:
    tab = Tab.open(browser, server, _SHORT)
    tab.settle()
    for move in range(49):
        tab.slide("smoothness", 0.1 + 0.1 * (3 * move % 8))
    tab.slide("smoothness", 1)
    tab.page.wait_for_url(lambda url: "smoothness=1.0" in url)
    tab.settle()
    shown = next(trace for trace in tab.traces() if trace["name"] == "Trend (mean)")
    model = mx.Smoother("gag ~ age", mx.datasets.load("gagurine"), prior=mx.AdaptivePrior(1))
    fit = mx.sample(model, chains=2, warmup=200, draws=200, seed=1)
    same = np.allclose(shown["y"], mx.trend(fit, shown["x"])["mean"]) and not tab.close()
    return _holds("Fifty quick slider moves end on the last setting's curves", same)


def _killed_worker(browser: Browser, server: Server) -> Result:
    tab = _endless(browser, server)
    workers = server.workers()
    for worker in workers:
        worker.cpu_percent()
    time.sleep(2)
    max(workers, key=psutil.Process.cpu_percent).kill()
    expect(tab.page.get_by_test_id("stAlert")).to_contain_text("stopped unexpectedly")
    tab.fit()
    tab.button("Cancel").click()
    tab.settle()
    return _holds("A killed worker gives a message, and the next fit works", not tab.close())


def _cancel_large(browser: Browser, server: Server) -> Result:
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 10, 1_000_000)
    tab = Tab.open(browser, server, _SHORT)
    tab.settle()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "million.parquet")
        pd.DataFrame({"x": x, "y": rng.normal(np.sin(x))}).to_parquet(path)
        tab.upload(path)
        tab.redraw(tab.fit)
    tab.button("Cancel").click()
    began = time.perf_counter()
    tab.page.get_by_text("Stopped early").wait_for()
    seconds = time.perf_counter() - began
    tab.close()
    return Result("Cancel at a million rows, draws kept", f"{seconds:.2f} s", "1 s", seconds <= 1)


def _stopped(browser: Browser, end: signal.Signals) -> Result:
    with serving() as server:
        tab = _endless(browser, server)
        family = [server.process, *server.process.children(recursive=True)]
        server.process.send_signal(end)
        _, remaining = psutil.wait_procs(family, timeout=10)
        left = sum(map(_is_alive, remaining))
        tab.close()
    return Result(f"Processes left after {end.name} in mid-fit", str(left), "0", left == 0)


def _many_fits(count: int) -> Result:
    """Growth of this process and its worker over the last four fifths of the fits."""
    pool, table, me = Pool(workers=1, long_places=1), mx.datasets.load("gagurine"), psutil.Process()
    megabytes = []
    for seed in range(count):
        model = mx.Smoother("gag ~ age", table)
        job = pool.submit(partial(mx.run, model, draws=50, warmup=0, seed=seed), shared=[model])
        job.wait()
        mx.plot.curves(job.latest.fit)
        megabytes.append(sum(p.memory_info().rss for p in [me, *me.children()]) / 1e6)
    pool.close()
    growth = megabytes[-1] - megabytes[count // 5]
    return Result(
        f"Memory growth over {count} fits", f"{growth:.0f} MB", "under 25 MB", growth < 25
    )


def _endless(browser: Browser, server: Server) -> Tab:
    tab = Tab.open(browser, server, _ENDLESS)
    tab.redraw(tab.fit)
    return tab


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(process.status() != psutil.STATUS_ZOMBIE)
    return False


def _holds(work: str, held: bool) -> Result:
    return Result(work, "yes" if held else "no", "yes", bool(held))
