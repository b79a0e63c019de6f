import pytest

from tests.browser import driver


@pytest.fixture(scope="module")
def url():
    with driver.server() as (address, _):
        yield address


@pytest.fixture(scope="module")
def browser():
    with driver.chromium() as launched:
        yield launched


@pytest.fixture
def new_page(browser):
    """Every test also fails on a console error, or on a request that would leave the machine."""
    faults, contexts = [], []

    def requested(request):
        if (
            not request.url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:"))
            or ":9/" in request.url
        ):
            faults.append(request.url)

    def logged(message):
        if message.type == "error" and "ERR_INTERNET_DISCONNECTED" not in message.text:
            faults.append((message.text, message.location["url"]))

    def make(**options):
        contexts.append(browser.new_context(**{"viewport": driver.WINDOW} | options))
        page = contexts[-1].new_page()
        page.on("request", requested)
        page.on("pageerror", faults.append)
        page.on("console", logged)
        return page

    yield make
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()
