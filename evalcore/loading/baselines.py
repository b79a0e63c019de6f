"""The model in use in a release review, from its report."""

from dataclasses import replace
from pathlib import PurePath

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.monitoring.comparability import require_same_scale_as
from evalcore.evaluation.monitoring.saved_report import SavedReport
from evalcore.options import Settings
from evalcore.policy.apply import of_model
from evalcore.policy.policy import Policy, Request
from evalcore.policy.recalibration import SUFFIX


def baseline_in(evaluation: Evaluation, saved: SavedReport) -> tuple[str, Policy]:
    """The report's model is the one here with its name, or with the name of its file."""
    recalibrated = [name for name, p in saved.policies.items() if p.score.recalibration]
    model = saved.settings.model or (recalibrated[0] if len(recalibrated) == 1 else None)
    (live,) = of_model(saved.policies, model, False, "a report made with --model")
    names = (live.score.model, PurePath(saved.file.removesuffix(".gz")).stem)
    name = next((name for name in names if name in evaluation.scores), None)
    if name is None:
        raise InputError(
            f"{phrasing.quoted(saved.name)} is on {phrasing.quoted(live.score.model)} of "
            f"{phrasing.quoted(saved.file)}, and the models here are "
            f"{phrasing.names(evaluation.models)}. Give that model's column or file its name.",
            f"--baseline NAME --threshold NAME={phrasing.exact(live.threshold)}"
            if live.score.is_as_stored and len(live.handles) == 1
            else None,
        )
    return name + SUFFIX * bool(live.score.recalibration), live


def with_its_score(settings: Settings, name: str, live: Policy) -> Settings:
    """With the options that give the baseline, and it alone, its recalibration and its amount."""
    score = live.score
    maps = {name: str(score.recalibration)} if score.recalibration else {}
    scale_by = settings.scale_by or (score.scale_by and f"{name}={score.scale_by}")
    return replace(
        settings, calibration_map=maps | dict(settings.calibration_map), scale_by=scale_by
    )


def with_baseline_from(evaluation: Evaluation, saved: SavedReport) -> Request:
    """It keeps the report's policy, unless it is given a threshold by name."""
    name, live = baseline_in(evaluation, saved)
    request, score = evaluation.request.with_options(baseline=name), evaluation.scores[name]
    if name in evaluation.settings.fixed:
        return request
    if not live.score.is_read_like(score):
        raise InputError(
            f"The threshold in {phrasing.quoted(saved.name)} is for {live.score.words}, which was "
            "read with another positive class, direction or amount than "
            f"{phrasing.quoted(name)} is here. Give the options that the report was made with."
        )
    require_same_scale_as(live.score, score, evaluation.dataset.table, "The baseline's")
    return request.holding(replace(live, score=score))
