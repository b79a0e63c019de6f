"""Columns that look as if they had a role, and don't have it. The pages offer these."""

from collections.abc import Iterator
from dataclasses import dataclass

from evalcore import phrasing
from evalcore.caching import cached
from evalcore.columns.roles import ROLES, Role, context_columns
from evalcore.columns.rules import recognisers
from evalcore.findings import Finding
from evalcore.io.cells import vocabulary
from evalcore.io.profile import Profile, profiles
from evalcore.io.table import Table
from evalcore.options import Columns


@dataclass(frozen=True)
class Proposal:
    column: str
    role: Role


def proposals(table: Table, columns: Columns) -> list[Proposal]:
    used = {*columns.truth, *columns.outputs, *context_columns(columns)}
    free = [c for c in profiles(table).values() if c.name not in used and not c.prose]
    found = [Proposal(column.name, role) for column in free if (role := likely_role(column))]
    if not columns.fold and all(proposal.role.option != "fold" for proposal in found):
        # Only in cross-validation does a row number that repeats mean the same case.
        found = [p for p in found if not vocabulary.hints(p.column, "row_number")]
    return [proposal for proposal in found if not proposal.role.held(columns)]


@cached(1)
def likely_role(column: Profile) -> Role | None:
    return next((r for r in ROLES.values() if r.recognises and r.recognises(column)), None)


def offered(table: Table, columns: Columns, option: str) -> list[str]:
    return [
        proposal.column for proposal in proposals(table, columns) if proposal.role.option == option
    ]


def proposal_findings(table: Table, columns: Columns) -> Iterator[Finding]:
    for column in filter(columns.may_have_a_role, offered(table, columns, "time")):
        message = (
            f"Column {phrasing.quoted(column)} holds dates, which can show whether the results "
            "change over time. Name it as the time."
        )
        yield Finding("dates_unused", message, level="note")
    for column in filter(columns.may_have_a_role, offered(table, columns, "cluster")):
        if not recognisers.ids(profiles(table)[column]):
            message = (
                f"Rows with the same {phrasing.quoted(column)} have one score and one truth. If "
                "they are copies of one case, the intervals are too narrow: name it as the cluster."
            )
            yield Finding("rows_repeated", message)
