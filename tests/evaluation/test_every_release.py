"""A report of every kind of policy and score from each release, with its synthetic data.

Each archive was written by that release's own code, and is never made again. Add one at each
release.
"""

import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import evalcore
from evalcore.loading.file import File
from evalcore.report.json_format import document
from evalcore.session import uploads
from evalcore.session.state import Session
from tests.helpers import opened, report

STORED = [
    pytest.param(archive, name, id=f"{archive.stem}-{name[:-5]}")
    for archive in sorted(Path(__file__).with_name("stored").glob("*.zip"))
    for name in zipfile.ZipFile(archive).namelist()
    if name.endswith(".json")
]


def decided(found):
    """What each model or label flags, reviews or answers, in the rows that are reported."""
    return {
        (row["model"], row.get("class"), row["metric"]): pytest.approx(row["value"])
        for row in found["results"]
        if row["metric"] in ("flagged", "reviewed", "coverage")
        and row.keys().isdisjoint({"versus", "prevalence", "decile", "average"})
        and row.get("split") in (None, "test")
        and (found["task"] == "multilabel" or "class" not in row)
    }


@pytest.mark.parametrize(("archive", "name"), STORED)
def test_it_decides_the_same_rows_wherever_it_is_opened(archive, name, run, tmp_path):
    zipfile.ZipFile(archive).extractall(tmp_path)
    then = json.loads(Path(name).read_bytes())
    data, counts = Path(then["data"]["file"]), decided(then)
    assert counts and decided(report(data, from_report=name)) == counts

    files = (File(path.read_bytes(), path.name) for path in (data, Path(name)))
    assert decided(document(uploads.drop(Session(), *files).evaluation)) == counts

    rows = pd.read_csv(data)
    if then["task"] == "multilabel" or then["settings"].get("per_cluster"):
        return
    model = then["settings"].get("model") or list(counts)[-1][0]
    status, _, error = run("apply", data, "--from-report", name, "--model", model, "-o", "out.csv")
    assert status == 0, error
    judged = rows.split == "test" if "split" in rows else rows.index
    decisions = pd.read_csv("out.csv").decision[judged]
    if then["task"] == "multiclass":
        assert decisions.notna().mean() == counts[model, None, "coverage"]
        return
    assert (decisions == "flag").sum() == counts[model, None, "flagged"]

    if {"score"} == set(then["settings"].get("score", ())) and name != "two.json":
        turns = {k: then["settings"].get(k) for k in ("lower_is_positive", "of_other_class")}
        rows["rival"] = rows.index % 7 / 7
        review = opened(rows, score=["score", "rival"], baseline=name, **turns)
        flagged = review.of(review.reported, review.baseline).value("flagged")
        assert review.candidates == ["rival"] and flagged == counts[model, None, "flagged"]
        again = evalcore.evaluate(rows, **document(review)["settings"])
        assert again.value("flagged", review.baseline) == flagged
