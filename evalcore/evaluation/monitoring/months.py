"""One report's entry in a history. The JSON report is the only store."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from evalcore.policy.storage import restored, stored
from evalcore.stats.distribution import Distribution
from evalcore.stats.intervals import Estimate, Estimates


@dataclass(frozen=True)
class Month:
    file: str
    rows: float
    results: list[dict[str, Any]]  # headline rows, as in the table of results
    population_stability_index: float | None  # against the reference
    reference: bool  # a policy was chosen on these rows
    estimated: bool  # its figures were not measured on labels
    policy: str
    fingerprint: str  # of the scores, which stay the same when the labels arrive
    scores: Distribution | None = None  # a reference keeps them
    as_of: str | None = None  # the name that it was given
    ids: str | None = None  # a fingerprint of the rows' ids, if they have any
    labels: str | None = None  # and of their labels
    labelled: float | None = None  # how many rows have one
    whole_policy: dict[str, Any] | None = None  # as `policies` has it

    @property
    def name(self) -> str:
        return self.as_of or self.file

    def figure(self, metric: str) -> Estimate:
        row = next((row for row in self.results if row["metric"] == metric), {})
        value = row.get("value")
        return Estimate(
            math.nan if value is None else value, row.get("low"), row.get("high"), row.get("method")
        )

    @property
    def figures(self) -> Estimates:
        return {row["metric"]: self.figure(row["metric"]) for row in self.results}

    @property
    def subject(self) -> str | None:
        """The model or label that its results are of."""
        return next((row.get("class", row.get("model")) for row in self.results), None)

    def as_dict(self) -> dict[str, Any]:
        always = "population_stability_index"
        return {k: v for k, v in asdict(self).items() if v is not None or k == always}

    @classmethod
    def from_dict(cls, entry: dict[str, Any]) -> "Month":
        scores, index = entry.get("scores"), entry["population_stability_index"]
        as_of, ids, labels = (entry.get(k) and str(entry[k]) for k in ("as_of", "ids", "labels"))
        results = [
            row
            | {"metric": str(row["metric"])}
            | {key: float(row[key]) for key in ("value", "low", "high") if row.get(key) is not None}
            for row in entry["results"]
        ]

        return cls(
            str(entry["file"]),
            float(entry["rows"]),
            results,
            None if index is None else float(index),
            bool(entry["reference"]),
            bool(entry["estimated"]),
            str(entry["policy"]),
            str(entry["fingerprint"]),
            scores and Distribution.from_dict(scores, entry["rows"]),
            as_of,
            ids,
            labels,
            None if entry.get("labelled") is None else float(entry["labelled"]),
            entry.get("whole_policy") and stored(restored(entry["whole_policy"])),
        )


HEADLINE = (
    "recall",
    "precision",
    "fpr",
    "flagged_share",
    "coverage",
    "accuracy",
    "kappa_quadratic",
    "f1",
    "roc_auc",
    "prevalence",
)


def headline_rows(rows: Iterable[dict[str, Any]], subject: str) -> list[dict[str, Any]]:
    """Of a metric that is given twice, the later row stays."""
    kept = {
        row["metric"]: {key: value for key, value in row.items() if key not in ("split", "reason")}
        for row in rows
        if row["metric"] in HEADLINE
        and row.get("class", row["model"]) == subject
        and row.get("average") in (None, "macro")
    }
    return list(kept.values())
