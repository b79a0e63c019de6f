"""`python -m tests.browser.pictures` takes the manual's screenshots, by the tutorial's steps."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.browser.driver import ROOT, WINDOW, chromium, click, download, go, server, settle


def take(page, name):
    page.mouse.move(0, 0)
    page.wait_for_timeout(1500)
    page.screenshot(path=ROOT / "docs" / f"{name}.png")


if __name__ == "__main__":
    with server() as (url, _), chromium() as browser, TemporaryDirectory() as folder:
        page = browser.new_page(viewport=WINDOW)
        page.goto(url)
        settle(page)
        click(page, "Payment fraud")
        take(page, "upload")
        click(page, "Choose a threshold")
        take(page, "threshold")
        click(page, "A target", "radio")
        click(page, "Freeze and test")
        go(page, "Report")
        page.goto(download(page, "Download the report", Path(folder)).as_uri())
        page.wait_for_selector("body[data-ready]")
        take(page, "report")
