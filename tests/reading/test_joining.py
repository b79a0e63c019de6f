"""Several files."""

import json
import shlex

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from evalcore import InputError
from evalcore.session import dropping
from evalcore.session.inputs import File
from evalcore.session.state import Session
from tests.helpers import binary, cells, codes, counted, message, report, value

ALL = binary(200).assign(id=[f"c{i}" for i in range(200)], rival=binary(200, seed=1).score)
FILES = {
    "answers": ALL[["id", "y_true"]].sample(frac=1, random_state=0),
    "forest": ALL[["id", "score"]][5:],
    "linear": ALL[["id", "rival"]].rename(columns={"rival": "score"})[::-1],
    "early": ALL[["id", "y_true", "score"]][:80],
    "late": ALL[["id", "y_true", "score"]][80:],
}


@pytest.fixture
def paths(tmp_path):
    for name, frame in FILES.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    return {name: tmp_path / f"{name}.csv" for name in FILES}


def test_runs_meet_the_truth_by_id_and_lone_rows_are_told(paths, run):
    status, out, _ = run(
        "report", paths["forest"], paths["linear"], "--truth-file", paths["answers"], "--json"
    )
    found = json.loads(out)
    for model, column in (("forest", "score"), ("linear", "rival")):
        assert value(found, "roc_auc", model=model) == pytest.approx(
            roc_auc_score(ALL.y_true[5:], ALL[column][5:])
        )
    assert status == 0 and "5 rows" in message(found, "rows_unmatched")
    assert (
        json.loads(run(*shlex.split(found["command"])[1:], "--json")[1])["results"]
        == found["results"]
    )


def test_a_repeated_id_is_named(paths, run):
    pd.concat([FILES["answers"], FILES["answers"][:1]]).to_csv(paths["answers"], index=False)
    status, _, error = run(
        "report", paths["forest"], "--truth-file", paths["answers"], "--id", "id"
    )
    assert status == 2 and f'"{FILES["answers"].id.iloc[0]}"' in error


def test_parts_of_one_model(paths):
    assert cells(report([paths["early"], paths["late"]], stack=True)) == counted(
        ALL.y_true, ALL.score >= 0.5
    )
    with pytest.raises(InputError, match="--stack"):
        report([paths["early"], paths["late"]])


def test_a_long_file_is_never_pooled_without_a_word():
    long = ALL.melt(["id", "y_true"], var_name="model", value_name="prob")
    assert "models_pooled" in codes(report(long))
    assert cells(report(long, model_column="model"), model="rival") == counted(
        ALL.y_true, ALL.rival >= 0.5
    )


@pytest.mark.parametrize(
    ("names", "models", "rows"),
    [
        (["linear", "answers", "forest"], ["linear", "forest"], 195),
        (["early", "late"], ["score"], 200),
    ],
)
def test_files_that_are_dropped_together_sort_themselves(paths, names, models, rows):
    session = dropping.drop(
        Session(), *(File(paths[name].read_bytes(), f"{name}.csv") for name in names)
    )
    assert (session.evaluation.models, session.evaluation.choosing.predictions.cases) == (
        models,
        rows,
    )
