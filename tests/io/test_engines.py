"""Counting in DuckDB and in Spark gives what loading the rows gives."""

import threading

import duckdb
import numpy as np
import pytest

import evalcore
from evalcore import InputError, limits
from evalcore.columns import engine_counts
from evalcore.io import blocks
from evalcore.io.engines import large_files
from evalcore.report.writers.html import as_html
from tests.helpers import binary, cells, codes, counted, multiclass, opened, report, value

RANDOM = np.random.default_rng(1)
FRAME = binary(4000, decimals=12).assign(
    shop=RANDOM.choice(["a", "b"], 4000),
    amount=RANDOM.lognormal(3, 1, 4000),
    mass=RANDOM.uniform(0.5, 2, 4000),
)


@pytest.fixture(scope="module", params=["duckdb", pytest.param("spark", marks=pytest.mark.slow)])
def engine(request):
    return (
        duckdb.from_df
        if request.param == "duckdb"
        else request.getfixturevalue("spark").createDataFrame
    )


@pytest.fixture
def binned(monkeypatch):
    monkeypatch.setattr(engine_counts, "MOST_GROUPS", 1000)


def test_few_distinct_scores_are_counted_exactly(engine):
    frame = FRAME.assign(score=FRAME.score.round(2), part=["valid", "test"] * 2000)
    options = {"split": "part", "by": "shop", "optimize": "f1"}
    there, here = report(engine(frame), **options), report(frame, **options)
    assert there["data"]["rows"] == 4000 and "scores_binned" not in codes(there)
    assert [r["value"] for r in there["results"]] == pytest.approx(
        [r["value"] for r in here["results"]]
    )


@pytest.mark.parametrize("is_binned", [False, True])
def test_an_audit_gives_the_estimates_of_the_loaded_rows(engine, is_binned, request):
    if is_binned:
        request.getfixturevalue("binned")
    audited = (FRAME.score >= 0.7) | (FRAME.index % 10 == 0)
    frame = FRAME[["score"]].assign(y_true=FRAME.y_true.map({0: "no", 1: "yes"}).where(audited))
    options = {"unlabelled": "estimate", "threshold": 0.7}
    rows = frame.astype({"y_true": object}).where(frame.notna(), None)
    there, here = report(engine(rows), **options), report(frame, **options)
    assert value(there, "flagged") == (FRAME.score >= 0.7).sum()
    assert value(there, "recall") == pytest.approx(value(here, "recall"), abs=0.01)


@pytest.mark.parametrize("lower", [None, "score"])
@pytest.mark.parametrize("options", [{"optimize": "youden"}, {"threshold": 0.37}])
def test_binned_scores_keep_exact_counts_and_a_true_bound(engine, binned, options, lower):
    frame = FRAME.assign(score=1 - FRAME.score) if lower else FRAME
    found = report(engine(frame), lower_is_positive=lower, **options)
    threshold = value(found, "threshold")
    assert cells(found) == counted(
        frame.y_true, frame.score <= threshold if lower else frame.score >= threshold
    )
    told = next(f["message"] for f in found["findings"] if f["code"] == "scores_binned")
    bound = float(told.partition("at most ")[2].partition(";")[0])
    assert abs(value(found, "roc_auc") - value(report(FRAME), "roc_auc")) <= bound < 0.01


def test_binned_costs_weights_and_missing_scores(engine, binned, monkeypatch):
    monkeypatch.setattr(engine_counts, "MOST_GROUPS", 3000)
    frame = FRAME.assign(score=FRAME.score.mask(FRAME.index % 50 == 0))
    options = {"cost_fp": 2, "cost_fn": "amount", "weight": "mass", "no_prediction": "drop"}
    there, here = report(engine(frame), **options), report(frame, **options)
    assert there["data"]["rows_dropped"] == 80
    assert (*cells(there), value(there, "cost")) == pytest.approx(
        (*cells(here), value(here, "cost"))
    )


def test_large_multiclass_keeps_the_top_class(engine, binned):
    frame = multiclass(rows=3000)
    found = report(engine(frame))
    assert value(found, "f1", average="macro") == pytest.approx(
        value(report(frame), "f1", average="macro")
    )
    assert "class_scores_unavailable" in codes(found)


@pytest.mark.parametrize("bad", [-3, 0.5, np.nan])
def test_counts_are_checked_before_they_are_summed(engine, bad):
    frame = FRAME[:40].assign(score=FRAME.score.round(), n=5.0)
    assert report(engine(frame), count="n")["data"]["rows"] == 200
    frame.loc[7, "n"] = bad
    with pytest.raises(InputError, match='"n" has counts'):
        report(engine(frame), count="n")


def test_padded_column_names(engine):
    frame = FRAME[["y_true", "score"]]
    assert cells(report(engine(frame.add_suffix(" ")))) == cells(report(frame))


def test_features_that_need_rows_say_so():
    evaluation = opened(duckdb.from_df(FRAME), include_rows=True)
    assert "The decision" in as_html(evaluation)
    with pytest.raises(InputError, match="stayed in the engine"):
        evalcore.evaluate(duckdb.from_df(FRAME)).rows(0, 1)


@pytest.mark.parametrize("kind", ["csv", "csv.gz", "folder"])
def test_files_past_the_limit_are_counted_in_place(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    path = tmp_path / f"large.{kind}"
    if kind == "folder":
        FRAME.to_parquet(path, partition_cols=["shop"])
    else:
        FRAME.to_csv(path, sep=";", decimal=",", index=False)
    assert opened(path).dataset.table.aggregated
    in_a = FRAME[FRAME.shop == "a"]
    assert cells(report(path, by="shop"), segment="a") == counted(in_a.y_true, in_a.score >= 0.5)


@pytest.fixture
def large(tmp_path, monkeypatch):
    """Saves text as a file that is past the limit, and takes several blocks."""
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 9000)

    def save(text):
        (tmp_path / "large.csv").write_text(text)
        return tmp_path / "large.csv"

    return save


def test_a_large_file_is_read_as_a_small_one_is(large):
    frame = FRAME[["y_true", "score"]].round(4).assign(note='two\n"lines"')
    text = frame.to_csv(index=False, float_format=lambda v: f"{100 * v:.2f}%")
    found = report(large(f"May's run\n\n{text}Total,58.79%,\n"))
    assert cells(found) == counted(frame.y_true, frame.score >= 0.5)
    assert "rows_skipped" in codes(found)


@pytest.mark.parametrize(
    ("row", "told"), [("1,oops", '"oops" in row 3002'), ("1,0.5,7", "Row 3002")]
)
def test_a_fault_deep_in_a_large_file_names_its_row(large, row, told):
    lines = FRAME[["y_true", "score"]].to_csv(index=False).splitlines()
    with pytest.raises(InputError, match=told):
        report(large("\n".join([*lines[:3001], row, *lines[3001:]])))


@pytest.mark.parametrize("stop", [KeyboardInterrupt, SystemExit])
def test_being_stopped_ends_the_reading_and_gives_no_report(large, monkeypatch, stop):
    read = []

    def stopping(path, reading):
        for place, block in enumerate(blocks.blocks_of(path, reading)):
            read.append((place, threading.current_thread()))
            if len(read) == 12:
                raise stop
            yield block

    monkeypatch.setattr(large_files, "blocks_of", stopping)
    with pytest.raises(stop):
        report(large(FRAME[["y_true", "score"]].to_csv(index=False)))
    assert len(read) == 12 and {thread for _, thread in read} == {threading.main_thread()}


@pytest.mark.parametrize("column", ["amount", "mass"])
def test_a_missing_cost_or_weight_is_an_error_at_any_size(engine, binned, column):
    frame = FRAME.assign(**{column: FRAME[column].where(FRAME.index != FRAME.y_true.idxmax())})
    with pytest.raises(InputError, match=column):
        report(engine(frame), weight="mass", cost_fp=1, cost_fn="amount")


@pytest.mark.parametrize("names", [("C0", "C1"), ("a.truth", "b.score"), ("key1", "key0")])
def test_any_column_names(engine, names):
    frame = FRAME[["y_true", "score"]].set_axis(names, axis=1)
    assert cells(report(engine(frame), truth=names[0], score=names[1])) == counted(
        FRAME.y_true, FRAME.score >= 0.5
    )


def test_a_struct_in_duckdb():
    rows = duckdb.from_df(FRAME).select("y_true, {'score': score, 'shop': shop} AS output")
    assert cells(report(rows)) == counted(FRAME.y_true, FRAME.score >= 0.5)


@pytest.mark.slow
def test_the_probability_vector_of_spark_ml(spark):
    from pyspark.ml.linalg import Vectors

    rows = [
        (float(y), Vectors.dense([1 - s, s]))
        for y, s in zip(FRAME.y_true[:300], FRAME.score, strict=False)
    ]
    found = report(spark.createDataFrame(rows, ["label", "probability"]))
    assert cells(found) == counted(FRAME.y_true[:300], FRAME.score[:300] >= 0.5)
