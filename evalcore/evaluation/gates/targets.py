"""The results that a gate's brackets name: a class, an average, or groups of rows."""

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.folds import POOLED
from evalcore.evaluation.results import Row
from evalcore.io.cells.labels import key_of
from evalcore.stats.thresholds.constraints import Constraint

_GROUPS = {"segment", "fold", "period", "decile"}


_PARTS = ("average", "class")


def groups_named(
    evaluation: Evaluation, constraint: Constraint, table: list[Row]
) -> tuple[dict[str, list[Row]], str | None]:
    """The rows of each group that the brackets name, and what else the brackets say."""
    judgement = [row for row in table if row.about["split"] == evaluation.judged_split]
    overall = [row for row in judgement if not row.about.keys() & _GROUPS]
    parts = {key_of(row.about[key]) for row in overall for key in _PARTS if key in row.about}
    if _names_no_group(constraint.of, parts):
        return {"": overall}, constraint.of
    rest, _, group = (part.strip() for part in (constraint.of or "").rpartition(";"))
    if group == POOLED:
        return {" across the folds": [r for r in table if r.about["split"] == POOLED]}, rest or None
    of_folds = [row for row in table if "fold" in row.about] if evaluation.tested else []
    if groups := _rows_by_group([*judgement, *of_folds], group, parts):
        return groups, rest or None
    return {"": overall}, constraint.of


def names_a_group(constraint: Constraint, table: list[Row]) -> bool:
    subjects = {key_of(row.about.get("class", row.about["model"])) for row in table}
    has_groups = any(row.about.keys() & _GROUPS for row in table)
    return has_groups and not _names_no_group(constraint.of, subjects)


def _names_no_group(brackets: str | None, parts: set[str]) -> bool:
    if not brackets or key_of(brackets) in parts:
        return True
    return brackets.partition("=")[0] in _PARTS and ";" not in brackets


def _rows_by_group(table: list[Row], group: str, parts: set[str]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    offered: dict[str, None] = {}
    for row in table:
        for key in row.about.keys() & _GROUPS:
            column, value = row.about.get("by", key), row.about[key]
            offered[f"{column}={value}"] = None
            spellings = (value, *(f"{c}={v}" for c in (column, key) for v in (value, "*")))
            if key_of(group) in map(key_of, spellings):
                groups.setdefault(f" in {column} {phrasing.quoted(value)}", []).append(row)
    missing = f"These results have no group {phrasing.quoted(group)}."
    if not groups and offered:
        raise InputError(
            f"{missing} Choose from {phrasing.listed([*sorted(parts), *offered], 12)}."
        )
    if not groups and "=" in group and not parts:
        raise InputError(missing, "--by COLUMN")
    return groups


def parts_named(constraint: Constraint, same_metric: list[Row]) -> list[Row]:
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
    return InputError(f"Say which {name} is required: {phrasing.listed(forms, 6, 'or')}.")
