"""What a person's work comes to, by the command's own function.

An option that doesn't fit the present data waits, and is in force again when it does.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any

from evalcore import phrasing
from evalcore.caching import cached
from evalcore.errors import InputError, Question
from evalcore.evaluation.comparison.release import with_verdict
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.gates.requirements import gates
from evalcore.loading.baselines import baseline_in
from evalcore.loading.entry import requested
from evalcore.loading.file import File
from evalcore.loading.file_sets import FileSet, Role
from evalcore.options import Reading, Settings
from evalcore.policy.policy import Policies
from evalcore.session import form_options
from evalcore.session.typed import Typed, file_of, scale_of, unrecalibrated
from evalcore.session.work import COSTS, Form, FormKey, Work

# The options that say how to read the files, in the groups in which they wait.
_OF_THE_FILES = {
    "The reading of the test file": ("test_reading", "test_column"),
    "The filter on the rows": ("where",),
    "What a row without a truth stands for": ("unlabelled", "sampling_probability"),
    "The date of the split": ("split_at",),
    "The choice of the test rows": ("test_on",),
    "The split": ("split", "choose_on", "test_on"),
    "The way that the files are joined": ("id", "model_column", "stack"),
    "The column of dates": ("time",),
    "The column of folds": ("fold",),
    "The column of clusters": ("cluster", "per_cluster"),
    "The column of weights or counts": ("weight", "count"),
    "A column to ignore": ("ignore_column",),
    "The order of the grades": ("ordered", "class_order"),
    "The choice of the raters": ("rater",),
    "The positive class": ("positive",),
    "The choice of the scores": (
        *("score", "class_score", "pred", "confidence_column", "score_kind", "missing_score"),
        *("lower_is_positive", "of_other_class", "map_prediction"),
    ),
    "The choice of the truth": ("truth", "label_separator"),
}
_LATER = ("by", "intersect", "period", "find_slices")


@dataclass(frozen=True)
class Waiting:
    what: str
    reason: str
    options: tuple[str, ...] = ()  # or the fields of a `Form`
    typed: Typed | None = None


@dataclass(frozen=True, eq=False)
class Outcome:
    evaluation: Evaluation
    start: Evaluation  # with the policies that hold while no threshold or goal is set
    waiting: tuple[Waiting, ...]

    def waits(self, *options: str) -> Waiting | None:
        return next((w for w in self.waiting if not set(w.options).isdisjoint(options)), None)


@dataclass
class _InForce:
    """The options so far. Each group joins them, or waits."""

    files: FileSet
    options: dict[str, Any]
    evaluation: Evaluation
    waiting: list[Waiting] = field(default_factory=list)

    def add(self, what: str, options: dict[str, Any], *names: str) -> None:
        every = {n: v for n, v in (self.options | options).items() if v or v == 0}
        if every == self.options:
            return
        try:
            evaluation = requested(self.files, every)
            gates(evaluation)
        except InputError as error:
            self.waiting.append(Waiting(what, error.message, names or tuple(options)))
        else:
            self.options, self.evaluation = every, evaluation


def file_with(work: Work, role: Role) -> File | None:
    roles = work.files.roles(Settings(**work.said))
    return next((file for file, held in roles.items() if held is role), None)


def file_options(work: Work) -> dict[str, Any]:
    """What was said of the first file's layout is not said of the test file's."""
    said = work.said
    automatic = {name: "" for name in vars(Reading()) if work.options.get(name) is not None}
    if automatic and file_with(work, Role.TEST):
        said["test_reading"] = automatic | dict(said.get("test_reading") or ())
    return said


def form_key(work: Work, focus: str | None) -> FormKey:
    """With an earlier report, the forms start anew from its policy."""
    return None if focus else file_with(work, Role.EARLIER), focus


@cached(3)
def outcome(work: Work, focus: str | None = None) -> Outcome:
    """It raises if the files don't open."""
    form = work.forms.get(form_key(work, focus), Form())
    force = _against_the_rest(work, focus) if focus else _opened(work)
    force.add("Each corrected label", {"corrections": work.corrections})
    if not force.evaluation.has_truth:
        force.add("The choice of a model", _picked(form.options, "model"))
        _add_groups(force, {**work.said, **form.options})
        return Outcome(force.evaluation, force.evaluation, tuple(force.waiting))
    if not focus:
        force.add("The threshold in use", _picked(work.sample_form, "threshold"))
    _add_analyses(force, work, form)
    _add_baseline(force, work, form)
    start = force.evaluation
    _add_policy(force, form)
    force.add("Each requirement", _picked(form.options, "require", "require_interval"))
    evaluation = _with_its_model(force, form, lambda whole: _on_screen(whole, work, form))
    return Outcome(evaluation, start, (*force.waiting, *_thresholds_without_a_score(form, start)))


def _opened(work: Work) -> _InForce:
    """With as few of the groups left waiting as it takes."""
    said = {n: v for n, v in file_options(work).items() if (v or v == 0) and n not in _LATER}
    try:
        return _InForce(work.files, said, requested(work.files, said))
    except Question:
        raise
    except InputError as error:
        groups = [what for what, names in _OF_THE_FILES.items() if said.keys() & set(names)]
        for left in itertools.chain(*(itertools.combinations(groups, n) for n in (1, 2))):
            names = {name for what in left for name in _OF_THE_FILES[what]}
            rest = {name: value for name, value in said.items() if name not in names}
            with suppress(InputError):
                waiting = [Waiting(what, error.message, _OF_THE_FILES[what]) for what in left]
                return _InForce(work.files, rest, requested(work.files, rest), waiting)
        raise


def _against_the_rest(work: Work, positive: str) -> _InForce:
    whole, files = outcome(work, None).evaluation, _without_reports(work.files)
    options = {f.name: getattr(whole.settings, f.name) for f in fields(whole.settings.reading)}
    options |= _picked(work.said, "title", "as_of", "notes", "split_notes", "include_rows", "seed")
    options |= _picked(vars(whole.settings), "test_reading", "test_column")
    options |= vars(replace(whole.dataset.columns, positive=positive))
    return _InForce(files, options, requested(files, options))


@cached(1)
def _without_reports(files: FileSet) -> FileSet:
    """An earlier report's policy is for all the classes."""
    reports = {file: Role.UNUSED for file in files.files if file.is_report}
    return replace(files, said={**files.said, **reports})


def _picked(options: Any, *names: str) -> dict[str, Any]:
    return {name: options.get(name) for name in names}


def _add_groups(force: _InForce, said: Mapping[str, Any]) -> None:
    force.add("Splitting the results by group", _picked(said, "by"))
    by = force.evaluation.settings.by
    force.add("Crossing the groups", {"intersect": len(by) > 1 and said.get("intersect")})
    force.add(
        "The period", {"period": force.evaluation.dataset.columns.time and said.get("period")}
    )


def _add_analyses(force: _InForce, work: Work, form: Form) -> None:
    said = {**work.said, **form.options}
    force.add("The recalibration", _picked(said, "recalibrate", "calibration_map"))
    force.add("Flagging by expected loss", _picked(said, "scale_by"))
    _add_groups(force, said)
    named, segmented_by = dict(said.get("reference") or ()), force.evaluation.settings.segmented_by
    force.add(
        "The reference group", {"reference": {c: named[c] for c in named if c in segmented_by}}
    )
    force.add("The search for weak spots", _picked(said, "find_slices"))
    force.add("The partial AUC", _picked(said, "max_fpr"))
    if not (form.mode == "cost" and force.evaluation.settings.costed) or any(
        form.cost_columns.get(name) or form.options.get(name) is not None for name in COSTS
    ):
        force.add("Each cost", form_options.costs(form), *COSTS)
    force.add("The other prevalence", _picked(said, "prevalence", "beta"))
    force.add("A threshold for each class", _picked(said, "per_class"))
    force.add("A threshold for each group", _picked(said, "threshold_by"))
    force.add("The report's policy", _picked(said, "policy"))


def _add_baseline(force: _InForce, work: Work, form: Form) -> None:
    baseline: Any = form.options.get("baseline")
    if report := file_with(work, Role.BASELINE):
        named = None
        with suppress(InputError):
            named = baseline_in(force.evaluation, report.report)[0]
        baseline = report.report if form.options.get("baseline", named) == named else baseline
    force.add("The baseline", {"baseline": baseline})


def _add_policy(force: _InForce, form: Form) -> None:
    start = force.evaluation
    force.add("The threshold", form_options.thresholds(form, start), "typed")
    if form.mode != "hand":
        force.add("The goal", form_options.thresholds(form, start, with_goal=True), "mode")
    if start.baseline and (match := form.options.get("match")):
        options = form_options.thresholds(form, start, force.evaluation.settings.has_goal, True)
        force.add("Matching the baseline", options | {"match": match}, "match")
    options, lowered = form_options.band(form, start, force.evaluation)
    force.add("The band for review", options, "band")
    if lowered:
        reason = "It lies beyond the threshold, so nobody is reviewed."
        force.waiting.append(
            Waiting(f"The lower threshold for {phrasing.names(lowered, 2)}", reason)
        )


def _with_its_model(
    force: _InForce, form: Form, on_screen: Callable[[Evaluation], Evaluation]
) -> Evaluation:
    unnamed = on_screen(force.evaluation)
    model = form_options.model(form, unnamed)
    if model is None or unnamed.models == [model]:
        return unnamed
    what = f"Letting {phrasing.quoted(model)} decide"
    if model in unnamed.worse and form.overruled != (model, unnamed.baseline):
        reason = "The release review finds it worse than the baseline."
        force.waiting.append(Waiting(what, reason, ("model",)))
        return unnamed
    force.add(what, {"model": model})
    return on_screen(force.evaluation)


def _on_screen(evaluation: Evaluation, work: Work, form: Form) -> Evaluation:
    """The test rows show only while the policies are those that were frozen."""
    now, rows, freeze = adjustable(evaluation.policies), test_rows(evaluation), form.freeze
    seen = dict.fromkeys(look.policies for look in work.seen if look.test_rows == rows)
    scores = {(name, scale_of(score)): score for name, score in evaluation.scores.items()}
    pins = [(pin, scores.get((pin.score.name, scale_of(pin.score)))) for pin in form.pins]
    shown = replace(
        evaluation,
        hide_test=freeze is None or (freeze.policies, freeze.test_rows) != (now, rows),
        seen_on_test=tuple(policies for policies in seen if policies and policies != now),
        pins=tuple(replace(pin, score=score) for pin, score in pins if score),
    )
    return with_verdict(shown)


def adjustable(policies: Policies) -> Policies:
    return tuple(policy for policy in policies if policy.adjustable)


def test_rows(evaluation: Evaluation) -> tuple[object, ...]:
    dataset, columns = evaluation.dataset, evaluation.dataset.columns
    if dataset.test_table is not None:
        return (dataset.test_table.sha256,)
    return columns.split, columns.test_on, columns.split_at


def _thresholds_without_a_score(form: Form, evaluation: Evaluation) -> Iterator[Waiting]:
    file = file_of(evaluation)
    scores = [*evaluation.scores.values(), *map(unrecalibrated, evaluation.scores.values())]
    for entry in form.typed:
        in_use = form.mode == "hand" or entry.score.name in form.by_hand
        if in_use and not any(entry.is_for(score, file) for score in scores):
            reason = f"It was set on {entry.score.words.rstrip(',')}, as that was read then."
            yield Waiting(str(entry), reason, typed=entry)
