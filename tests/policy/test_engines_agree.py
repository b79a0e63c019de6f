"""Each kind of policy, on each type of column, decides the same rows wherever it runs."""

import contextlib
import re
import sqlite3

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from scipy.special import softmax

from evalcore.policy.apply import decisions_for
from evalcore.policy.export import as_python, as_sql
from tests.helpers import binary, opened
from tests.policy.contract import KIND_NAMES, by_hand, example

TYPES = ("float32", "integer", "text", "nan", "null", "infinite")
SQL_TYPES = {
    "float": "real",
    "double": "double precision",
    "int64": "bigint",
    "string": "text",
    "large_string": "text",
}


def in_pandas(policies, head, rows, request):
    scope = {"df": rows.to_pandas()}
    exec(as_python(policies, head), scope)
    return scope["df"]["decision"].astype(object).where(scope["df"]["decision"].notna(), None)


def in_apply(policies, head, rows, request):
    return decisions_for(rows, policies)["decision"]


def in_duckdb(policies, head, rows, request):
    return _in_order(
        duckdb.connect().register("predictions", rows).sql(as_sql(policies, head)).fetchall()
    )


def in_sqlite(policies, head, rows, request):
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"create table predictions ({', '.join(rows.column_names)})")
        connection.executemany(
            f"insert into predictions values ({', '.join('?' * rows.num_columns)})", _tuples(rows)
        )
        return _in_order(connection.execute(as_sql(policies, head, "sqlite")))


def in_postgres(policies, head, rows, request):
    connection = request.getfixturevalue("postgres")
    columns = ", ".join(f"{f.name} {SQL_TYPES[str(f.type)]}" for f in rows.schema)
    connection.execute(f"drop table if exists predictions; create table predictions ({columns})")
    with connection.cursor().copy("copy predictions from stdin") as copy:
        for row in _tuples(rows):
            copy.write_row(row)
    return _in_order(connection.execute(as_sql(policies, head, "postgres")))


def in_spark(policies, head, rows, request):
    spark = request.getfixturevalue("spark")
    spark.createDataFrame(rows).createOrReplaceTempView("predictions")
    return _in_order(spark.sql(as_sql(policies, head, "spark")).collect())


def _tuples(rows):
    return zip(*(column.to_pylist() for column in rows.columns), strict=True)


def _in_order(rows):
    return [row[-1] for row in sorted(rows, key=lambda row: row[-2])]


@pytest.fixture(
    params=[
        in_apply,
        in_pandas,
        in_duckdb,
        in_sqlite,
        *(pytest.param(engine, marks=pytest.mark.slow) for engine in (in_postgres, in_spark)),
    ]
)
def decide(request):
    def decide(evaluation, rows):
        numbered = rows.append_column("place", pa.array(range(len(rows))))
        words = request.param(evaluation.deployed(), evaluation.dataset.head, numbered, request)
        return [word or "" for word in words]

    return decide


def stored_as(frame, names, kind):
    """The table with these columns in another type, and the numbers that it then stands for."""
    frame, odd = frame.copy(), np.arange(len(frame)) % 60 == 7
    if kind == "integer":
        frame[names] = (frame[names] > 0.5) * 1
    elif kind in ("nan", "null"):
        frame.loc[odd, names[-1]] = np.nan
    elif kind == "infinite":
        frame.loc[odd, names[-1]] = np.resize([np.inf, -np.inf], odd.sum())
    target = {"float32": pa.float32(), "text": pa.string()}.get(kind)
    cells = {
        name: pa.array(frame[name].to_numpy(), from_pandas=kind == "null" or name not in names)
        for name in frame
    }
    return pa.table(cells | {name: cells[name].cast(target) for name in names if target}), frame


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize("name", KIND_NAMES)
def test_every_kind_on_every_type(decide, name, kind):
    frame, options = example(name)
    names = [column for column in frame if re.match("score|p_", column)]
    if not names:  # predicted classes are labels, so only their type can differ
        table, meant = stored_as(frame, ["predicted"], kind if kind in TYPES[:3] else "integer")
    else:
        table, meant = stored_as(frame, names, kind)
        options |= {"score_kind": "raw", "no_prediction": "drop"}
        options |= (
            {"score": "score"} if names == ["score"] else {"class_score": {n[2:]: n for n in names}}
        )
    evaluation = opened(table, **options)
    gaps = meant[names].isna().any(axis=1)
    words = by_hand(evaluation.policies[0], meant.fillna(dict.fromkeys(names, 0)))
    assert decide(evaluation, table) == [
        "" if gap else w for gap, w in zip(gaps, words, strict=True)
    ]


@pytest.mark.parametrize("judged", ["float32", "text", "double"])
@pytest.mark.parametrize("served", ["float32", "double"])
def test_a_float32_and_its_text_are_one_score(decide, judged, served):
    frame = binary(600, decimals=1)
    tables = {kind: stored_as(frame, ["score"], kind)[0] for kind in (judged, served)}
    for options in ({"threshold": 0.7}, {"threshold": 0.1}, {"optimize": "f1"}):
        evaluation = opened(tables[judged], **options)
        expected = frame.score >= round(evaluation.policies[0].threshold, 1)
        assert [word == "flag" for word in decide(evaluation, tables[served])] == list(expected)


def test_a_nan_under_a_recalibration_and_an_amount_gets_no_decision(decide):
    frame = binary(300).assign(amount=np.arange(300) + 1.5)
    evaluation = opened(frame, recalibrate="logistic", scale_by="amount", threshold=20)
    rows = pa.table({"score": [np.nan, None, 0.9, 0.9, 0.001], "amount": [99, 99, np.nan, 99, 1.0]})
    assert decide(evaluation, rows) == ["", "", "", "flag", "clear"]


@pytest.mark.parametrize("how", ["mean", "max"])
def test_clusters_count_their_rows_and_a_row_without_one_stands_alone(decide, how):
    frame = binary(300).assign(patient=[f"p{i // 3}" for i in range(300)], n=[1, 2, 9] * 100)
    evaluation = opened(frame, cluster="patient", per_cluster=how, count="n", threshold=0.5)
    rows = pa.table({
        "patient": ["a", "a", "a", None, None, "", "b", "b"],
        "score": [0.9, 0.3, np.nan, 0.9, 0.1, 0.1, 0.9, 0.2],
        "n": [1, 9, 5, 1, 1, 1, 0, 1],
    })  # fmt: skip
    of_a = "clear" if how == "mean" else "flag"
    assert decide(evaluation, rows) == [of_a] * 3 + ["flag"] + ["clear"] * 4


@pytest.mark.parametrize("recalibrate", [None, "temperature"])
def test_ten_logits_with_capitals_and_a_huge_one(decide, recalibrate):
    random = np.random.default_rng(0)
    actual = random.integers(10, size=200)
    logits = random.normal(size=(200, 10)) * 2 + 4 * np.eye(10)[actual]
    logits[0, actual[0]] = 900
    table = pa.table({"actual": actual} | {f"Logit_{k}": logits[:, k] for k in range(10)})
    evaluation = opened(table, recalibrate=recalibrate, subject_to="accuracy>=0.9")
    (policy,) = evaluation.deployed()
    heat = policy.score.recalibration.numbers[0] if recalibrate else 1
    sure = softmax(logits / heat, axis=1).max(axis=1) >= policy.threshold - 1e-12
    assert decide(evaluation, table) == list(np.where(sure, logits.argmax(axis=1).astype(str), ""))
    assert len(as_sql((policy,), evaluation.dataset.head, "bigquery")) < 1_000_000
