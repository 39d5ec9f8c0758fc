"""A real dashboard on loopback and a browser tab on it, for the tests and the benchmarks."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# Long enough for the kernels to be compiled on a slow machine.
PATIENCE_MS = 180_000

_TRACES = "(plot) => plot._fullData.map((t) => ({name: t.name, x: [...t.x], y: [...t.y]}))"
_WATCH = """(selector) => {
  const drawn = () => document.querySelector(selector)?.drawn, before = drawn()
  let released = performance.now()
  addEventListener("pointerup", () => (released = performance.now()), { capture: true, once: true })
  window.redrawn = 0
  const timer = setInterval(() => {
    if (!drawn() || drawn() === before) return
    clearInterval(timer)
    requestAnimationFrame(() => (window.redrawn = performance.now() - released))
  }, 10)
}"""


@dataclass(frozen=True)
class Server:
    url: str
    process: psutil.Popen
    log: Path

    def workers(self) -> list[psutil.Process]:
        return [p for p in self.process.children() if "popen_loky" in " ".join(p.cmdline())]


@contextmanager
def serving() -> Iterator[Server]:
    """Start `mixcore` on a free port, from a folder that has nothing to do with it."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "errors.log"
        with log.open("w") as errors:
            process = psutil.Popen(
                [sys.executable, "-m", "mixcore", "--port", "0", "--no-browser"],
                cwd=folder,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )
        try:
            found = re.search(r"http://\S+", process.stdout.readline())
            if found is None:
                raise RuntimeError(f"The dashboard did not start: {log.read_text()}")
            yield Server(found[0], process, log)
        finally:
            if process.poll() is None:
                process.terminate()
            process.communicate(timeout=30)


@contextmanager
def browsing() -> Iterator[Browser]:
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


@dataclass
class Tab:
    """One person's tab. `faults` collects script errors and any request that leaves the server."""

    page: Page
    faults: list[str] = field(default_factory=list)

    @classmethod
    def open(cls, browser: Browser, server: Server, path: str = "") -> "Tab":
        """In a browser context of its own, which shares no cookie with any other."""
        context = browser.new_context(viewport={"width": 1366, "height": 768})
        context.set_default_timeout(PATIENCE_MS)
        tab = cls(context.new_page())
        own = (server.url, "data:", "blob:")
        tab.page.on(
            "request", lambda r: None if r.url.startswith(own) else tab.faults.append(r.url)
        )
        tab.page.on("pageerror", lambda error: tab.faults.append(str(error)))
        tab.page.goto(f"{server.url}/{path}")
        return tab

    def close(self) -> list[str]:
        """Close it, and return its faults, including any exception on the page."""
        self.faults += self.page.get_by_test_id("stException").all_inner_texts()
        self.page.context.close()
        return self.faults

    def widget(self, key: str) -> Locator:
        return self.page.locator(f".st-key-{key}, [class*='st-key-{key}--']")

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name).first

    def plot(self, name: str = "curves") -> Locator:
        return self.widget(f"chart_{name}").locator(".js-plotly-plot")

    def traces(self, name: str = "curves") -> list[dict[str, Any]]:
        self.plot(name).locator(".cartesianlayer .trace").first.wait_for(state="attached")
        return self.plot(name).evaluate(_TRACES)

    def upload(self, path: Path) -> None:
        self.page.get_by_test_id("stSidebar").locator("input[type=file]").first.set_input_files(
            path
        )

    def choose(self, key: str, option: str) -> None:
        self.widget(key).locator("input").click()
        self.page.get_by_role("option", name=option, exact=True).click()

    def slide(self, key: str, share: float) -> None:
        """Click a slider's track at a share of its length."""
        box = self.widget(key).bounding_box()
        assert box is not None
        self.page.mouse.click(
            box["x"] + 6 + share * (box["width"] - 12), box["y"] + box["height"] - 21
        )

    def fit(self) -> None:
        self.widget("status").get_by_role("button", name="Fit").click()

    def view(self, name: str) -> None:
        self.page.get_by_role("tab", name=name, exact=True).click()

    def redraw(self, act: Callable[[], object], name: str = "curves") -> float:
        """Do something, wait for a new figure, and give the seconds from the mouse's release."""
        self.watch(name)
        act()
        return self.redrawn()

    def watch(self, name: str = "curves") -> None:
        self.page.evaluate(_WATCH, f".st-key-chart_{name} .plot")

    def redrawn(self) -> float:
        return self.page.wait_for_function("window.redrawn", polling=100).json_value() / 1_000

    def settle(self) -> None:
        """Wait until the fit has ended and the page shows it."""
        expect(self.button("Draw more")).to_be_visible()
        expect(self.page.get_by_test_id("stApp")).to_have_attribute(
            "data-test-script-state", "notRunning"
        )
