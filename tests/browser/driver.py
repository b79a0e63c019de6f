"""Start the dashboard on loopback, and work it in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
WINDOW = {"width": 1366, "height": 768}
expect.set_options(timeout=30_000)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def server(*arguments, prefix="", command=(sys.executable, "-m", "evalcore"), cwd=ROOT):
    return listening([*command, "serve", *map(str, arguments), "--port"], cwd, prefix)


@contextmanager
def listening(command, cwd, prefix=""):
    """The command's last word asks for a port. Yields the address and the process."""
    port = free_port()
    process = subprocess.Popen(
        [*command, str(port)],
        cwd=cwd,
        env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"},
        stdout=subprocess.DEVNULL,
    )
    url = f"http://127.0.0.1:{port}{prefix}"
    try:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(600):
            try:
                direct.open(f"{url}/_stcore/health", timeout=2).close()
                break
            except OSError:
                assert process.poll() is None, "the dashboard stopped"
                time.sleep(0.1)
        yield url, process
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium():
    path = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=quiet)
        yield browser
        browser.close()


def settle(page):
    """Wait until Streamlit has stopped running, and stays stopped."""
    page.wait_for_function(
        """() => {
            const app = document.querySelector('[data-testid=stApp]');
            const busy = app?.dataset.testScriptState !== 'notRunning'
                || document.querySelector('[data-stale=true], [data-testid=stSkeleton]');
            window.calm = busy ? 0 : (window.calm ?? 0) + 1;
            return window.calm > 8 && !(window.calm = 0);
        }""",
        polling=50,
        timeout=120_000,
    )
    assert page.get_by_test_id("stException").count() == 0


def upload(page, path, number=0):
    page.locator("input[type=file]").nth(number).set_input_files(path)
    expect(page.get_by_test_id("stFileChip")).to_have_count(0)
    settle(page)


def add(page, path):
    click(page, "Add a file")
    upload(page, path, -1)
    page.keyboard.press("Escape")


def start_afresh(page):
    go(page, "Upload")
    click(page, "Start afresh")


def start(page, url, path):
    page.goto(url)
    settle(page)
    upload(page, path)
    expect(page.get_by_role("heading", name=Path(path).name)).to_be_visible(timeout=120_000)
    settle(page)


def go(page, title):
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    settle(page)


def click(page, name, role="button"):
    page.get_by_role(role, name=name).filter(visible=True).first.click()
    settle(page)


def choose(page, label, option):
    settle(page)  # a rerun or an opening expander moves the box, and that closes its list
    box = page.get_by_role("combobox", name=label).first
    box.evaluate("box => box.scrollIntoView({block: 'center'})")  # scrolling later would close it
    page.wait_for_timeout(300)
    box.click()
    page.get_by_role("option", name=option).first.click()
    settle(page)


def enter(page, label, text):
    box = page.get_by_label(label, exact=True)
    box.clear()
    box.press_sequentially(str(text))  # a browser may drop a key that `fill` would get past it
    box.press("Enter")
    settle(page)


def type_threshold(page, text):
    page.locator(".ec-box").first.fill(str(text))
    page.locator(".ec-box").first.press("Enter")


def counts(page):
    cells = page.locator(".ec-matrix").first
    return {
        name: int(cells.locator(f"[data-field={name}]").inner_text().replace(",", ""))
        for name in ("tp", "fp", "fn", "tn")
    }


def slider_point(page, share):
    page.locator(".ec-track").first.scroll_into_view_if_needed()
    track = page.locator(".ec-track").first.bounding_box()
    return track["x"] + share * track["width"], track["y"] + 68


def download(page, name, folder):
    with page.expect_download(timeout=120_000) as started:
        page.get_by_role("button", name=name, exact=True).filter(visible=True).first.click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def open_every_fold(page):
    """Of a report."""
    page.evaluate("document.querySelectorAll('.fold').forEach((fold) => { fold.open = true; })")
    expect(page.locator(".fold:not([data-drawn])")).to_have_count(0)
