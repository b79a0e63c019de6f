"""What there is to say of a reading once it is settled."""

from collections.abc import Iterator

from evalcore import phrasing
from evalcore.columns.resolver import Resolution
from evalcore.columns.rules.confidence import confidence_findings
from evalcore.columns.rules.mismatch import mismatch_findings
from evalcore.columns.rules.proposals import proposal_findings
from evalcore.columns.rules.score_kinds import kind_findings
from evalcore.columns.rules.truth_columns import is_prediction
from evalcore.findings import Finding
from evalcore.io.profile import Profile, profiles
from evalcore.io.table import Table
from evalcore.options import Columns


def remarks(table: Table, resolution: Resolution) -> list[Finding]:
    columns, profiled = resolution.columns, profiles(table)
    preds = [c for c in profiled.values() if is_prediction(c) and c.name not in columns.score]
    found = [f for name in columns.score[:3] for f in confidence_findings(profiled[name], preds)]
    if resolution.reasons.keys() & {"score", "class_score", "pred"}:
        found += _of_unused_outputs(profiled, columns)
    return [
        *found,
        *proposal_findings(table, columns),
        *mismatch_findings(table, columns, "map_prediction" in resolution.reasons),
        *kind_findings(columns),
    ]


def _of_unused_outputs(profiled: dict[str, Profile], columns: Columns) -> Iterator[Finding]:
    used = {*columns.truth, *columns.outputs, columns.sampling_probability}
    idle = [
        c
        for c in profiled.values()
        if c.name not in used and not c.bystander and not columns.ignores(c.name)
    ]
    # A score that was taken for its values alone may have a rival on another scale.
    unnamed = bool(columns.score) and not any(profiled[name].meanings for name in columns.score)
    spare = [
        c.name
        for c in idle
        if is_prediction(c) or (c.scored and c.numeric) or (unnamed and c.fractional)
    ]
    if spare:
        message = (
            f"Not used: {phrasing.names(spare)}. Add a column as a score or a prediction to "
            "evaluate it too."
        )
        yield Finding("columns_unused", message, level="note")
