"""Reports that the second release wrote. Never make them again: they stand for what users keep."""

import json
from pathlib import Path

import pandas as pd
import pytest

from evalcore.loading.file import File, saved_at
from evalcore.options import options_of
from evalcore.report.json_format import document
from evalcore.session import uploads
from evalcore.session.state import Session
from tests.helpers import PAYMENTS, binary, cells, multiclass, report, value

FOLDER = Path(__file__).with_name("second_release")
LOW = binary().assign(score=lambda f: (5 - 4 * f.score).round(4))
PERCENT = binary().assign(prob=lambda f: (100 * f.score).round(2)).drop(columns="score")


def stored_report(name):
    return json.loads((FOLDER / f"{name}.json").read_bytes())


@pytest.mark.parametrize(
    ("name", "data", "model", "split"),
    [
        ("band_with_pins", pd.read_csv(PAYMENTS), None, None),
        (
            "recalibrated_loss",
            pd.read_csv(PAYMENTS).query("split == 'test'"),
            "boosted (recalibrated)",
            "test",
        ),
        ("percent_by_hand", PERCENT, None, None),
        ("joined_low_is_positive", LOW, "a", None),
        ("no_truth", binary(seed=1), None, "all_rows"),
    ],
)
def test_apply_flags_as_many_rows_as_the_report_counted(run, name, data, model, split):
    data.to_csv("rows.csv", index=False)
    chosen = ["--model", model] if model else []
    done = run(
        "apply", "rows.csv", "--from-report", FOLDER / f"{name}.json", "-o", "out.csv", *chosen
    )
    assert done[0] == 0, done
    keys = {"split": split} | ({"model": model} if model else {})
    assert (pd.read_csv("out.csv").decision == "flag").sum() == value(
        stored_report(name), "flagged", **keys
    )


def test_thresholds_for_each_class_come_back():
    then, now = (
        stored_report("per_class"),
        report(multiclass(), from_report=FOLDER / "per_class.json"),
    )
    assert now["decisions"][0]["policy"] == then["decisions"][0]["policy"]
    assert value(now, "coverage") == value(then, "coverage") < 1


def test_a_session_comes_back_with_its_pins():
    files = [
        File(path.read_bytes(), path.name) for path in (FOLDER / "band_with_pins.json", PAYMENTS)
    ]
    session = uploads.drop(Session(), *files)
    assert [pin.thresholds for pin in session.evaluation.pins] == [(0.3,), (0.3, 0.1)]
    assert session.evaluation.policies == session.evaluation.pins[1:]
    assert cells(document(session.evaluation)) == cells(stored_report("band_with_pins"))


def test_a_typed_threshold_on_percentages_still_means_a_probability():
    settings = saved_at(FOLDER / "percent_by_hand.json").settings
    assert cells(report(PERCENT, **options_of(settings))) == cells(stored_report("percent_by_hand"))
