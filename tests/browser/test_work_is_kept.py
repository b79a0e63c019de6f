"""Reloads, lost connections and hasty taps lose nothing."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.driver import (
    choose,
    click,
    counts,
    download,
    enter,
    go,
    server,
    settle,
    start_afresh,
    upload,
)
from tests.helpers import PAYMENTS, TWENTY

pytestmark = pytest.mark.slow


def work(page, url):
    page.goto(url)
    click(page, "Payment fraud")
    click(page, "Choose a threshold")
    click(page, "Cost", "radio")
    enter(page, "Cost of a miss", "$200")
    enter(page, "Flag at most", "100")
    click(page, "Pin")
    click(page, "Freeze and test")
    return counts(page)


def assert_kept(page, before):
    expect(page.get_by_label("Flag at most", exact=True)).to_have_value("100")
    expect(page.locator(".st-key-test_verdict")).to_contain_text("Frozen.")
    expect(page.locator(".st-key-pinned")).to_contain_text("Pin 1")
    expect(page.locator(".ec-tiles")).to_be_in_viewport(ratio=1)
    assert counts(page) == before


def test_a_reload_and_the_back_button_lose_nothing_and_tabs_stay_apart(new_page, url):
    page = new_page()
    before = work(page, url)
    page.reload()
    assert_kept(page, before)
    go(page, "Curves")
    page.go_back()
    assert_kept(page, before)
    for other in (page.context.new_page(), new_page()):
        other.goto(page.url)
        expect(other.get_by_text("No file is open")).to_be_visible()
        click(other, "20 rows")
    with page.expect_popup() as opened:  # it inherits the tab's storage, as a duplicate does
        page.evaluate("window.open(location.href)")
    start_afresh(opened.value)
    expect(opened.value.get_by_text("Your files and settings are closed")).to_be_visible()
    page.goto("about:blank")
    page.go_back()
    assert_kept(page, before)
    start_afresh(page)
    page.reload()
    click(page, "Bring them back")
    go(page, "Threshold")
    assert_kept(page, before)


def test_a_connection_that_streamlit_has_given_up_on_loses_nothing(page, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "0")
    page.add_init_script(
        "window.WebSocket = class extends WebSocket {"
        " constructor(...given) { super(...given); window.socket = this; } }"
    )
    with server() as (url, _):
        before = work(page, url)
        page.evaluate("window.old = socket; socket.close()")
        page.wait_for_function("socket !== old && socket.readyState === 1")
        settle(page)
        assert_kept(page, before)
        enter(page, "Flag at most", "50")
        assert counts(page)["tp"] + counts(page)["fp"] <= 50
        page.close()


def test_undo_and_a_report_bring_the_work_back(page, url, tmp_path):
    before = work(page, url)
    go(page, "Report")
    saved = download(page, "JSON", tmp_path)
    go(page, "Upload")
    upload(page, TWENTY)
    click(page, "Undo")
    go(page, "Threshold")
    assert_kept(page, before)
    start_afresh(page)
    upload(page, [saved, PAYMENTS])
    go(page, "Threshold")
    assert_kept(page, before)


@pytest.mark.parametrize(
    ("label", "typed", "option", "meant"),
    [
        ("Threshold ≥", "0.3", "threshold", ["boosted=0.3"]),
        ("Cost of a false alarm", "7", "cost_fp", 7),
        ("Flag at most", "1.000", "subject_to", ["flagged<=1000"]),
        ("Notes on the model", "For Tuesday", "notes", "For Tuesday"),
        ("Title", "May", "title", "May"),
    ],
)
def test_what_was_typed_counts_without_enter(page, url, tmp_path, label, typed, option, meant):
    page.goto(url)
    click(page, "Payment fraud")
    go(page, "Threshold")
    click(page, "Cost", "radio")
    on_report = option in ("notes", "title")
    if on_report:
        go(page, "Report")
    page.get_by_label(label, exact=True).fill(typed)
    if not on_report:
        go(page, "Report")
    assert json.loads(download(page, "JSON", tmp_path).read_bytes())["settings"][option] == meant


def test_boxes_step_with_the_arrows_and_esc_changes_nothing(page, url):
    page.goto(url)
    click(page, "20 rows")
    click(page, "Choose a threshold")
    click(page, "A target", "radio")
    for _ in range(2):
        page.get_by_label("Limit 1", exact=True).press("ArrowDown")
    expect(page.get_by_text("recall at least 0.78")).to_be_visible()
    go(page, "Upload")
    choose(page, "Positive class", "0")
    page.get_by_role("combobox", name="Positive class").click()
    for _ in range(2):
        page.keyboard.press("Escape")
    settle(page)
    expect(page.get_by_role("combobox", name="Positive class")).to_have_value("0")


def test_beta_is_asked_for_once_f_beta_is_the_goal(page, url, tmp_path):
    page.goto(url)
    click(page, "20 rows")
    click(page, "Choose a threshold")
    expect(page.get_by_label("Beta", exact=True)).to_have_count(0)
    click(page, "Other thresholds", "tab")
    click(page, "Best F-beta")
    page.get_by_label("Beta", exact=True).fill("3")
    go(page, "Report")
    assert json.loads(download(page, "JSON", tmp_path).read_bytes())["settings"]["beta"] == 3
