"""What `evaluate()` returns."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalcore import phrasing
from evalcore.blocks import Charts
from evalcore.charts import style
from evalcore.columns.arrays import as_scores
from evalcore.columns.formulas.sql import sql_of
from evalcore.errors import InputError
from evalcore.evaluation import input_rows, results
from evalcore.evaluation.comparison.group_gain import groups_of
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.gates.requirements import failures, gates
from evalcore.evaluation.standard_tables import STANDARD, standard_figures
from evalcore.findings import Finding
from evalcore.io.cells.labels import in_order, key_of
from evalcore.policy import apply
from evalcore.policy.as_sklearn import as_sklearn
from evalcore.policy.policy import Policies, Policy
from evalcore.report import files, outline
from evalcore.report.writers.html import notebook_html
from evalcore.report.writers.terminal import as_text
from evalcore.stats.metrics import METRICS, metric_named
from evalcore.topics.findings import findings

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


class Result:
    """Each part is worked out when it is first asked for."""

    def __init__(
        self,
        evaluation: Evaluation,
        inputs: list[Path],
        matrices: Mapping[str, list[str]] | None = None,
    ) -> None:
        self._evaluation, self._inputs = evaluation, inputs
        self._matrices = (
            matrices or {}
        )  # the class of each column, of the models that came as arrays

    @property
    def results(self) -> "pd.DataFrame":
        """One tidy table, with the same rows as the JSON report's `results`.

        >>> import evalcore
        >>> table = evalcore.evaluate([1, 0, 1], [0.9, 0.2, 0.4]).results
        >>> float(table.set_index("metric").loc["recall", "value"])
        0.5
        """
        import pandas as pd

        rows = [row.as_dict() for row in results.rows(self._evaluation)]
        return pd.DataFrame(rows, columns=list(results.KEYS)).astype({"value": float})

    @property
    def findings(self) -> list[Finding]:
        """What to be careful of; each has a `code`, a `message` and a `level`."""
        return findings(self._evaluation)

    @property
    def passed(self) -> bool:
        """Whether everything in `require` holds.

        >>> import evalcore
        >>> evalcore.evaluate([1, 0, 1], [0.9, 0.2, 0.4], require="recall>=0.8").passed
        False
        """
        return all(gate.passed for gate in gates(self._evaluation))

    def assert_passed(self) -> None:
        """Raise an `AssertionError` that names each failed requirement, with its value."""
        __tracebackhide__ = True  # pytest then points at the caller's line
        if failed := failures(self._evaluation):
            raise AssertionError("\n".join(failed))

    def metrics(self, model: str | None = None) -> dict[str, float]:
        """The overall figures of that model, or of the one that decides, as `mlflow.log_metrics`
        takes them. They are of the test rows if there are any. Undefined ones are left out.

        >>> import evalcore
        >>> evalcore.evaluate([1, 0, 1], [0.9, 0.2, 0.4]).metrics()["recall"]
        0.5
        """
        evaluation = self._evaluation
        models = dict.fromkeys(evaluation.about(name)["model"] for name in evaluation.subjects)
        return results.overall(evaluation, self._one(models, model or evaluation.deciding, "model"))

    def value(self, metric: str, model: str | None = None) -> float:
        """One overall figure, on the test rows if there are any, without working out the others.

        >>> import evalcore
        >>> evalcore.evaluate([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1]).value("roc_auc")
        0.75
        """
        evaluation, name = self._evaluation, metric_named(metric, METRICS).name
        subject = self._one(
            dict.fromkeys(evaluation.subjects), model or evaluation.settings.model, "model"
        )
        if evaluation.has_truth:
            if name in STANDARD and "one_class" in evaluation.traits and evaluation.is_measurable:
                figures = standard_figures(evaluation.of(evaluation.reported, subject))
                if name in figures:
                    return figures[name].value
            return evaluation.of(evaluation.reported, subject).value(name)
        every_row = evaluation.all_rows[subject]
        counted = every_row.policy.described() | every_row.figures
        if name not in counted:
            raise InputError(
                f"These rows have no truth, so {name} can't be measured. Choose from "
                f"{', '.join(counted)}; any estimates are in .results."
            )
        return counted[name].value

    @property
    def thresholds(self) -> dict[str, float]:
        """By model or label; with `per_class`, by class; and with `threshold_by`, by group, for the
        model that decides. NaN flags nobody."""
        evaluation = self._evaluation
        for policy in (p for p in evaluation.policies if p.score.name == evaluation.deciding):
            if policy.column:
                return {g: policy.threshold_of(g) for g in groups_of(evaluation, policy.column)}
        policies = [policy for policy in evaluation.policies if policy.adjustable]
        return {name: t for policy in policies for name, t in policy.by_owner.items()}

    @property
    def threshold(self) -> float:
        if len(self.thresholds) != 1 or any(p.column for p in self._evaluation.policies):
            several = f"several, for {phrasing.names(self.thresholds)}. Use .thresholds"
            raise InputError(
                "There is no one threshold: there are "
                f"{several if self.thresholds else 'only predicted classes'}."
            )
        return next(iter(self.thresholds.values()))

    def apply(self, frame: Any, model: str | None = None) -> Any:
        """A copy of a pandas or Polars frame with its decision column, as `evalcore apply` writes
        it.

        Given scores alone, in the shape that `evaluate` had them, it returns the decisions alone.

        >>> import evalcore
        >>> evalcore.evaluate([1, 0], [0.9, 0.2], threshold=0.7).apply([0.8, 0.6]).tolist()
        ['flag', 'clear']
        """
        policies = self._evaluation.deployed(model)
        if not (hasattr(frame, "columns") or isinstance(frame, Mapping)):
            added = apply.decisions_for(self._as_columns(frame, policies), policies)
            return added if len(added) > 1 else next(iter(added.values()))
        added = apply.decisions_for(frame, policies)
        if isinstance(frame, Mapping):
            return {**frame, **added}
        import narwhals as nw

        copy = nw.from_native(frame, eager_only=True)
        copy = copy.rename(
            {name: apply.spare_name(name, copy.columns) for name in added if name in copy.columns}
        )
        if hasattr(frame, "iloc"):
            return copy.to_native().assign(**added)
        backend = nw.get_native_namespace(copy)
        return copy.with_columns(
            nw.new_series(n, v.tolist(), nw.String, backend=backend) for n, v in added.items()
        ).to_native()

    def _as_columns(self, scores: Any, policies: Policies) -> dict[str, Any]:
        evaluation, first = self._evaluation, policies[0].score
        scored = [label for label, _ in evaluation.dataset.columns.class_score]
        classes = self._matrices.get(first.column) or next(iter(self._matrices.values()), None)
        classes = classes or scored or in_order(evaluation.classes)
        reads = [(policy.score.column, policy.score.columns) for policy in policies]
        return as_scores(scores, reads, classes, first.positive)

    def to_sql(
        self, dialect: str = "duckdb", model: str | None = None, exact_names: bool = False
    ) -> str:
        """An expression for the decision column. With several labels, `model` names one.

        `exact_names` keeps the letter case of columns, for a PostgreSQL or Snowflake table that
        was made with its names in quotation marks, as pandas makes them.

        >>> import evalcore
        >>> "'flag'" in evalcore.evaluate([1, 0], [0.9, 0.2]).to_sql("postgres")
        True
        """
        formula = self._policy(model).decision()
        return sql_of(formula, self._evaluation.dataset.head, dialect.lower(), exact_names)

    def to_sklearn(self, fitted: Any, model: str | None = None) -> Any:
        """A `FixedThresholdClassifier` around the fitted model, ready to predict."""
        return as_sklearn(self._policy(model), fitted)

    @property
    def figures(self) -> dict[str, "go.Figure"]:
        """The report's charts, by their titles in lower case: "precision_recall", "roc" and so
        on."""
        import plotly.graph_objects as go

        blocks = (b for section in outline.sections(self._evaluation) for b in section.blocks)
        figures = {}
        for chart in (
            chart for block in blocks if isinstance(block, Charts) for chart in block.charts
        ):
            name = re.sub(r"\W+", "_", chart.title.lower())
            name = next(
                n for n in (name, *(f"{name}_{i}" for i in range(2, 999))) if n not in figures
            )
            figures[name] = go.Figure(chart.draw()).update_layout(
                title_text=style.text(chart.title, 80), margin_t=50, template="plotly_white"
            )
        return figures

    def _one(self, among: Mapping[str, object], name: str | None, what: str) -> str:
        alike = [known for known in among if name is None or key_of(known) == key_of(name)]
        if len(alike) != 1:
            raise InputError(f"Say which {what}, as model=NAME: {phrasing.names(among)}.")
        return alike[0]

    def _policy(self, model: str | None) -> Policy:
        policies = {policy.score.name: policy for policy in self._evaluation.deployed(model)}
        return policies[self._one(policies, model, "label")]

    def _ipython_display_(self) -> None:
        from IPython.display import HTML, display

        display(HTML(self._repr_html_()))
        figures = self.figures
        for name in ("precision_recall", "roc"):
            if name in figures:
                figures[name].show()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a report: .html, .json, .md or .xlsx, or .csv for the threshold table."""
        files.check_destination(Path(path), self._inputs)
        files.write({Path(path): files.render(self._evaluation, Path(path).suffix.lower())})

    def __repr__(self) -> str:
        return as_text(self._evaluation, 'For the rest, call .save("report.html"):')

    def _repr_html_(self) -> str:
        return notebook_html(self._evaluation)

    def rows(
        self, actual: object = None, predicted: object = None, model: str | None = None
    ) -> "pd.DataFrame":
        """The input rows in a cell of the confusion matrix, the most confident first.

        With a side left out, the mistakes along it. They are test rows if there are any.

        >>> import evalcore
        >>> evalcore.evaluate([1, 0, 0], [0.9, 0.6, 0.8]).rows(actual=0, predicted=1).score.tolist()
        [0.8, 0.6]
        """
        evaluation = self._evaluation
        name = self._one(
            dict.fromkeys(evaluation.subjects),
            model or evaluation.deciding,
            evaluation.subject_noun,
        )
        positions = input_rows.of_classes(evaluation, evaluation.reported, name, actual, predicted)
        return input_rows.frame(evaluation.reported.source.table, positions)
