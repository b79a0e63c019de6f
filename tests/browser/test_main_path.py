import json
import re
import shlex
import subprocess
import sys

import pytest
from playwright.sync_api import expect

import evalcore
from tests.browser.driver import (
    add,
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
from tests.helpers import TWENTY, binary, cells, counted

FRAME = binary(5000, decimals=12)


@pytest.fixture
def file(tmp_path):
    FRAME.to_csv(tmp_path / "scores.csv", index=False)
    return tmp_path / "scores.csv"


def shown_is_exact(page):
    threshold = float(page.locator(".ec-box").first.input_value())
    assert tuple(counts(page).values()) == counted(FRAME.y_true, FRAME.score >= threshold)
    return threshold


def drag(page):
    """Everything follows before the mouse is released."""
    marks = page.locator(".ec-area.js-plotly-plot").filter(visible=True).locator(".textpoint text")
    expect(marks).to_have_count(2)
    page.mouse.move(*slider_point(page, 0.5))
    page.mouse.down()
    page.mouse.move(*slider_point(page, 0.8), steps=5)
    assert shown_is_exact(page) == pytest.approx(0.8, abs=0.02)
    tp, fp, fn, tn = counts(page).values()
    assert marks.all_text_contents() == [f"TP {tp:,}, FP {fp:,}"] * 2
    places = "dots => dots.map(dot => dot.getAttribute('transform'))"
    moved = page.locator(".ec-area .point").evaluate_all(places)
    page.wait_for_timeout(700)  # by now Plotly has drawn them itself
    for ours, its in zip(moved, page.locator(".ec-area .point").evaluate_all(places), strict=True):
        assert numbers_in(ours) == pytest.approx(numbers_in(its), abs=0.1)
    held = page.locator("[data-plot=roc]").evaluate(
        "plot => [plot.data.at(-1).x[0], plot.data.at(-1).y[0]]"
    )
    assert held == pytest.approx([fp / (fp + tn), tp / (tp + fn)], abs=1e-5)
    page.mouse.up()


def numbers_in(text):
    return [float(number) for number in re.findall(r"[\d.]+", text)]


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_upload_drag_and_download(page, url, file, tmp_path):
    start(page, url, file)
    click(page, "Choose a threshold")
    expect(page.locator(".ec-tiles")).to_be_in_viewport(ratio=1)
    click(page, "Best F1", "radio")
    drag(page)
    settle(page)
    expect(page.get_by_role("radio", name="By hand")).to_be_checked()
    threshold, on_page = shown_is_exact(page), counts(page)
    go(page, "Report")
    assert f"score ≥ {threshold}" in download(page, "Download the report", tmp_path).read_text(
        "utf-8"
    )
    saved = json.loads(download(page, "JSON", tmp_path).read_text("utf-8"))
    page.get_by_text("The command that repeats this").click()
    command = shlex.split(page.get_by_test_id("stCode").first.inner_text())
    printed = json.loads(
        subprocess.check_output([sys.executable, "-m", *command, "--json"], cwd=tmp_path)
    )
    assert cells(saved) == tuple(on_page.values()) and printed["results"] == saved["results"]


def test_typing_and_keys_set_the_threshold_and_a_click_on_a_curve_does_not(page, url, file):
    start(page, url, file)
    go(page, "Threshold")
    type_threshold(page, "0.123456")
    settle(page)
    assert shown_is_exact(page) == 0.123456
    page.locator(".ec-slider").press("ArrowRight")
    assert 0.123456 < shown_is_exact(page) < 0.14
    settle(page)
    expect(page.locator(".ec-slider")).to_be_focused()
    nudged = shown_is_exact(page)
    area = page.locator("[data-plot=pr] .nsewdrag").bounding_box()
    page.mouse.move(area["x"] + 0.21 * area["width"], area["y"] + 0.03 * area["height"], steps=3)
    expect(page.locator(".hovertext")).to_contain_text("Threshold 0.")
    page.mouse.down()
    page.mouse.up()
    settle(page)
    assert shown_is_exact(page) == nudged
    type_threshold(page, "high")
    expect(page.get_by_text("must be a number")).to_be_visible()
    go(page, "Curves")
    go(page, "Threshold")
    assert shown_is_exact(page) == nudged


@pytest.mark.slow
def test_a_finger_drags_it_on_a_phone(new_page, url, file):
    page = new_page(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    start(page, url, file)
    click(page, "Choose a threshold")
    screen = page.context.new_cdp_session(page)
    for kind, share in (
        ("touchStart", 0.5),
        ("touchMove", 0.4),
        ("touchMove", 0.3),
        ("touchMove", 0.2),
    ):
        x, y = slider_point(page, share)
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    page.wait_for_function("document.querySelector('.ec-box').value < 0.25")
    shown_is_exact(page)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_the_report_works_from_disk_with_no_network(new_page, tmp_path):
    evalcore.evaluate(FRAME, threshold=0.4321).save(tmp_path / "report.html")
    page = new_page(offline=True)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("body[data-ready]")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    expect(page.locator(".ec-area").last).to_be_in_viewport(ratio=1)
    assert len(page.inner_text("main").split()) < 700
    page.get_by_role("heading", name="Curves").click()
    expect(page.locator(".js-plotly-plot")).to_have_count(6)
    page.evaluate("() => { window.print = () => { document.body.dataset.printed = 1; }; }")
    page.get_by_role("button", name="Print everything").click()
    expect(page.locator("body[data-printed] img.paper")).to_have_count(9)
    page.get_by_role("button", name="Print this page").click()
    expect(page.locator(".fold[open]")).to_have_count(0)
    page.locator(".ec-tiles").scroll_into_view_if_needed()
    drag(page)
    page.get_by_role("button", name="Back to the recorded threshold").click()
    assert shown_is_exact(page) == 0.4321
    type_threshold(page, "0.70001")
    expect(page.get_by_role("status")).to_contain_text(f"It shows those at {shown_is_exact(page)}")
    type_threshold(page, "30%")
    assert shown_is_exact(page) == 0.3
    expect(page.get_by_role("status")).to_be_hidden()


@pytest.mark.slow
@pytest.mark.parametrize("title", ["Threshold", "Curves"])
def test_a_mark_hovers_with_its_own_counts_and_can_be_saved(page, url, file, title, tmp_path):
    start(page, url, file)
    go(page, title)
    plot = page.locator(".js-plotly-plot").first
    page.mouse.move(*centre(plot.locator(".point")), steps=4)
    tp, fp, *_ = counted(FRAME.y_true, FRAME.score >= 0.5)
    expect(page.locator(".hovertext")).to_contain_text(f"TP {tp:,}, FP {fp:,}")
    assert download(page, "PNG", tmp_path).suffix == ".png"


@pytest.mark.slow
def test_a_question_a_bad_file_and_last_months_report(page, url, tmp_path):
    words = FRAME.assign(y_true=FRAME.y_true.map({0: "ham", 1: "spam"}))
    words.to_csv(tmp_path / "words.csv", index=False)
    evalcore.evaluate(words[:900], positive="spam", threshold=0.31).save(tmp_path / "may.json")
    (tmp_path / "bad.csv").write_text("y_true,score\n1,0.4\n0,oops\n0,0.1\n")
    start(page, url, tmp_path / "words.csv")
    expect(page.get_by_text("rows, mean score")).to_have_count(2)
    click(page, "spam")
    upload(page, tmp_path / "bad.csv")
    expect(page.get_by_text('holds "oops" in row 3')).to_be_visible()
    click(page, "Go back to it")
    add(page, tmp_path / "may.json")
    go(page, "Threshold")
    assert shown_is_exact(page) == 0.31
    go(page, "Compare")
    expect(page.get_by_text("population stability index")).to_be_visible()


@pytest.mark.slow
def test_a_best_threshold_is_one_click(page, url):
    start(page, url, TWENTY)
    go(page, "Threshold")
    click(page, "Other thresholds", "tab")
    click(page, "Best precision with recall at least 0.8")
    assert counts(page) == {"tp": 4, "fp": 3, "fn": 1, "tn": 12}
    expect(page.locator(".ec-allowed i")).to_have_count(1)


COVERED = """plot => {
    const label = plot.querySelector('.textpoint text, .annotation-text-g').getBoundingClientRect();
    return [...plot.querySelectorAll('.js-line')]
        .filter(line => line.style.strokeWidth === '2px')
        .flatMap(line => Array.from({length: line.getTotalLength()}, (_, along) =>
            line.getPointAtLength(along).matrixTransform(line.getScreenCTM())))
        .filter(({x, y}) => x > label.left && x < label.right && y > label.top && y < label.bottom)
        .length;
}"""


@pytest.mark.slow
def test_a_marks_label_lies_on_no_curve(page, url):
    start(page, url, TWENTY)
    for threshold in (0.3, 0.65, 0.93):
        go(page, "Threshold")
        type_threshold(page, threshold)
        for title in ("Threshold", "Curves"):
            go(page, title)
            plots = page.locator(".js-plotly-plot:has(.point)").filter(visible=True)
            expect(plots).to_have_count(2)
            assert [plot.evaluate(COVERED) for plot in plots.all()] == [0, 0], (threshold, title)
