"""Growth in everything but rows: whole processes, from a CSV to the HTML report."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measuring import Rows, features, write_csv
from benchmarks.processes import TURNS, html_report, median_of, python
from tests import helpers

Job = tuple[pd.DataFrame, tuple[str, ...]]
_IMPORTS = "import time; start = time.perf_counter(); import {}; print(time.perf_counter() - start)"


def _pairs() -> Iterator[tuple[str, Job, Job]]:
    random, plain = np.random.default_rng(0), helpers.binary(200_000, decimals=6)
    size, few = len(plain), plain[:50_000]

    def beside(frame: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
        return pd.concat([frame, pd.DataFrame(columns)], axis=1)

    def models(count: int) -> Job:
        rivals = {
            f"score_m{i}": (0.7 * few.score + 0.3 * random.random(len(few))).round(6)
            for i in range(count)
        }
        return beside(few[["y_true"]], rivals), ()

    def classes(count: int) -> Job:
        return helpers.multiclass([f"c{i}" for i in range(count)], 20_000, gap=4).round(6), ()

    def labels(count: int) -> Job:
        return helpers.multilabel([f"l{i}" for i in range(count)], 2000), ()

    shops = plain.assign(shop=[f"s{i}" for i in random.integers(100, size=size)])
    mixed = beside(plain, features(size, 20, random))
    texts = [
        " ".join(random.choice(["a", "parcel", "was", "late,", "again"], 160)) for _ in range(1000)
    ]
    yield "20 models of 50,000 rows, against 2", models(2), models(20)
    yield "500 labels of 2,000 rows, against 5", labels(5), labels(500)
    yield "200 classes of 20,000 rows, against 20", classes(20), classes(200)
    yield "100 segments, against none", (shops, ()), (shops, ("--by", "shop"))
    many = helpers.binary(10**6, decimals=6).assign(g=random.integers(50_000, size=10**6))
    yield "50,000 clusters in 1M rows, against none", (many, ()), (many, ("--cluster", "g"))
    yield "A search of 20 columns, against none", (mixed, ()), (mixed, ("--find-slices",))
    yield (
        "An idle column of long text, against none",
        (plain, ()),
        (plain.assign(text=[f"{texts[i % 1000]} {i}" for i in range(size)]), ()),
    )
    yield (
        "200 idle columns, against none",
        (plain, ()),
        (beside(plain, {f"x{i}": random.normal(0, 100, size).round(1) for i in range(200)}), ()),
    )


def dimensions() -> Rows:
    for name, *jobs in _pairs():
        with TemporaryDirectory() as folder:
            paths = [Path(folder) / f"{i}.csv" for i in range(2)]
            for path, (frame, _) in zip(paths, jobs, strict=True):
                frame.to_csv(path, index=False)
            turns = [
                [
                    html_report(path, *options)
                    for path, (_, options) in zip(paths, jobs, strict=True)
                ]
                for _ in range(TURNS)
            ]
        small, large = map(median_of, zip(*turns, strict=True))
        yield {
            "Work": name,
            "Run": str(large),
            "Times the time": f"{large.seconds / small.seconds:.1f}",
            "Times the memory": f"{large.megabytes / small.megabytes:.1f}",
        }


def start() -> Rows:
    modules = ("evalcore.cli", "pandas, sklearn.metrics")
    turns = [
        [float(python("-c", _IMPORTS.format(module)).output) for module in modules]
        for _ in range(7)
    ]
    ours, theirs = np.min(turns, axis=0)
    with TemporaryDirectory() as folder:
        whole = median_of(
            tuple(html_report(write_csv(Path(folder) / "a.csv", 20, 0.5, False)) for _ in range(5))
        )
    yield {
        "The command's imports": f"{ours:.2f} s",
        "Share of pandas' and scikit-learn's": f"{ours / theirs:.2f}",
        "A report on 20 rows": str(whole),
    }
