"""Options that need another option, or that don't go together."""

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.evaluation.monitoring.all_rows import COUNTED
from evalcore.options import Settings
from evalcore.stats.metrics import METRICS
from evalcore.stats.thresholds.constraints import parse_constraint, parse_gate


def require_consistent(settings: Settings, one_class: bool) -> None:
    """`one_class` says that a threshold flags rows, where otherwise it lets a model abstain."""
    _of_costs(settings)
    if settings.match and not settings.baseline:
        raise InputError("There is no baseline to match. Name the model in use.", "--baseline NAME")
    if settings.match and not one_class:
        raise InputError(
            "Matching is for one class against the rest. Name the class.", "--positive CLASS"
        )
    if settings.threshold_by and not one_class:
        raise InputError(
            "A threshold for each group is for one class against the rest. Name the class.",
            "--positive CLASS",
        )
    has_band = settings.lower_threshold or settings.lower_subject_to
    reviews = any(parse_gate(rule).metric.name == "reviewed" for rule in settings.subject_to)
    if settings.threshold_by and (has_band or reviews or settings.cost_review is not None):
        raise InputError(
            "A band for review doesn't go with a threshold for each group. Keep one of the two. A "
            "least number of alerts is written like flagged[country=*]>=50."
        )
    if settings.min_confidence is not None and one_class:
        raise InputError(
            "Abstaining is for files with more than two classes; this one has a threshold.",
            "--threshold",
        )


def _of_costs(settings: Settings) -> None:
    if (settings.cost_fp is None) != (settings.cost_fn is None):
        raise InputError(
            "Costs come as a pair: one for a false positive and one for a false negative.",
            "both --cost-fp and --cost-fn",
        )
    reviews, of_right = settings.cost_review is not None, settings.cost_tp or settings.cost_tn
    if (reviews or of_right) and not settings.costed:
        what = "A review's cost" if reviews else "The cost of a right decision"
        raise InputError(
            f"{what} goes with those of a false positive and a false negative.",
            "--cost-fp and --cost-fn",
        )
    if of_right and (reviews or settings.lower_threshold or settings.lower_subject_to):
        raise InputError(
            "A band for review takes no costs of right decisions. Subtract them from those "
            "of the errors."
        )


def require_no_need_of_every_truth(settings: Settings) -> None:
    """For rows of which some are unknown."""
    needs = {
        "choosing a threshold for a goal": settings.has_goal or settings.lower_subject_to,
        "a release review": settings.baseline,
        "another prevalence": settings.prevalence,
        "recalibrating": settings.recalibrate,
        "the search for weak spots": settings.find_slices,
    }
    for what in (what for what, is_asked in needs.items() if is_asked):
        raise InputError(
            f"No label stands for some of the rows, so {what} is not possible. Label a random "
            "sample of those, or say what a row without a truth means.",
            "--unlabelled negative or --unlabelled drop",
        )


def require_no_total_of_some_rows(settings: Settings, share_left_out: float) -> None:
    """A limit on a count or a cost would be met too easily by the labelled rows alone."""
    of_goal = [
        parse_constraint(r, METRICS) for r in settings.subject_to + settings.lower_subject_to
    ]
    of_goal = [limit for limit in of_goal if limit.metric.name != "flagged"]  # it counts every row
    gates = map(parse_gate, settings.require + settings.require_interval)
    of_gates = [gate for gate in gates if gate.metric.name not in COUNTED and not gate.relative]
    for limit in (limit for limit in (*of_goal, *of_gates) if limit.metric.kind == "amount"):
        raise InputError(
            f"{phrasing.percent(share_left_out)} of the rows have no truth. Is the limit "
            f"{phrasing.quoted(limit.text)} for all the rows, or only for those that have one? "
            "Say what a row without a truth stands for.",
            "--unlabelled estimate or --unlabelled drop",
        )
