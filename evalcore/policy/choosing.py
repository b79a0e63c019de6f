"""Each model's or label's policy, from the settings and the rows for choosing."""

from collections.abc import Mapping
from dataclasses import replace

from evalcore import phrasing
from evalcore.analysis.goals import Goal, parse_goal
from evalcore.analysis.scores import ScoreAnalysis
from evalcore.errors import InputError
from evalcore.options import Columns, Settings
from evalcore.plugins import modules_in
from evalcore.policy import kinds
from evalcore.policy.policy import Choice, Policy
from evalcore.reading.cells.labels import key_of
from evalcore.reading.table import Table

modules_in(kinds)  # so that each is among its parent's subclasses


def goal_of(settings: Settings, kind: type[Policy]) -> Goal | None:
    if not settings.has_goal:
        return None
    return parse_goal(settings.optimize, settings.subject_to, settings.guarantee, kind.metrics)


def choose_policies(
    usual: type[Policy],
    analyses: Mapping[str, ScoreAnalysis],
    settings: Settings,
    columns: Columns,
    table: Table,
) -> dict[str, Choice]:
    if (settings.has_goal or settings.fixed) and not any(a.has_scores for a in analyses.values()):
        raise InputError(
            "Predicted classes alone have no threshold to set. Give the model's scores or its "
            "confidence too.",
            "--score or --confidence-column",
        )
    settings = replace(
        settings, threshold=[(_named(n, analyses), t) for n, t in settings.threshold]
    )
    if settings.has_goal and None in settings.fixed:
        raise InputError("A threshold is either fixed or chosen for a goal. Keep one of the two.")
    choices, fixed = {}, settings.fixed
    for name, analysis in analyses.items():
        kind = next((k for k in usual.__subclasses__() if k.wanted(analysis, settings)), usual)
        goal = goal_of(settings, kind)
        goal = goal if kind.adjustable and name not in fixed else None
        if goal:
            _check_goal(goal, analysis, settings)
        score = kind.score_of(analysis.detector, columns, table)
        try:
            choices[name] = kind.choose(score, analysis, settings, goal)
        except InputError as error:
            if len(analyses) == 1:
                raise
            raise InputError(f"For {phrasing.quoted(name)}: {error}") from None
    return choices


def _named(name: str | None, among: Mapping[str, object]) -> str | None:
    if name is None or name in among:
        return name
    for own in among:
        if key_of(own) == key_of(name):
            return own
    raise InputError(
        f"A threshold was given for {phrasing.quoted(name)}, which is not evaluated. "
        f"Choose from {phrasing.names(among)}."
    )


def _check_goal(goal: Goal, analysis: ScoreAnalysis, settings: Settings) -> None:
    names = {metric.name for metric in goal.metrics}
    if "cost" in names and not settings.costed:
        raise InputError(
            "Choosing by cost needs the cost of a false alarm and of a miss.",
            "--cost-fp and --cost-fn",
        )
    if "net_benefit" in names and not analysis.is_probability:
        raise InputError(
            f"Net benefit needs probabilities, and {phrasing.quoted(analysis.name)} holds other "
            "scores. Choose another metric."
        )
