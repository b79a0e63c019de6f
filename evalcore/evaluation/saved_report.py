"""What a JSON report from another day holds, so that its policy can be applied to new data."""

from dataclasses import dataclass, fields
from typing import Any

from evalcore.analysis.distribution import Distribution
from evalcore.analysis.intervals import Estimate, Estimates
from evalcore.options import Columns, Settings
from evalcore.policy.policy import Policy, fixing
from evalcore.reading.table import Table

_OF_THAT_FILE = ("weight", "count", "split", "choose_on", "test_on", "fold", "cluster")


@dataclass(frozen=True, eq=False)
class SavedReport:
    file: str
    constraints: tuple[str, ...]  # that its policy was chosen under, however many reports ago
    rows: float  # in the subset that it was chosen on
    judged_rows: float  # in the one that its results are of
    held: dict[str, bool]  # whether each subject's constraints held there, if they were checked
    settings: Settings
    policies: dict[str, Policy]
    score_kinds: dict[str, str]
    results: dict[tuple[str, str, str | None], Estimate]  # by model or label, metric and average
    overall_rows: list[dict[str, Any]]  # the same results, as the report had them
    distributions: dict[str, Distribution]
    digests: tuple[str | None, ...]  # of the file that it chose on, then of the one it tested on
    pins: tuple[Settings, ...]  # each fixes one policy by hand
    seen_on_test: tuple[Settings, ...]

    def figures(self, name: str, average: str | None = None) -> Estimates:
        return {
            m: e
            for (own, m, mean), e in self.results.items()
            if own == name and mean in (None, average)
        }

    def settings_for(self, table: Table) -> Settings:
        """The settings that apply its policies to this table."""
        names = set(map(str.casefold, table.names))
        roles = [field.name for field in fields(Columns) if field.name not in _OF_THAT_FILE]
        options = {name: getattr(self.settings, name) for name in (*roles, "beta", "cost_unit")}
        for group in (("weight",), ("count",), ("cluster",), ("cost_fp", "cost_fn")):
            values = {name: getattr(self.settings, name) for name in group}
            if all(isinstance(v, float) or str(v).casefold() in names for v in values.values()):
                options |= values
        if self.settings.per_cluster:  # the threshold is for a cluster's score
            options["cluster"] = self.settings.cluster
        return fixing(self.policies.values(), Settings(**options))
