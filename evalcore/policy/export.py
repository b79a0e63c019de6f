"""Policies as code to take home. Each gives the counts shown, exactly."""

from collections.abc import Sequence

from evalcore.policy.expression import Expression, identifier
from evalcore.policy.policy import Policy


def as_python(policies: Sequence[Policy]) -> str:
    lines = (f"df[{name!r}] = {rule.python}" for name, rule in _columns(policies).items())
    remark = '# Read a CSV with float_precision="round_trip", or a score at the threshold may slip'
    return "\n".join([f"{remark} below it.", *lines])


def as_sql(policies: Sequence[Policy]) -> str:
    added = (f"{rule.sql} AS {identifier(name)}" for name, rule in _columns(policies).items())
    return "SELECT " + ",\n       ".join(["*", *added]) + "\nFROM predictions;"


def _columns(policies: Sequence[Policy]) -> dict[str, Expression]:
    return {p.action + f"_{p.score.name}" * (len(policies) > 1): p.expression() for p in policies}
