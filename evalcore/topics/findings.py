"""All the findings of an evaluation, in the order in which they are shown."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from evalcore.caching import cached
from evalcore.evaluation.evaluation import Evaluation
from evalcore.findings import Finding
from evalcore.topics.registry import FINDINGS, entries_for

_MOST_OF_A_KIND = 6


def findings(evaluation: Evaluation, subject: str | None = None) -> list[Finding]:
    """With a subject, those about other models or labels are left out."""
    return _trimmed(f for f in _all(evaluation) if subject is None or f.subject in (None, subject))


@cached()
def _all(evaluation: Evaluation) -> list[Finding]:
    found = (f for entry in entries_for(evaluation, FINDINGS) for f in entry.build(evaluation))
    is_told = len(evaluation.subsets) == 1 and _all_unlabelled(evaluation)
    kept = [finding for finding in found if not (is_told and finding.code == "rows_dropped")]
    return [finding.with_cells() for finding in kept] if evaluation.settings.include_rows else kept


def _all_unlabelled(evaluation: Evaluation) -> bool:
    """Then `labels_missing` tells of every dropped row."""
    source, is_told = evaluation.reported.source, evaluation.many_unlabelled and evaluation.all_rows
    return bool(is_told) and source.blanks.treatment == "drop" and len(source.missing) == 1


def _trimmed(noted: Iterable[Finding]) -> list[Finding]:
    """Warnings first, and only a few of each kind: 300 labels can share one fault."""
    kept, seen = [], Counter[str]()
    distinct = list({(finding.code, finding.message): finding for finding in noted}.values())
    totals = Counter(finding.code for finding in distinct)
    for finding in distinct:
        seen[finding.code] += 1
        more = totals[finding.code] - _MOST_OF_A_KIND
        if seen[finding.code] == _MOST_OF_A_KIND and more:
            kept.append(replace(finding, message=f"{finding.message} {more:,} more are like this."))
        elif seen[finding.code] <= _MOST_OF_A_KIND:
            kept.append(finding)
    return sorted(kept, key=lambda finding: finding.level != "warning")
