"""Several files."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from evalcore import InputError
from evalcore.loading.file import File
from evalcore.session import roles, uploads
from evalcore.session.state import Session
from tests.helpers import binary, cells, counted, message, report, saved, value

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
    files = (paths["forest"], paths["linear"], "--truth-file", paths["answers"])
    assert "5 rows have a truth and no prediction" in run("report", *files)[2]
    status, out, _ = run("report", *files, "--no-prediction", "drop", "--json")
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


def test_a_long_file_is_never_pooled():
    long = ALL.melt(["id", "y_true"], var_name="model", value_name="prob")
    assert cells(report(long), model="rival") == counted(ALL.y_true, ALL.rival >= 0.5)


@pytest.mark.parametrize(
    ("names", "models", "rows"),
    [
        (["linear", "answers", "forest"], ["forest", "linear"], 195),
        (["early", "late"], ["score"], 200),
    ],
)
def test_files_that_are_dropped_together_sort_themselves(paths, names, models, rows):
    session = uploads.drop(
        Session(), *(File(paths[name].read_bytes(), f"{name}.csv") for name in names)
    )
    question = session.pending.error  # rows without a prediction; or what the two files are
    session = roles.answer(session, question, question.answers[0])
    assert (session.evaluation.models, session.evaluation.choosing.predictions.cases) == (
        models,
        rows,
    )


def test_ids_that_repeat_never_fall_back_on_position():
    repeated = ALL.assign(id=np.arange(200) % 150)
    with pytest.raises(InputError, match="one row only"):
        report(repeated[["id", "score"]], truth_file=repeated[["id", "y_true"]][::-1])


def test_runs_in_percent_keep_their_scale_to_the_end(tmp_path, run):
    for name in ("score", "rival"):
        ALL[["id", "y_true"]].assign(**{"Probability (%)": (100 * ALL[name]).round(2)}).to_csv(
            tmp_path / f"m_{name}.csv", index=False
        )
    found = json.loads(
        run("report", "m_score.csv", "m_rival.csv", "--threshold", "60", "--json", "-o", "r.json")[
            1
        ]
    )
    assert value(found, "flagged", model="m_rival") == (ALL.rival >= 0.6).sum()
    assert (
        json.loads(run(*shlex.split(found["command"])[1:], "--json")[1])["results"]
        == found["results"]
    )
    assert (
        run(
            "apply", "m_rival.csv", "--from-report", "r.json", "--model", "m_rival", "-o", "out.csv"
        )[0]
        == 0
    )
    assert (pd.read_csv("out.csv").decision == "flag").tolist() == (ALL.rival >= 0.6).tolist()


def test_a_long_file_is_applied_and_watched_model_by_model(tmp_path, run):
    long = ALL.melt(["id", "y_true"], var_name="model", value_name="prob")
    earlier = saved(tmp_path, long, model_column="model")
    long.drop(columns="y_true").to_csv("new.csv", index=False)
    run("apply", "new.csv", "--from-report", earlier, "--model", "rival", "-o", "out.csv")
    assert (
        pd.read_csv("out.csv").decision.fillna("").tolist()
        == [""] * 200 + np.where(ALL.rival >= 0.5, "flag", "clear").tolist()
    )
    assert (
        value(
            report(tmp_path / "new.csv", from_report=earlier),
            "flagged",
            split="all_rows",
            model="rival",
        )
        == (ALL.rival >= 0.5).sum()
    )
