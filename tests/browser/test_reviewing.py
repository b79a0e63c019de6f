"""Undo, a release review, correcting a label and taking figures away, as a person does them."""

import json
import subprocess
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import choose, click, counts, download, go, settle, start, type_threshold
from tests.evaluation.test_release import FRAME
from tests.helpers import EXAMPLES

pytestmark = pytest.mark.slow


def test_a_double_click_is_one_click_and_undo_goes_step_by_step(page, url):
    page.goto(url)
    settle(page)
    page.get_by_role("button", name="20 rows").filter(visible=True).first.dblclick()
    settle(page)
    go(page, "Threshold")
    seen = [counts(page)]
    for threshold in (0.2, 0.9):
        type_threshold(page, threshold)
        page.wait_for_timeout(300)
        settle(page)
        seen.append(counts(page))
    page.locator(".ec-area").first.dblclick()
    settle(page)
    page.get_by_role("button", name="Undo").dblclick()
    settle(page)
    assert counts(page) == seen[1] != seen[0]
    click(page, "Redo")
    assert counts(page) == seen[2]
    page.locator("[data-cell=fn] button").press("Enter")
    expect(page.get_by_role("button", name=f"Download {seen[2]['fn']} rows")).to_be_visible()


def test_from_two_files_to_the_verdict(page, url, tmp_path):
    for name in ("live", "new"):
        columns = {"id": FRAME.index, "y_true": FRAME.y_true, "score": FRAME[f"score_{name}"]}
        pd.DataFrame(columns).to_csv(tmp_path / f"{name}.csv", index=False)
    page.goto(url)
    settle(page)
    page.locator("input[type=file]").first.set_input_files(
        [tmp_path / "live.csv", tmp_path / "new.csv"]
    )
    expect(page.get_by_role("heading", name="live.csv and new.csv")).to_be_visible()
    settle(page)
    go(page, "Compare")
    click(page, "Release review", "tab")
    choose(page, "Baseline", "live")
    page.get_by_text("the same alerts").click()
    expect(page.get_by_text('"new" is better than "live": recall +')).to_be_visible()


def test_a_label_is_corrected_from_a_cell_of_the_matrix(page, url, tmp_path):
    digits = EXAMPLES / "digits.csv"
    start(page, url, digits)
    go(page, "Multiclass")
    numbers = page.locator(".ec-chart .textpoint text")
    right, wrong = int(numbers.first.text_content()), numbers.nth(1)
    size = int(wrong.text_content())
    wrong.scroll_into_view_if_needed()
    box = wrong.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    page.wait_for_timeout(300)
    page.mouse.down()
    page.mouse.up()
    expect(page.get_by_role("button", name=f"Download {size} row")).to_be_visible()
    choose(page, "Rows of the class", "eight")
    choose(page, "Predicted as", "eight")
    choose_first = page.get_by_role("combobox", name="Label of row").first.get_attribute(
        "aria-label"
    )
    choose(page, choose_first, "five")
    expect(numbers.first).to_have_text(str(right - 1))
    fixes = download(page, "Download the corrections", tmp_path)
    page.reload()
    settle(page)
    go(page, "Report")
    shown = json.loads(download(page, "JSON", tmp_path).read_text())
    command = [sys.executable, "-m", "evalcore", "report", digits, "--corrections", fixes, "--json"]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert found["data"]["labels_corrected"] == 1 and found["results"] == shown["results"]


def test_charts_download_on_white_and_tables_copy(new_page, url, tmp_path):
    page = new_page(color_scheme="dark", permissions=["clipboard-read"])
    start(page, url, EXAMPLES / "twenty.csv")
    go(page, "Curves")
    page.locator(".js-plotly-plot").first.hover()
    drawing = download(page, "SVG", tmp_path).read_text()
    assert "Precision-recall" in drawing and "fill: rgb(255, 255, 255)" in drawing
    assert int.from_bytes(download(page, "PNG", tmp_path).read_bytes()[16:20]) > 3000
    page.locator(".ec-table").first.hover()
    page.get_by_role("button", name="Copy", exact=True).click()
    assert page.evaluate("navigator.clipboard.readText()").startswith(
        "Metric\tValue\tMeaning\nROC AUC\t0."
    )
