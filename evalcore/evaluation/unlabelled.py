"""New rows that have no truth yet, beside the report whose policy is at work on them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from evalcore import phrasing
from evalcore.analysis.constraints import parse_constraint
from evalcore.analysis.intervals import undefined
from evalcore.analysis.metrics import METRICS
from evalcore.evaluation.checks import Check
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.findings.scores import scale_changed
from evalcore.evaluation.saved_report import SavedReport
from evalcore.evaluation.watching import Watch, watch
from evalcore.findings import Finding
from evalcore.options import Settings
from evalcore.policy.goals import constraints_for
from evalcore.reading.cells.labels import key_of, labels
from evalcore.reading.roles.profile import profiles
from evalcore.reading.table import Table

_NOT_YET = undefined("the rows have no truth yet, and an estimate never passes")


@dataclass(frozen=True, eq=False)
class Unlabelled:
    table: Table
    saved: SavedReport
    settings: Settings
    files: tuple[str, ...]

    @cached_property
    def watches(self) -> dict[str, Watch]:
        columns = self.settings.columns
        return {
            name: watch(self.table, columns, policy, self.saved)
            for name, policy in self.saved.policies.items()
        }

    def about(self, name: str) -> dict[str, str]:
        (own,) = (d for d in self.saved.decisions if d.get("class", d["model"]) == name)
        return {key: own[key] for key in ("model", "class") if key in own}

    @property
    def checks(self) -> list[Check]:
        """The constraints of the earlier goal that need no truth."""
        rules = [parse_constraint(rule, METRICS) for rule in self.saved.constraints]
        return [
            Check(name, rule, own.counted[rule.metric.name], (own.rows, self.saved.rows))
            for name, own in self.watches.items()
            for rule in constraints_for(rules, name)
            if rule.metric.name in own.counted
        ]

    @property
    def gates(self) -> list[Check]:
        rules = [parse_constraint(rule, METRICS) for rule in self.settings.require]
        return [
            Check(
                name,
                rule,
                own.counted.get(rule.metric.name, _NOT_YET)
                if not rule.of or key_of(rule.of) == key_of(name)
                else _NOT_YET,
            )
            for rule in rules
            for name, own in self.watches.items()
            if not rule.of
            or key_of(rule.of) == key_of(name)
            or key_of(rule.of) not in map(key_of, self.watches)
        ]

    @property
    def findings(self) -> list[Finding]:
        message = (
            f"{phrasing.quoted(self.table.name)} has no truth in "
            f"{phrasing.names(self.saved.settings.truth, 3)}, "
            "so how well the model does can't be measured. If the truth is in another "
            "column, name it."
        )
        noted = [Finding("labels_missing", message), *self.table.findings]
        for name, own in self.watches.items():
            noted += scale_changed(
                name, self.saved.score_kinds[name], own.scores.detector.kind, "earlier report"
            )
        if dropped := self.rows_dropped:
            noted.append(
                Finding(
                    "rows_dropped",
                    f"Left out for want of a score: {phrasing.counted(dropped, 'row')}.",
                )
            )
        missed = (check for check in self.checks if not check.passed)
        return noted + [
            Finding(
                "missed_on_test", f"On the new rows, {check}", "threshold", subject=check.subject
            )
            for check in missed
        ]

    @property
    def rows_dropped(self) -> int:
        scored = min(len(own.scores.detector.scores) for own in self.watches.values())
        return 0 if self.settings.per_cluster else len(self.table) - scored


Reportable = Evaluation | Unlabelled


def lacks_truth(table: Table, saved: SavedReport, truth: Iterable[str]) -> bool:
    """Its columns are absent or empty, and no new one looks like the truth under another name."""
    names, wanted = (
        {name.casefold(): name for name in table.names},
        [name.casefold() for name in truth],
    )
    if wanted != [name.casefold() for name in saved.settings.truth] or not saved.policies:
        return False
    if any(labels(table, names[name]).classes for name in wanted if name in names):
        return False
    known = {name.casefold() for name in (*saved.left_aside, *saved.settings.outputs, *wanted)}
    new = (profiles(table)[name] for key, name in names.items() if key not in known)
    return not any("truth" in c.meanings or ("label" in c.meanings and c.indicator) for c in new)
