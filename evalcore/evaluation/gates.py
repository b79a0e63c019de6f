"""Requirements on the table of results, which decide the command's exit status."""

from evalcore import phrasing
from evalcore.analysis.constraints import Constraint, parse_constraint
from evalcore.analysis.intervals import undefined
from evalcore.analysis.metrics import METRICS
from evalcore.errors import InputError
from evalcore.evaluation.checks import Check
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.results import Row, rows
from evalcore.reading.cells.labels import key_of

_PARTS = ("average", "class")


def gates(evaluation: Evaluation) -> list[Check]:
    """Each requirement must hold for every model, on the test rows if there are any."""
    constraints = [parse_constraint(text, METRICS) for text in evaluation.settings.require]
    checks = []
    for constraint in constraints:
        same_metric = [
            row
            for row in rows(evaluation)
            if row.metric == constraint.metric.name
            and row.about["split"] == evaluation.judged.name
            and not row.about.keys() & {"segment", "versus"}
            and ("prevalence" not in row.about or row.metric == "alerts_per_1000")
        ]
        values = {row.about["model"]: row.estimate for row in _named(constraint, same_metric)}
        absent = undefined("this model has no such result")
        checks += [
            Check(model, constraint, values.get(model, absent)) for model in evaluation.models
        ]
    return checks


def _named(constraint: Constraint, same_metric: list[Row]) -> list[Row]:
    """The rows for the class or average in the brackets, or the overall ones."""
    if constraint.of is None:
        matching = [row for row in same_metric if not row.about.keys() & {"class", "average"}]
    else:
        said, _, rest = constraint.of.partition("=")
        keys, name = ((said,), rest) if said in _PARTS and rest else (_PARTS, constraint.of)
        matching = [
            row
            for row in same_metric
            if any(key in row.about and key_of(row.about[key]) == key_of(name) for key in keys)
        ]
        if len({"class" in row.about for row in matching}) > 1:
            metric = constraint.metric.name
            raise InputError(
                f"{phrasing.quoted(name)} is both a class and an average. Write "
                f"{metric}[class={name}] or {metric}[average={name}]."
            )
    if not matching:
        raise _no_such_result(constraint, same_metric)
    return matching


def _no_such_result(constraint: Constraint, same_metric: list[Row]) -> InputError:
    name = constraint.metric.name
    parts = list(dict.fromkeys(row.about.get(key) for key in _PARTS for row in same_metric))
    forms = [
        name if part is None else f"{name}[{part}]"
        for part in parts
        if part is not None or len(parts) == 1
    ]
    if not forms:
        return InputError(
            f"These results have no {name}, so it can't be required. Require another metric."
        )
    return InputError(
        f"Say which {name} is required: {phrasing.listed(forms, 6).replace(' and ', ' or ')}."
    )
