"""What each feature adds to a plain report, and what the reader and `apply` take."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.groups import lender
from benchmarks.measuring import Rows, fastest, scores, write_csv
from benchmarks.processes import TURNS, Run, html_report, median_of, python
from evalcore.evaluation import input_rows
from evalcore.report.json_format import as_json
from tests import helpers


def _against(
    work: str, target: str, plain: Callable[[], Run], more: Callable[[], Run]
) -> dict[str, str]:
    without, with_it = map(median_of, zip(*((plain(), more()) for _ in range(TURNS)), strict=True))
    return {
        "Work": work,
        "Measured": f"{with_it}: {with_it.seconds / without.seconds:.1f} times",
        "Target": target,
    }


def features() -> Rows:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "scores.csv"
        yield from _of_rows(path)
        yield from _of_groups(path)
        yield from _of_classes(path)
        yield from _of_months(path)


def _of_rows(path: Path) -> Rows:
    actual, live = scores(10**6, 0.05, False)
    new = 0.8 * live + 0.2 * np.random.default_rng(1).random(len(live))
    pd.DataFrame({"y_true": actual * 1, "score_live": live, "score_new": new}).to_csv(
        path, index=False
    )
    review = partial(html_report, path, "--baseline", "score_live", "--match", "flagged")
    yield _against(
        "A release review of 1M rows, against two models",
        "1.5 times",
        partial(html_report, path),
        review,
    )

    few, whole = path.with_name("few.csv"), path.with_name("whole.csv")
    frame = pd.DataFrame({"y_true": pd.array(actual * 1, "Int8"), "score": live})
    frame.to_csv(whole, index=False)
    frame.assign(y_true=frame.y_true.where(frame.index % 100 == 0)).to_csv(few, index=False)
    yield _against(
        "1M rows with 1% labelled, against all labelled",
        "1.5 times",
        partial(html_report, whole),
        partial(html_report, few),
    )

    evaluation = helpers.opened(path)
    subset = evaluation.choosing
    point = evaluation.of(subset, "score_live").point

    def first_page() -> object:
        return input_rows.frame(subset.source.table, input_rows.in_cell(subset, point, "tn")[:10])

    seconds = fastest({"page": first_page}, 3)["page"]
    yield {
        "Work": "A page of the largest cell of 1M rows",
        "Measured": f"{seconds:.2f} s",
        "Target": "0.5 s",
    }

    report = path.with_suffix(".json")
    python("-m", "evalcore", "report", write_csv(path, 1000, 0.05, False), "-o", report)
    write_csv(path, 5 * 10**6, 0.05, False)
    run = python(
        "-m", "evalcore", "apply", path, "--from-report", report, "-o", path.with_name("out.csv")
    )
    yield {"Work": "`apply` on 5M rows", "Measured": str(run), "Target": "500 MB"}


def _of_groups(path: Path) -> Rows:
    pd.DataFrame(lender(10**6, 200, 0, False)).to_csv(path, index=False)
    goal = ("--score", "score", "--optimize", "recall", "--subject-to", "flagged<=50000")
    yield _against(
        "`--threshold-by` on 200 groups in 1M rows, against `--by`",
        "2 times",
        partial(html_report, path, *goal, "--by", "country"),
        partial(html_report, path, *goal, "--threshold-by", "country"),
    )


def _of_classes(path: Path) -> Rows:
    for classes in (400, 1000):
        helpers.multiclass([f"c{i}" for i in range(classes)], 8000, gap=7).round(6).to_csv(
            path, index=False
        )
        each = partial(html_report, path, "--per-class", "--subject-to", "precision>=0.9")
        yield _against(
            f"`--per-class` on {classes:,} classes", "2 times", partial(html_report, path), each
        )
    for labels in (300, 500):
        helpers.multilabel([f"l{i}" for i in range(labels)], 2000).to_csv(path, index=False)
        workbook = partial(html_report, path, "-o", str(path.with_suffix(".xlsx")))
        yield _against(
            f"A workbook too, for {labels} labels", "2 times", partial(html_report, path), workbook
        )


def _of_months(path: Path) -> Rows:
    report = path.with_suffix(".json")
    for month in range(36):
        write_csv(path, 2000, 0.05, False, month)
        report.write_text(as_json(helpers.opened(path, from_report=report if month else None)))
    yield {
        "Work": "The JSON report after 36 months",
        "Measured": f"{report.stat().st_size / 1000:.0f} kB",
        "Target": "1 MB",
    }
