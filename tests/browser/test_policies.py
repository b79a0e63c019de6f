"""A band, and taking a policy home, in Chromium."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import (
    choose,
    click,
    counts,
    download,
    go,
    settle,
    slider_point,
    start,
    type_threshold,
    upload,
)
from tests.helpers import PAYMENTS, binary, counted

pytestmark = pytest.mark.slow


def field(page, name):
    return int(page.locator(f".ec-matrix [data-field={name}]").inner_text().replace(",", ""))


def test_both_handles_of_a_band_and_the_rows_that_it_decides(page, url, tmp_path):
    frame = binary(500)
    frame.to_csv(tmp_path / "then.csv", index=False)
    frame[["score"]].to_csv(tmp_path / "now.csv", index=False)
    start(page, url, tmp_path / "then.csv")
    expect(page.get_by_test_id("stTopNavLink").filter(has_text="Multiclass")).to_have_count(0)
    go(page, "Threshold")
    expect(page.locator(".ec-slider")).to_have_count(1)
    click(page, "More")
    page.get_by_text("A band for review").click()
    settle(page)
    page.keyboard.press("Escape")
    x, y = slider_point(page, float(page.locator(".ec-box").nth(1).input_value()))
    page.mouse.move(x, y - 62)
    page.mouse.down()
    page.mouse.move(slider_point(page, 0.2)[0], y - 62, steps=8)
    lower = float(page.locator(".ec-box").nth(1).input_value())
    between = frame[frame.score.between(lower, 0.5, inclusive="left")]
    assert lower == pytest.approx(0.2, abs=0.01)
    assert (field(page, "sum_reviewed_positives"), field(page, "sum_reviewed_negatives")) == (
        between.y_true.sum(),
        (1 - between.y_true).sum(),
    )
    marks = ["TP {}, FP {}".format(*counted(frame.y_true, frame.score >= t)) for t in (0.5, lower)]
    expect(page.locator("[data-plot=roc] .textpoint text")).to_have_text(marks)
    page.mouse.up()
    settle(page)
    assert (
        page.locator(".ec-tiles").bounding_box()["y"]
        + page.locator(".ec-tiles").bounding_box()["height"]
        <= 768
    )

    go(page, "Report")
    earlier = download(page, "JSON", tmp_path)
    page.get_by_text("Apply the threshold: to new rows").click()
    settle(page)
    page.locator("input[type=file]").set_input_files(tmp_path / "now.csv")
    decided = pd.read_csv(download(page, "Download the decisions", tmp_path))
    assert decided.index[decided.decision == "review"].tolist() == between.index.tolist()

    go(page, "Upload")
    upload(page, [tmp_path / "now.csv", earlier])
    expect(page.get_by_text(f"sends {len(between)} to review")).to_be_visible()
    expect(page.get_by_text("An estimate, without labels")).to_be_visible()


def test_the_slider_moves_one_group_and_the_total_follows(page, url):
    rows = pd.read_csv(PAYMENTS).query("split == 'validation'")
    start(page, url, PAYMENTS)
    go(page, "Threshold")
    click(page, "More")
    choose(page, "Thresholds", "One for each channel")
    page.keyboard.press("Escape")
    choose(page, "Group", "web")
    type_threshold(page, 0.2)
    flagged = rows.boosted >= rows.channel.map({"web": 0.2}).fillna(0.5)
    expect(page.locator("[data-field=all_flagged]")).to_have_text(str(flagged.sum()))
    web = rows.channel == "web"
    assert tuple(counts(page).values()) == counted(rows.fraud[web], flagged[web])
    settle(page)
    go(page, "Curves")
    expect(page.get_by_text("Thresholds: one for each channel").first).to_be_visible()
