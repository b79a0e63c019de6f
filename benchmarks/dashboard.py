"""The dashboard in Chromium: frames while dragging, waits after an action, and memory."""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil

from benchmarks.measuring import CONDITIONS, Rows, condition, write_csv
from tests.browser import driver

# Each frame's time, and whether the mark on the PR curve then shows the matrix's own counts.
_RECORD_FRAMES = """() => {
    window.frames_ = [];
    const cell = (name) => document.querySelector(`.ec-matrix [data-field=${name}]`).textContent;
    const tick = (time) => {
        const mark = document.querySelector("[data-plot=pr] .textpoint text")?.textContent;
        window.frames_.push([time, mark === `TP ${cell("tp")}, FP ${cell("fp")}`]);
        window.tick = requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
}"""
_OPEN = """(title) => {
    const [app, start] = [document.querySelector("[data-testid=stApp]"), performance.now()];
    window.took = 0;
    const watcher = new MutationObserver(() => {
        if (app.dataset.testScriptState !== "notRunning") return;
        window.took = performance.now() - start;
        watcher.disconnect();
    });
    watcher.observe(app, { attributeFilter: ["data-test-script-state"] });
    const links = [...document.querySelectorAll("[data-testid=stTopNavLink]")];
    links.find((link) => link.textContent.includes(title)).click();
}"""
_ROUNDS = 7


def _waited(page: Any, action: Callable[[], object], until: str) -> float:
    start = time.perf_counter()
    action()
    page.wait_for_function(until)
    took = time.perf_counter() - start
    driver.settle(page)
    return took


def _drag_frames(page: Any) -> tuple[float, float]:
    """The share of frames in time, and the longest that a mark was behind."""
    page.mouse.move(*driver.slider_point(page, 0.5))
    page.mouse.down()
    page.evaluate(_RECORD_FRAMES)
    for share in (0.1, 0.9, 0.3):
        page.mouse.move(*driver.slider_point(page, share), steps=100)
    times = page.evaluate("() => { cancelAnimationFrame(window.tick); return window.frames_; }")
    page.mouse.up()
    driver.settle(page)
    when, in_step = np.transpose(times)
    behind = when - np.maximum.accumulate(np.where(in_step, when, when[0]))
    return float((np.diff(when) <= 17).mean()), float(behind.max())


def _actions(page: Any, turn: int) -> list[float]:
    """A new goal, a release and a page switch, each until its result is on the screen."""

    def says(text: str) -> str:
        return f"document.body.textContent.includes('{text}')"

    driver.click(page, "A target", "radio")
    target, box = 0.71 + turn / 100, page.get_by_label("Limit 1", exact=True)
    box.fill(f"{target:g}")
    goal = _waited(page, lambda: box.press("Enter"), says(f"recall at least {target:g}"))
    page.mouse.move(*driver.slider_point(page, 0.6 + turn / 50))
    page.mouse.down()
    release = _waited(page, page.mouse.up, says("This threshold is set by hand"))
    link = page.get_by_test_id("stTopNavLink").filter(has_text="Curves").first
    switch = _waited(
        page, link.click, "document.querySelectorAll('.js-plotly-plot .point').length > 1"
    )
    driver.go(page, "Threshold")
    return [release, switch, goal]


def _session(browser: Any, url: str, path: Path) -> tuple[float, tuple[float, float], Any]:
    page, sizes = browser.new_page(viewport=driver.WINDOW), []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda f: sizes.append(len(f))))
    driver.start(page, url, path)
    driver.go(page, "Threshold")
    payload, smooth = max(sizes) / 1000, _drag_frames(page)
    waits = np.median([_actions(page, turn) for turn in range(_ROUNDS)], axis=0)
    page.close()
    return payload, smooth, waits


def responsiveness() -> Rows:
    with TemporaryDirectory() as folder, driver.server() as (url, _), driver.chromium() as browser:
        for case in CONDITIONS:
            small, large = (
                _session(browser, url, write_csv(Path(folder) / "scores.csv", rows, *case))
                for rows in (1000, 10**6)
            )
            waits = zip(("Release", "Page switch", "New goal"), small[2], large[2], strict=True)
            yield {
                **condition(*case),
                "Frames within 17 ms": f"{large[1][0]:.1%}",
                "Marks behind": f"{large[1][1]:.0f} ms",
                "Payload at 1k and 1M rows": f"{small[0]:.0f} and {large[0]:.0f} kB",
                **{name: f"{1000 * b:.0f} ms, {b / a:.1f} times" for name, a, b in waits},
            }


def uploads() -> Rows:
    megabytes = {}
    with (
        TemporaryDirectory() as folder,
        driver.server() as (url, process),
        driver.chromium() as browser,
    ):
        page = browser.new_page(viewport=driver.WINDOW)
        page.goto(url)
        for number in range(1, 51):
            path = write_csv(Path(folder) / f"{number}.csv", 500_000, 0.05, False, number)
            driver.upload(page, path)
            if number > 1:
                driver.click(page, f"Open only {path.name}")
            page.get_by_role("heading", name=path.name).wait_for()
            driver.go(page, "Threshold")
            driver.go(page, "Upload")
            megabytes[number] = psutil.Process(process.pid).memory_info().rss / 1e6
    yield {"After upload": "Server memory"} | {
        str(number): f"{megabytes[number]:.0f} MB" for number in (1, 10, 20, 30, 40, 50)
    }


def _open_together(pages: list[Any], title: str) -> float:
    """The longest wait, from the click until the page has been drawn."""
    for page in pages:
        page.evaluate(_OPEN, title)
    for page in pages:
        page.wait_for_function("window.took", timeout=120_000)
        driver.settle(page)
    return float(max(page.evaluate("window.took") for page in pages)) / 1000


def visitors() -> Rows:
    """Each has a file of its own, of a million rows. The pages of five are asked for together."""
    titles = ("Threshold", "Curves", "Calibration", "Report")
    with (
        TemporaryDirectory() as folder,
        driver.server() as (url, process),
        driver.chromium() as browser,
    ):

        def memory() -> float:
            return psutil.Process(process.pid).memory_info().rss / 1e6

        for count in (1, 5):
            pages = [browser.new_page(viewport=driver.WINDOW) for _ in range(count)]
            for seed, page in enumerate(pages):
                driver.start(
                    page, url, write_csv(Path(folder) / f"{seed}.csv", 10**6, 0.05, False, seed)
                )
            waits = {title: _open_together(pages, title) for title in titles}
            held = memory()
            for page in pages:
                driver.start_afresh(page)
                driver.click(page, "Forget them for good")
                page.close()
            time.sleep(3)
            yield (
                {"Browsers": str(count)}
                | {title: f"{wait:.2f} s" for title, wait in waits.items()}
                | {"Server memory": f"{held:.0f} MB", "Once forgotten": f"{memory():.0f} MB"}
            )
