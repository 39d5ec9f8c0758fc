import pytest

from tests.browser import driver


@pytest.fixture(scope="session")
def browser():
    if driver.CHROMIUM is None:
        pytest.skip("the browser tests need chromium on PATH")
    with driver.browsing() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser):
    with driver.serving() as server:
        yield server
        assert "Traceback" not in server.log.read_text()


@pytest.fixture
def visit(browser, server):
    """Open a path as a new person. The test fails on any exception or outside request."""
    tabs = []

    def visit(path=""):
        tabs.append(driver.Tab.open(browser, server, path))
        return tabs[-1]

    yield visit
    assert [fault for tab in tabs for fault in tab.close()] == []
