"""The workbook, the threshold table, and CSV that a spreadsheet will not run."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from evalcore import limits
from evalcore.blocks import Code, Grid, KeyFigures, Notes, Text, plain
from evalcore.errors import InputError
from evalcore.evaluation import results
from evalcore.evaluation.evaluation import Evaluation
from evalcore.io.cells.numbers import looks_numeric
from evalcore.parsing import threshold_text
from evalcore.report import outline
from evalcore.stats.thresholds.stops import stop_thresholds

_LONGEST_CELL, _CUT = 32_767, " … [cut at the most that a cell holds; the JSON report has it all]"
_OF_MANY_LABELS = 12  # thresholds for each; the dashboard has every one
MOST_THRESHOLDS = 20_000  # past this, the table has the slider's stops in place of every score


def threshold_table(evaluation: Evaluation) -> Iterator[list[Any]]:
    """On the rows for choosing, so that the table can't be used to tune on the test rows."""
    costs, subset = evaluation.settings.costs, evaluation.choosing
    left_out = ("net_benefit",) if costs.costed else ("net_benefit", "cost")
    metrics = [m for m in evaluation.family.metrics.values() if m.name not in left_out]
    yield [
        evaluation.subject_noun,
        "threshold",
        "chosen",
        *(m.name for m in metrics),
    ]
    for name, analysis in subset.analyses.items():
        if not analysis.has_scores:
            continue
        most = MOST_THRESHOLDS // len(subset.analyses)
        most = most if len(subset.analyses) <= limits.MODELS else _OF_MANY_LABELS
        small = (
            len(analysis.sweep.positives.landmarks(most))
            + len(analysis.sweep.negatives.landmarks(most))
            < most // 2
        )
        small = small or len(analysis.detector.scores) <= most
        chosen = evaluation.choices[name].policy.cuts
        thresholds = (
            analysis.sweep.every.thresholds
            if small
            else stop_thresholds(analysis, not evaluation.dataset.bins)
        )
        if len(thresholds) > most and not small:
            thresholds = thresholds[np.linspace(0, len(thresholds) - 1, most).astype(int)]
        thresholds = np.unique(np.append(thresholds, chosen))[::-1]
        counts = evaluation.of(subset, name).point.analysis.tally(costs).at(thresholds)
        for threshold, *values in zip(
            thresholds.tolist(), *(m.of(counts).tolist() for m in metrics), strict=True
        ):
            written = (
                analysis.raw(threshold)
                if math.isfinite(threshold)
                else threshold_text(analysis.raw(threshold))
            )
            cells = [None if math.isnan(v) else int(v) if v % 1 == 0 else v for v in values]
            yield [
                name,
                written,
                "yes" if repr(threshold + 0.0) in map(repr, chosen) else None,
                *cells,
            ]


def as_threshold_csv(evaluation: Evaluation) -> bytes:
    if not evaluation.is_measurable:
        raise InputError(
            "Rows without a truth have no threshold table. For their decisions, use `evalcore "
            "apply`."
        )
    if not any(analysis.has_scores for analysis in evaluation.choosing.analyses.values()):
        raise InputError(
            "Predicted classes alone have no threshold table. Choose another kind of report."
        )
    return as_csv(threshold_table(evaluation))


def as_csv(rows: Iterable[Sequence[Any]]) -> bytes:
    def inert(cell: Any) -> Any:
        formula = isinstance(cell, str) and cell.lstrip("'").lstrip(" ").startswith(
            ("=", "+", "-", "@", "\t", "\r", "\n")
        )
        return "'" + cell if formula and not looks_numeric(cell) else cell

    text = io.StringIO()
    csv.writer(text).writerows([inert(cell) for cell in row] for row in rows)
    return text.getvalue().encode(
        "utf-8-sig", errors="replace"
    )  # Excel needs the mark to see UTF-8


def as_workbook(evaluation: Evaluation) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        bold, wrapped = (
            book.add_format({"bold": True}),
            book.add_format({"text_wrap": True, "valign": "top"}),
        )
        sheet = book.add_worksheet("Summary")
        sheet.set_column(0, 0, 60)
        sheet.set_column(1, 12, 26)
        for number, (cells, heading) in enumerate(_summary(evaluation)):
            _write(sheet, number, cells, bold if heading else wrapped)
        records = [row.as_dict() for row in results.rows(evaluation)]
        keys = [key for key in results.KEYS if any(key in row for row in records)]
        tables: dict[str, list[list[Any]]] = {
            "Results": [keys, *([row.get(key) for key in keys] for row in records)],
        }
        if evaluation.is_measurable:
            tables["Thresholds"] = _with_exact_text(list(threshold_table(evaluation)))
        for name, rows in tables.items():
            sheet = book.add_worksheet(name)
            sheet.set_column(0, len(rows[0]), 16)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(rows) - 1, len(rows[0]) - 1)
            for number, cells in enumerate(rows):
                _write(sheet, number, cells, None if number else bold)
    return file.getvalue()


def _with_exact_text(table: list[list[Any]]) -> list[list[Any]]:
    """A workbook keeps 16 digits, and a threshold may need 17. The numbers are for sorting."""
    rows = [[*table[0], "threshold_exact"]]
    for name, threshold, *figures in table[1:]:
        is_number = isinstance(threshold, float)
        exact = threshold_text(threshold) if is_number else threshold
        rows.append([name, threshold if is_number else None, *figures, exact])
    return rows


def _write(sheet: Any, row: int, cells: Sequence[Any], style: Any) -> None:
    for column, cell in enumerate(cells):
        if isinstance(cell, str):
            # XlsxWriter passes text of this form through as rich-text XML.
            text = cell + (" " if cell.startswith("<r>") and cell.endswith("</r>") else "")
            text = text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - len(_CUT)] + _CUT
            sheet.write_string(row, column, text.encode(errors="replace").decode(), style)
        elif cell is not None and math.isfinite(cell):
            sheet.write_number(row, column, cell, style)


def _summary(evaluation: Evaluation) -> Iterator[tuple[list[str], bool]]:
    yield [outline.title(evaluation)], True
    for section in outline.sections(evaluation):
        lines: list[tuple[list[str], bool]] = []
        for block in section.blocks:
            match block:
                case Text(text, style):
                    lines.append(([text], style == "heading"))
                case Code(_, text):
                    lines.append(([text], False))
                case KeyFigures(figures):
                    lines += [([f.label, f.value, f.interval, f.change], False) for f in figures]
                    lines.append(([block.scope], False))
                case Notes(findings):
                    lines += [([finding.message], False) for finding in findings]
                case Grid(header, rows, note):
                    lines += [
                        (list(header), True),
                        *((list(map(plain, row)), False) for row in rows),
                        ([block.scope, note] if block.scope else [note], False),
                    ]
        if lines:
            yield from [([], False), ([section.title], True), *lines]
