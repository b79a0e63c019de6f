"""The wait after a click in the dashboard, beside that of an empty Streamlit page."""

import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.measuring import Rows, scores
from tests.browser import driver
from tests.helpers import PAYMENTS

ROUNDS = 5
_PAGES = {"Threshold": 2, "Curves": 2, "Calibration": 2, "Errors": 2, "Report": 0}  # its charts
_TYPED = "A typed threshold"
_EMPTY_APP = """
import streamlit as st
pages = [st.Page(lambda: st.text("Nothing"), title=t, url_path=t) for t in ("Upload", "Empty")]
st.navigation(pages, position="top").run()
"""
# From the action until Streamlit has run the page, and the browser has drawn every chart.
_TIMED = """async ([title, typed, charts]) => {
    const app = document.querySelector("[data-testid=stApp]");
    const done = new Promise((resolve) => new MutationObserver((_, watcher) => {
        if (app.dataset.testScriptState !== "notRunning") return;
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(resolve));
    }).observe(app, { attributeFilter: ["data-test-script-state"] }));
    const start = performance.now();
    if (typed) {
        const box = document.querySelector(".ec-box");
        box.value = typed;
        box.dispatchEvent(new Event("change"));
    } else {
        const links = [...document.querySelectorAll("[data-testid=stTopNavLink]")];
        links.find((link) => link.textContent.includes(title)).click();
    }
    await done;
    const drawn = () => document.querySelectorAll(".js-plotly-plot:has(.main-svg)").length;
    const waiting = ":is(.ec-area, .ec-chart):not(:has(.main-svg)), [data-testid=stSkeleton]";
    while (drawn() < charts || document.querySelector(waiting)) {
        await new Promise(requestAnimationFrame);
    }
    return (performance.now() - start) / 1000;
}"""


def _wait(page: Any, title: str, typed: str = "") -> float:
    seconds = page.evaluate(_TIMED, [title, typed, _PAGES.get(title, 0)])
    driver.settle(page)
    return float(seconds)


def _of_an_empty_page(page: Any) -> float:
    _wait(page, "Upload")
    return _wait(page, "Empty")


def _of_a_session(page: Any, url: str, path: Path) -> dict[tuple[str, int], float]:
    """By the action, and by which time it is done."""
    driver.start(page, url, path)
    page.wait_for_timeout(3000)  # a person checks the columns
    found = {(title, visit): _wait(page, title) for visit in (1, 2) for title in _PAGES}
    driver.go(page, "Threshold")
    return found | {(_TYPED, n): _wait(page, "", f"0.{n}7") for n in (1, 2)}


def _a_million_rows(path: Path) -> Path:
    actual, score = scores(10**6, 0.05, False)
    region = np.random.default_rng(1).choice(list("abcde"), len(score))
    pyarrow.csv.write_csv(pa.table({"y_true": actual * 1, "score": score, "region": region}), path)
    return path


def waits() -> Rows:
    """Each session uploads its file anew, so no result is at hand from the one before."""
    with TemporaryDirectory() as name, driver.chromium() as browser:
        folder = Path(name)
        (folder / "empty.py").write_text(_EMPTY_APP)
        files = {"payments": PAYMENTS, "1M rows": _a_million_rows(folder / "m.csv")}
        streamlit = (
            sys.executable,
            "-m",
            "streamlit",
            "run",
            "empty.py",
            "--server.address=127.0.0.1",
        )
        with (
            driver.server() as (url, _),
            driver.listening(
                [*streamlit, "--browser.gatherUsageStats=false", "--server.port"], folder
            ) as (bare, _),
        ):
            empty_page, empty, found = (
                browser.new_page(viewport=driver.WINDOW),
                [],
                defaultdict(list),
            )
            empty_page.goto(f"{bare}/Empty")
            driver.settle(empty_page)
            for _ in range(ROUNDS):
                for file, path in files.items():
                    empty.append(_of_an_empty_page(empty_page))
                    with browser.new_context(viewport=driver.WINDOW) as context:
                        for key, wait in _of_a_session(context.new_page(), url, path).items():
                            found[file, *key].append(wait)
    unit = float(np.median(empty))
    for action in (*_PAGES, _TYPED):
        medians = {
            f"{file}, {'first' if visit == 1 else 'second'}": np.median(found[file, action, visit])
            for file in files
            for visit in (1, 2)
        }
        yield {f"An empty page takes {unit:.2f} s": action} | {
            title: f"{wait:.2f} s: {wait / unit:.1f} times" for title, wait in medians.items()
        }
