"""What a tab holds is neither lost nor changed behind the user's back."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import (
    add,
    choose,
    click,
    counts,
    download,
    enter,
    go,
    settle,
    start,
    upload,
)
from tests.helpers import EXAMPLES, PAYMENTS, binary, counted, saved

pytestmark = pytest.mark.slow


def test_files_are_dragged_in_one_at_a_time(page, url, tmp_path):
    frame = binary(200).reset_index(names="id")
    page.goto(url)
    settle(page)
    for name, column in (("scores.csv", "score"), ("answers.csv", "y_true")):
        frame[["id", column]].to_csv(tmp_path / name, index=False)
        box = page.get_by_test_id("stFileUploaderDropzone").first.bounding_box()
        drag = {"items": [], "files": [str(tmp_path / name)], "dragOperationsMask": 1}
        devtools = page.context.new_cdp_session(page)
        for step in ("dragEnter", "dragOver", "drop"):
            devtools.send(
                "Input.dispatchDragEvent",
                {"type": step, "x": box["x"] + 200, "y": box["y"] + 20, "data": drag},
            )
        expect(page.get_by_text(name).first).to_be_visible()
        settle(page)
    expect(page.get_by_text("truth from answers.csv")).to_be_visible()


def test_a_tab_whose_session_is_gone_starts_afresh(page, url):
    start(page, url, EXAMPLES / "twenty.csv")
    go(page, "Threshold")
    page.evaluate("sessionStorage.setItem('evalcore ticket', 'expired')")
    page.reload()
    expect(page.get_by_text("No file is open")).to_be_visible()
    click(page, "20 rows")
    assert sum(counts(page).values()) == 20


def test_a_closed_popover_does_not_send_its_old_values_again(page, url):
    start(page, url, EXAMPLES / "twenty.csv")
    go(page, "Threshold")
    click(page, "More")
    page.get_by_text("A band for review").click()
    expect(page.locator(".ec-slider")).to_have_count(2)
    page.keyboard.press("Escape")
    settle(page)
    click(page, "Undo")
    click(page, "Best F1", "radio")
    expect(page.locator(".ec-slider")).to_have_count(1)


def test_rows_without_labels_and_with_a_new_flag_get_their_decisions(page, url, tmp_path):
    frame = binary(200)
    frame[["score"]].assign(alerted=(frame.score > 0.3) * 1).to_csv(
        tmp_path / "june.csv", index=False
    )
    page.goto(url)
    settle(page)
    upload(page, [tmp_path / "june.csv", saved(tmp_path, frame)])
    page.get_by_role("button", name="no", exact=True).click()
    settle(page)
    decided = download(page, "Download the decisions", tmp_path).read_text()
    assert decided.count(",flag") == (frame.score >= 0.5).sum()


def written(folder, name, frame):
    frame.to_csv(folder / name, index=False)
    return folder / name


def test_a_double_click_on_an_answer_gives_one_answer(page, url, tmp_path):
    frame = binary(200)
    words = frame.assign(y_true=frame.y_true.map({0: "pear", 1: "plum"}))
    start(page, url, written(tmp_path, "fruit.csv", words))
    page.get_by_role("button", name="plum").dblclick()
    settle(page)
    go(page, "Threshold")
    assert tuple(counts(page).values()) == counted(frame.y_true, frame.score >= 0.5)


def test_a_target_outlives_a_nudge_a_file_of_features_and_its_own_file(page, url, tmp_path):
    frame = binary(200)
    start(page, url, written(tmp_path, "scores.csv", frame))
    go(page, "Threshold")
    click(page, "A target", "radio")
    enter(page, "Limit 1", "0.93")
    met = counts(page)
    page.locator(".ec-slider").press("ArrowRight")
    expect(page.get_by_role("radio", name="By hand")).to_be_checked()
    click(page, "A target", "radio")
    expect(page.get_by_label("Limit 1", exact=True)).to_have_value("0.93")

    go(page, "Upload")
    features = frame.assign(smoker=frame.y_true, bmi=20 + 9 * frame.score, age=frame.index % 60)
    upload(page, written(tmp_path, "features.csv", features[["age", "bmi", "smoker"]]))
    click(page, "Go back to it")
    upload(page, tmp_path / "scores.csv")
    go(page, "Threshold")
    expect(page.get_by_label("Limit 1", exact=True)).to_have_value("0.93")
    assert counts(page) == met


def test_a_goal_rows_pins_and_best_thresholds_keep_to_the_band(page, url, tmp_path):
    frame = binary(200)
    start(page, url, written(tmp_path, "scores.csv", frame))
    go(page, "Threshold")
    click(page, "More")
    page.get_by_text("A band for review").click()
    expect(page.locator(".ec-slider")).to_have_count(2)
    page.keyboard.press("Escape")
    click(page, "Best F1", "radio")
    upper, lower = (float(box.input_value()) for box in page.locator(".ec-box").all())
    reviewed = frame.score.between(lower, upper, inclusive="left").sum()
    assert (frame.score >= upper).any() and reviewed
    click(page, "Pin")
    expect(page.locator(".st-key-pinned")).to_contain_text("Reviewed rows")
    click(page, "Other thresholds", "tab")
    table = page.locator(".st-key-goal_table")
    header, *lines = (line.locator("span") for line in table.locator(".goal-figures").all())
    row = table.get_by_role("button").all_inner_texts().index("Best F1")
    column = header.all_inner_texts().index("Reviewed rows")
    expect(lines[row].nth(column)).to_have_text(str(reviewed))
    click(page, "Rows in a cell", "tab")
    click(page, "Missed", "radio")
    missed = ((frame.score < lower) & (frame.y_true == 1)).sum()
    expect(page.get_by_role("button", name=f"Download {missed} row")).to_be_visible()


def test_the_frozen_table_follows_the_costs_and_outlives_a_refused_goal(page, url):
    start(page, url, PAYMENTS)
    go(page, "Threshold")
    click(page, "Cost", "radio")
    enter(page, "Cost of a miss", 20)
    click(page, "By hand", "radio")
    threshold = float(page.locator(".ec-box").input_value())
    click(page, "Freeze and test")
    enter(page, "Cost of a miss", 1000)
    test = pd.read_csv(PAYMENTS).query("split == 'test'")
    _, fp, fn, _ = counted(test.fraud, test.boosted >= threshold)
    expect(page.locator(".st-key-test_result")).to_contain_text(f"{fp + 1000 * fn:,}")

    click(page, "A target", "radio")
    click(page, "Add a constraint")
    enter(page, "Limit 2", 1)
    expect(page.get_by_text("Until the goal can be met")).to_be_visible()
    expect(page.locator(".ec-box")).to_have_value(str(threshold))


def test_a_bad_test_file_is_named_at_once(page, url, tmp_path):
    frame = binary(200, seed=1)
    start(page, url, written(tmp_path, "validation.csv", binary(200)))
    name = "the held-out rows of the second quarter, scored in percent.csv"
    add(page, written(tmp_path, name, frame.assign(score=100 * frame.score)))
    choose(page, f"Role of {name}", "The test rows")
    expect(page.get_by_role("alert")).to_contain_text(f"The test file {name} can't be used")
    expect(page.get_by_role("alert")).to_contain_text("threshold is for probabilities")


def test_two_sheets_are_two_sets_of_rows_and_apply_asks_which(page, url, tmp_path):
    sheets = {"May": binary(200), "June": binary(150, seed=1)}
    with pd.ExcelWriter(tmp_path / "months.xlsx") as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False)
    start(page, url, tmp_path / "months.xlsx")
    click(page, "May")
    go(page, "Report")
    page.get_by_text("Apply the threshold: to new rows").click()
    settle(page)
    page.locator("input[type=file]").set_input_files(tmp_path / "months.xlsx")
    choose(page, "Which", "June")
    decided = pd.read_csv(download(page, "Download the decisions", tmp_path))
    assert (decided.decision == "flag").tolist() == (sheets["June"].score >= 0.5).tolist()

    go(page, "Upload")
    add(page, tmp_path / "months.xlsx")
    click(page, "June")
    go(page, "Threshold")
    click(page, "Freeze and test")
    expect(page.get_by_text("On the test rows").first).to_be_visible()
    expect(page.get_by_text("the same data")).to_have_count(0)


def test_the_other_class_goes_with_its_column(page, url, tmp_path):
    frame = binary(200)
    rows = frame.assign(score=1 - frame.score, spare=frame.score)
    start(page, url, written(tmp_path, "scores.csv", rows))
    click(page, "is the other class's probability")
    choose(page, "Role of the column spare", "Score")
    choose(page, "Role of the column score", "Not used")
    go(page, "Threshold")
    assert tuple(counts(page).values()) == counted(frame.y_true, frame.score >= 0.5)


def test_an_earlier_reports_result_is_one_click_away(page, url, tmp_path):
    page.goto(url)
    settle(page)
    june = written(tmp_path, "june.csv", binary(300, seed=1))
    upload(page, [june, saved(tmp_path, binary(300), threshold=0.3)])
    click(page, "See then and now")
    expect(page.get_by_text("Now: june.csv")).to_be_visible()
