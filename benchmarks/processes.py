"""Whole processes, from start to exit: their time and their peak memory. Linux only."""

import gzip
import itertools
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from benchmarks.measuring import CONDITIONS, Rows, condition, scores, write_csv

PLAIN_SCRIPT = """
import sys, pandas as pd
from sklearn import metrics
frame = pd.read_csv(sys.argv[1])
y, score = frame.y_true, frame.score
precision, recall, _ = metrics.precision_recall_curve(y, score)
print(metrics.roc_auc_score(y, score), metrics.average_precision_score(y, score))
print(len(metrics.roc_curve(y, score)[0]), (2 * precision * recall / (precision + recall)).max())
"""
# A child's peak starts at its parent's, so a small process in between does the measuring.
_LAUNCHER = """
import resource, subprocess, sys
if cap := int(sys.argv[1]):
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
status = subprocess.call(sys.argv[2:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
sys.exit(status)
"""
TURNS = 5
CAP = 4 * 10**9


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def python(*arguments: object, cap: int = 0, status: int = 0) -> Run:
    command = [sys.executable, "-c", _LAUNCHER, str(cap), sys.executable, *map(str, arguments)]
    start = time.perf_counter()
    compiled = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # as an installed package is
    done = subprocess.run(command, capture_output=True, text=True, env=compiled)
    assert done.returncode == status, done.stderr
    return Run(time.perf_counter() - start, int(done.stderr.split()[-1]) / 1000, done.stdout)


def html_report(path: Path, *options: str) -> Run:
    return python("-m", "evalcore", "report", path, "-o", path.with_suffix(".html"), *options)


def median_of(runs: tuple[Run, ...]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def report() -> Rows:
    for rows, (prevalence, tied) in itertools.product((10**6, 10**7), CONDITIONS):
        with TemporaryDirectory() as folder:
            path = write_csv(Path(folder) / "scores.csv", rows, prevalence, tied)
            turns = [
                (html_report(path, "--optimize", "f1"), python("-c", PLAIN_SCRIPT, path))
                for _ in range(TURNS)
            ]
        ours, plain = map(median_of, zip(*turns, strict=True))
        yield {
            "Rows": f"{rows:,}",
            **condition(prevalence, tied),
            "evalcore": str(ours),
            "Plain script": str(plain),
            "Times as fast": f"{plain.seconds / ours.seconds:.1f}",
            "Share of its memory": f"{ours.megabytes / plain.megabytes:.2f}",
        }


def _many_classes(path: Path, rows: int, classes: int = 1000) -> Path:
    random = np.random.default_rng(0)
    actual, odds = random.integers(classes, size=rows), random.lognormal(size=(classes, rows))
    odds[actual, np.arange(rows)] *= 50
    columns = {f"p_c{i}": column for i, column in enumerate((odds / odds.sum(axis=0)).round(6))}
    pyarrow.csv.write_csv(pa.table({"actual": [f"c{i}" for i in actual], **columns}), path)
    return path


def scaling() -> Rows:
    def row(data: str, small: Run, large: Run) -> dict[str, str]:
        return {
            "Data": data,
            "A tenth of the rows": str(small),
            "All": str(large),
            "Time grows": f"{large.seconds / small.seconds:.1f}",
            "Memory grows": f"{large.megabytes / small.megabytes:.1f}",
        }

    with TemporaryDirectory() as folder:
        path = Path(folder) / "scores.csv"
        for case in CONDITIONS:
            runs = [html_report(write_csv(path, rows, *case)) for rows in (10**6, 10**7)]
            yield row(f"10M rows, {', '.join(condition(*case).values())}", *runs)
        runs = [html_report(_many_classes(path, rows)) for rows in (5000, 50_000)]
        yield row("50,000 rows by 1,000 classes", *runs)


def refusals() -> Rows:
    with TemporaryDirectory() as name:
        folder, rows = Path(name), 5 * 10**6
        pyarrow.csv.write_csv(
            pa.table({"id": np.arange(rows), "score": scores(rows, 0.5, True)[1]}),
            folder / "ids.csv",
        )
        (folder / "wide.csv").write_text((",".join(["c"] * 200_000) + "\n") * 50)
        with gzip.open(folder / "packed.csv.gz", "wb", 1) as file:
            file.writelines([b"y_true,score\n", *[b"1,0.5\n" * 10**6] * 500])
        without_duckdb = (
            "import sys; sys.modules['duckdb'] = None; from evalcore.cli import main; main()"
        )
        inputs: dict[str, list[object]] = {
            "5M ids as the truth": [folder / "ids.csv", "--truth", "id"],
            "200,000 columns": [folder / "wide.csv"],
            "gzip that unpacks to 3 GB, without DuckDB": [folder / "packed.csv.gz"],
        }
        for label, arguments in inputs.items():
            run = python("-c", without_duckdb, "report", *arguments, cap=CAP // 2, status=2)
            yield {"Input": label, "Refused in, under a 2 GB cap": str(run)}


def engine(parts: int = 20, rows: int = 10**7) -> Rows:
    with TemporaryDirectory() as folder:
        tp = fp = 0
        for part in range(parts):
            actual, score = scores(rows, 0.05, False, seed=part)
            tp += int((score[actual] >= 0.5).sum())
            fp += int((score[~actual] >= 0.5).sum())
            table = pa.table({"y_true": actual.view(np.int8), "score": score})
            pyarrow.parquet.write_table(table, Path(folder) / f"{part}.parquet")
        html = Path(folder) / "report.html"
        run = python("-m", "evalcore", "report", folder, "--json", "-o", html, cap=CAP)
    found = json.loads(run.output)
    values = {row["metric"]: row["value"] for row in found["results"]}
    text = next(f["message"] for f in found["findings"] if f["code"] == "scores_binned")
    yield {
        "Rows": f"{found['data']['rows']:,}",
        "Under a 4 GB cap": str(run),
        "TP and FP equal a direct count": str((values["tp"], values["fp"]) == (tp, fp)),
        "ROC AUC off by at most": text.partition("at most ")[2].partition(";")[0],
    }
