"""The dashboard, `apply`, `evaluate()`, Python and SQL decide every row alike."""

import contextlib
import io
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot

import evalcore
from evalcore.columns.formulas.sql import DIALECTS
from evalcore.policy.apply_file import apply_to_bytes
from evalcore.policy.export import as_python, as_sql
from tests.helpers import HOSTILE, binary, multiclass, multilabel, opened, saved

PLAIN = binary(400, decimals=17).assign(
    amount=np.random.default_rng(3).lognormal(3, 1, 400).round(2)
)
FLAGS, CLASSES = PLAIN.score >= 0.5, multiclass(rows=400)
COSTS = {"cost_fp": 5, "cost_fn": 20, "optimize": "cost"}
CASES = {
    "threshold": (PLAIN, {"optimize": "f1"}),
    "nobody": (PLAIN, {"threshold": "none"}),
    "low is positive": (
        PLAIN.assign(score=-PLAIN.score),
        {"lower_is_positive": "score", "optimize": "f1", "lower_subject_to": "recall>=0.95"},
    ),
    "odd name": (
        PLAIN.rename(columns={"score": HOSTILE[4]}),
        {"score": HOSTILE[4], "optimize": "f1"},
    ),
    "float32": (PLAIN.assign(score=PLAIN.score.round(1).astype("float32")), {"threshold": 0.7}),
    "integer class": (
        pd.DataFrame(
            {
                "y_true": PLAIN.y_true,
                "pred": FLAGS * 1,
                "confidence": PLAIN.score.where(FLAGS, 1 - PLAIN.score),
            }
        ),
        {"subject_to": "recall>=0.9"},
    ),
    "boolean class": (
        pd.DataFrame(
            {
                "y_true": PLAIN.y_true > 0,
                "pred": FLAGS,
                "confidence": PLAIN.score.where(FLAGS, 1 - PLAIN.score),
            }
        ),
        {"optimize": "f1"},
    ),
    "logits": (
        pd.DataFrame(
            {
                "label": PLAIN.y_true,
                "logit_0": PLAIN.amount / 9,
                "logit_1": PLAIN.amount / 9 + 4 * PLAIN.score - 2,
            }
        ),
        {"optimize": "f1"},
    ),
    "band": (PLAIN, COSTS | {"cost_review": 1}),
    "expected loss": (PLAIN, COSTS | {"cost_fn": "amount", "scale_by": "amount"}),
    "logistic": (PLAIN, {"recalibrate": "logistic", "optimize": "f1"}),
    "isotonic and loss": (
        PLAIN,
        {"recalibrate": "isotonic", "scale_by": "amount", "optimize": "f1"},
    ),
    "abstain": (CLASSES, {"subject_to": "accuracy>=0.95"}),
    "own class": (
        CLASSES.assign(predicted=CLASSES.actual.where(CLASSES.index % 5 > 0, "cat")),
        {"min_confidence": 0.4},
    ),
    "temperature": (CLASSES, {"recalibrate": "temperature", "subject_to": "accuracy>=0.95"}),
    "each class": (
        CLASSES,
        {"per_class": True, "subject_to": ["precision>=0.9", "precision[cat]>=0.97"]},
    ),
    "labels": (multilabel(), {"subject_to": ["precision>=0.7", "precision[true_b]>=0.8"]}),
}


def decisions(frame):
    return frame.filter(like="decision").astype(object).fillna("").to_numpy().tolist()


@pytest.fixture(params=CASES)
def case(request):
    """The frame, its evaluation, the model that decides, and what the counts on the screen rest
    on."""
    frame, options = CASES[request.param]
    evaluation = opened(frame, **options)
    model = None if "labels" in evaluation.traits else evaluation.subjects[-1]
    columns = []
    for name in [model] if model else evaluation.subjects:
        zones = evaluation.of(evaluation.choosing, name).point.zones
        if own := evaluation.choosing.classifiers.get(name):
            columns.append(np.where(zones, np.array(own.classes)[own.predicted], ""))
        else:
            columns.append(np.array(["clear", "review", "flag"])[zones])
            assert (zones == 2).sum() == evaluation.of(
                evaluation.choosing, name
            ).point.counts.flagged
    return frame, options, evaluation, model, np.transpose(columns).tolist()


def test_apply_and_the_report_page(case, run, tmp_path):
    frame, options, evaluation, model, expected = case
    bare = frame.drop(columns=list(evaluation.dataset.columns.truth))
    bare.to_parquet(tmp_path / "new.parquet")
    earlier = saved(tmp_path, frame, **options)
    assert (
        run(
            "apply",
            "new.parquet",
            "--from-report",
            earlier,
            "-o",
            "out.csv",
            *["--model", model] * bool(model),
        )[0]
        == 0
    )
    assert decisions(pd.read_csv(tmp_path / "out.csv")) == expected
    content, _ = apply_to_bytes(
        (tmp_path / "new.parquet").read_bytes(), "new", evaluation.deployed(model)
    )
    returned = pd.read_parquet(io.BytesIO(content))
    assert decisions(returned) == expected
    pd.testing.assert_frame_equal(returned[bare.columns], bare)
    assert decisions(evalcore.evaluate(frame, **options).apply(bare, model)) == expected
    assert opened(frame, from_report=earlier).policies == evaluation.policies


def test_pandas_duckdb_and_sqlite(case):
    frame, _, evaluation, model, expected = case
    policies, table, scope = (
        evaluation.deployed(model),
        evaluation.dataset.head,
        {"df": frame.copy()},
    )
    exec(as_python(policies, table), scope)
    assert decisions(scope["df"]) == expected
    assert (
        decisions(duckdb.connect().register("predictions", frame).sql(as_sql(policies, table)).df())
        == expected
    )
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        frame.to_sql("predictions", connection, index=False)
        assert decisions(pd.read_sql(as_sql(policies, table, "sqlite"), connection)) == expected
    for dialect in set(DIALECTS) - {"duckdb", "sqlite"}:
        assert len(
            sqlglot.parse_one(as_sql(policies, table, dialect), read=dialect).expressions
        ) == 1 + len(policies)


@pytest.mark.slow
def test_spark(case, spark):
    frame, _, evaluation, model, expected = case
    spark.createDataFrame(frame).createOrReplaceTempView("predictions")
    query = as_sql(evaluation.deployed(model), evaluation.dataset.head, "spark")
    assert decisions(spark.sql(query).toPandas()) == expected


def test_a_header_with_a_space_after_its_comma(tmp_path):
    (tmp_path / "a.csv").write_text(
        PLAIN[["y_true", "score"]].round(3).to_csv(index=False).replace(",", ", ")
    )
    evaluation, frame = opened(tmp_path / "a.csv"), pd.read_csv(tmp_path / "a.csv")
    policies, table, scope = evaluation.acting, evaluation.dataset.head, {"df": frame.copy()}
    exec(as_python(policies, table), scope)
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        frame.to_sql("predictions", connection, index=False)
        queried = pd.read_sql(as_sql(policies, table, "sqlite"), connection)
    counted_in_place = duckdb.sql(
        as_sql(policies, table).replace("predictions;", f"'{tmp_path / 'a.csv'}'")
    ).df()
    for decided in (scope["df"], queried, counted_in_place):
        assert (decided.decision == "flag").tolist() == (PLAIN.score.round(3) >= 0.5).tolist()


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("id,other\n1,0.5\n", 'no column "score"'),
        ("id,score\n1,0.5\n2,7\n", "in row 3, but the threshold was chosen on probabilities"),
    ],
)
def test_apply_refuses_and_leaves_the_old_output(run, tmp_path, content, told):
    (tmp_path / "new.csv").write_text(content)
    (tmp_path / "out.csv").write_text("old")
    status, _, error = run(
        "apply", "new.csv", "--from-report", saved(tmp_path, PLAIN), "-o", "out.csv"
    )
    assert (status, (tmp_path / "out.csv").read_text()) == (2, "old") and told in error
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("header", ["id,score", "score"])
def test_apply_in_blocks_keeps_every_row_and_cell(run, tmp_path, monkeypatch, header):
    monkeypatch.setattr("evalcore.io.blocks.BLOCK_BYTES", 500)
    scores = ["NA" if i == 70 else f"{score:.3f}" for i, score in enumerate(PLAIN.score)]
    lines = [f"{i:05},{score}" if "id" in header else score for i, score in enumerate(scores)]
    (tmp_path / "new.csv").write_text("\n".join([header, *lines]))
    _, out, _ = run("apply", "new.csv", "--from-report", saved(tmp_path, PLAIN), "-o", "out.csv")
    words = [
        "" if score == "NA" else "flag" if float(score) >= 0.5 else "clear" for score in scores
    ]
    assert (tmp_path / "out.csv").read_text().splitlines()[1:] == [
        f"{line},{word}" for line, word in zip(lines, words, strict=True)
    ]
    assert "1 row has no score" in out


def test_a_word_for_a_missing_score_in_sql():
    frame = pd.DataFrame({"y_true": [1, 0, 1], "score": ["0.9", "0.2", "NA"]})
    evaluation = opened(frame)
    query = as_sql(evaluation.acting, evaluation.dataset.head)
    assert decisions(duckdb.connect().register("predictions", frame).sql(query).df()) == [
        ["flag"],
        ["clear"],
        [""],
    ]
