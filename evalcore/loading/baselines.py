"""The model in use in a release review, from its report."""

from dataclasses import replace
from pathlib import PurePath

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.evaluation.comparability import require_same_scale_as
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.saved_report import SavedReport
from evalcore.policy.apply import of_model
from evalcore.policy.policy import Policy, Request


def baseline_in(evaluation: Evaluation, saved: SavedReport) -> tuple[str, Policy]:
    """The report's model is the one here with its name, or with the name of its file."""
    (live,) = of_model(saved.policies, saved.settings.model, False, "a report made with --model")
    names = (live.score.name, PurePath(saved.file.removesuffix(".gz")).stem)
    name = next((name for name in names if name in evaluation.scores), None)
    if name is None:
        raise InputError(
            f"{phrasing.quoted(saved.name)} is on {phrasing.quoted(live.score.name)} of "
            f"{phrasing.quoted(saved.file)}, and the models here are "
            f"{phrasing.names(evaluation.models)}. Name the model in use, with its threshold.",
            f"--baseline NAME --threshold NAME={phrasing.exact(live.threshold)}",
        )
    return name, live


def with_baseline_from(evaluation: Evaluation, saved: SavedReport) -> Request:
    """It keeps the report's policy, unless it is given a threshold by name."""
    name, live = baseline_in(evaluation, saved)
    request, score = evaluation.request.with_options(baseline=name), evaluation.scores[name]
    if name in evaluation.settings.fixed:
        return request
    if not live.score.is_read_like(score):
        raise InputError(
            f"The threshold in {phrasing.quoted(saved.name)} is for {live.score.words}, which was "
            "read with another positive class, direction, recalibration or amount than "
            f"{phrasing.quoted(name)} is here. Give the options that the report was made with."
        )
    require_same_scale_as(live.score, score, evaluation.dataset.table, "The baseline's")
    return request.holding(replace(live, score=score))
