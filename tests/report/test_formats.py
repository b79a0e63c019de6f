import csv
import errno
import io
import os
import re

import openpyxl
import pytest

import evalcore
from evalcore import InputError
from evalcore.report import files
from evalcore.report.writers.spreadsheets import as_csv
from tests.helpers import HOSTILE, binary, cells, counted, multiclass, opened, report, row, value


def rendered(evaluation, suffix):
    return files.render(evaluation, suffix).decode("utf-8-sig")


def workbook(evaluation):
    return openpyxl.load_workbook(io.BytesIO(files.render(evaluation, ".xlsx")))


def test_every_format_holds_the_same_numbers():
    frame = binary(decimals=17)
    evaluation, found = opened(frame, optimize="f1"), report(frame, optimize="f1")
    tp, fp, _, _ = cells(found)
    for suffix in (".html", ".md"):
        text = rendered(evaluation, suffix)
        for part in (
            f"TP {tp}",
            f"FP {fp}",
            repr(value(found, "threshold")),
            f"{value(found, 'roc_auc'):.3f}",
        ):
            assert part in text
    keys, *rows = workbook(evaluation)["Results"].values
    assert [r[keys.index("value")] for r in rows] == pytest.approx(
        [r["value"] for r in found["results"]]
    )
    assert rows[0][keys.index("metric")] == row(found, "threshold")["metric"]


def test_each_line_of_the_threshold_table_applies_exactly():
    frame = binary(60, decimals=17)
    evaluation = opened(frame)
    header, *lines = csv.reader(io.StringIO(rendered(evaluation, ".csv")))
    _, *sheet = workbook(evaluation)["Thresholds"].values
    assert (
        header[:7] == ["model", "threshold", "chosen", "tp", "fp", "fn", "tn"] and len(lines) == 62
    )
    assert all(isinstance(line[1], float | int) for line in sheet[1:])
    for line in [*lines[1:], *([own[0], own[-1], *own[2:]] for own in sheet[1:])]:
        assert tuple(map(int, line[3:7])) == counted(frame.y_true, frame.score >= float(line[1]))


@pytest.fixture(scope="module")
def hostile():
    frame = multiclass(HOSTILE).assign(**{HOSTILE[1]: HOSTILE * 30})
    texts = {"title": HOSTILE[0], "notes": HOSTILE[2], "split_notes": HOSTILE[3]}
    return opened(frame, by=HOSTILE[1], include_rows=True, min_confidence=0.4, **texts)


def test_users_text_stays_text_in_html_and_markdown(hostile):
    html = rendered(hostile, ".html")
    assert "<img src=x" not in html and "<script>window.hacked" not in html
    assert "&lt;img src=x" in html and "환불" in html
    prose = re.sub(r"(?ms)^(`{3,})\w+\n.*?^\1$", "", rendered(hostile, ".md"))
    prose = re.sub(r"(?m)^</?details>$|^<summary>|</summary>$", "", prose)
    assert not re.search(r"(?<!\\)[<\[*$]|http://", prose) and "\\<img src=x" in prose


def test_users_text_stays_text_in_spreadsheets(hostile):
    found = [cell for sheet in workbook(hostile) for line in sheet for cell in line]
    assert not [cell for cell in found if cell.data_type == "f" or cell.hyperlink]
    assert set(HOSTILE) <= {cell.value for cell in found}
    assert as_csv([["=1+1", "@x", "-0.5", "+a"]]).decode("utf-8-sig") == "'=1+1,'@x,-0.5,'+a\r\n"


@pytest.mark.parametrize("models", [3, 20])
def test_the_html_is_at_most_3_mb_with_many_models(models):
    frame = binary(20_000, decimals=17).assign(shop=[f"shop {i}" for i in range(50)] * 400)
    frame = frame.assign(**{f"model_{i}": frame.score ** (i + 2) for i in range(models - 1)})
    evaluation = opened(frame, cost_fp=1, cost_fn=7.5, by="shop", include_rows=True)
    assert len(evaluation.models) == models and len(files.render(evaluation, ".html")) <= 3_000_000


def test_the_html_is_at_most_3_mb_with_many_classes():
    frame = multiclass([f"class {i}" for i in range(300)], rows=1500)
    assert len(files.render(opened(frame), ".html")) <= 3_000_000


def test_input_rows_are_left_out_unless_asked_for():
    frame = binary().assign(patient=[f"secret{i}" for i in range(200)])
    for suffix in (".html", ".md", ".json"):
        assert "secret" not in rendered(opened(frame), suffix)
    assert "secret" in rendered(opened(frame, include_rows=True), ".html")


def test_a_failed_write_leaves_the_old_report_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "report.md").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        evalcore.evaluate(binary()).save(tmp_path / "report.md")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"report.md": "old"}
