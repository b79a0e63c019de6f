import hashlib
import inspect
import json
import shlex
import shutil
import time

import duckdb
import pandas as pd
import polars as pl
import pytest

import evalcore
from evalcore import cli
from evalcore.progress import progress
from tests.helpers import PAYMENTS, TWENTY, cells, multiclass


def test_json_and_files(run, tmp_path):
    status, out, _ = run(
        "report", TWENTY, "--threshold", "0.65", "--json", "-o", "a.html", "-o", "a.json"
    )
    found = json.loads(out)
    assert (status, found["format"], cells(found)) == (0, 1, (4, 3, 1, 12))
    assert found["data"]["sha256"] == hashlib.sha256(TWENTY.read_bytes()).hexdigest()
    assert json.loads((tmp_path / "a.json").read_text("utf-8")) == found
    assert "score ≥ 0.65" in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("gate", "status"),
    [("recall>=0.8", 0), ("recall>0.8", 1), ("recal>=0.8", 2), ("recall>=80", 2)],
)
def test_gates_set_the_exit_status(run, gate, status):
    assert run("report", TWENTY, "--threshold", "0.65", "--require", gate)[0] == status


def test_gates_on_classes_and_averages():
    assert evalcore.evaluate(multiclass(), require=["f1[macro]>=0.5", "recall[cat]>=0.5"]).passed
    assert not evalcore.evaluate(multiclass(), require="macro_f1>=0.99").passed
    with pytest.raises(evalcore.InputError, match=r"f1\[macro\]"):
        evalcore.evaluate(multiclass(), require="f1>=0.5")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["."], "Name one file"),
        (["nowhere.csv"], "can't be opened"),
        (["twenty.csv", "-o", "report.pdf"], "no kind of report"),
        (["twenty.csv", "-o", "twenty.csv"], "is an input"),
        (["twenty.csv", "--threshold", "high"], "must be a number"),
        (["twenty.csv", "--threshold", "0.5", "--optimize", "f1"], "either fixed or chosen"),
        (["twenty.csv", "--cost-fp", "1"], "--cost-fn"),
        (["twenty.csv", "--prevalence", "2"], "below 1"),
        (["twenty.csv", "--header-row", "9" * 30], "whole number"),
    ],
)
def test_bad_usage_exits_2_with_a_sentence(run, tmp_path, arguments, message):
    shutil.copy(TWENTY, tmp_path)
    status, out, error = run("report", *arguments)
    assert (status, out) == (2, "") and message in error and error.count("\n") == 1


def test_a_fault_of_ours_is_not_a_failed_gate(run, monkeypatch):
    monkeypatch.setattr(cli, "as_text", lambda *_: 1 / 0)
    status, _, error = run("report", TWENTY)
    assert status == 2 and "ZeroDivisionError" in error and "Traceback" not in error


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ({"y_true": 1, "score": 0.5}, {}),
        (duckdb.connect(), {}),
        (TWENTY, {"class_score": [1]}),
        (TWENTY, {"min_confidence": [0.5]}),
    ],
)
def test_values_of_the_wrong_type_are_input_errors(data, options):
    with pytest.raises(evalcore.InputError):
        evalcore.evaluate(data, **options)


def test_the_recorded_command_repeats_the_report(run, tmp_path):
    shutil.copy(PAYMENTS, tmp_path / "my payments; $x.csv")
    options = "--split split --by channel --optimize cost --cost-fp 5 --cost-fn amount --seed 7"
    first = json.loads(
        run("report", "my payments; $x.csv", *options.split(), "--title", "It's", "--json")[1]
    )
    assert json.loads(run(*shlex.split(first["command"])[1:], "--json")[1]) == first


def test_version_and_help(run):
    assert run("--version")[1] == f"evalcore {evalcore.__version__}\n"
    assert "Examples:" in run("report", "--help")[1]


def test_evaluate_takes_the_commands_options():
    command = {option.name for option in cli.report.params} - {"file", "print_json", "outputs"}
    assert set(inspect.signature(evalcore.evaluate).parameters) == command | {
        "table_or_path",
        "y_true",
        "y_score",
    }
    assert evalcore.__all__ == ["InputError", "__version__", "evaluate", "evaluate_model", "sample"]


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv, pl.scan_csv, str])
def test_evaluate_takes_frames_and_paths(read):
    result = evalcore.evaluate(read(TWENTY), threshold=0.65)
    assert result.results.set_index("metric").value[["tp", "fp"]].tolist() == [4, 3]
    assert "few_positives" in [finding.code for finding in result.findings]
    assert "finds 4 of the 5" in result._repr_html_()


@pytest.mark.parametrize(("quiet_seconds", "told"), [(0, True), (3600, False)])
def test_only_long_work_shows_progress(capsys, quiet_seconds, told):
    seen = ""
    with progress(quiet_seconds) as step:
        step("Reading")
        for _ in range(600 if told else 5):
            seen += capsys.readouterr().err
            time.sleep(0 if "Reading" in seen else 0.05)
    assert ("Reading" in seen) == told


def test_an_editor_can_show_every_option_and_a_misspelt_one_is_refused():
    assert all(f"{name}: " in evalcore.evaluate.__doc__ for name in ("optimize", "by", "test"))
    assert inspect.signature(evalcore.evaluate).parameters["by"].kind.name == "KEYWORD_ONLY"
    assert evalcore.evaluate(table_or_path=TWENTY).passed
    with pytest.raises(TypeError, match="optimise"):
        evalcore.evaluate(TWENTY, optimise=None)
