"""Going on from a JSON report of these very files: its options go back into the forms."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, replace

from evalcore.errors import InputError
from evalcore.evaluation.monitoring.saved_report import SavedReport
from evalcore.io.cells.labels import key_of
from evalcore.options import ByHand, ForGoal, Settings, options_of
from evalcore.policy import review
from evalcore.session.forms import mode_of
from evalcore.session.outcome import adjustable, outcome
from evalcore.session.typed import Typed
from evalcore.session.work import OF_A_FORM, Form, Freeze, Work
from evalcore.stats.metrics import METRICS
from evalcore.stats.thresholds.goals import parse_goal

_NOT_SHARED = OF_A_FORM | {f.name for part in (ByHand, ForGoal) for f in fields(part)}


def restored(work: Work, saved: SavedReport) -> Work:
    settings = saved.settings
    given = options_of(settings).keys() - _NOT_SHARED - {"corrections"}
    form = replace(form_of(settings, saved), pins=saved.pins)
    rows = _test_rows(saved)
    seen = tuple(Freeze(form, policies, rows) for policies in saved.seen_on_test)
    if len(saved.digests) > 1:
        seen += (Freeze(form, adjustable(tuple(saved.policies.values())), rows),)
        form = replace(form, freeze=seen[-1])
    options = {name: getattr(settings, name) for name in given}
    work = replace(work, restored=options, seen=work.seen + seen).with_form((None, None), form)
    with suppress(InputError):
        work = _without_what_was_worked_out(work, form, saved)
    return work


def _test_rows(saved: SavedReport) -> tuple[object, ...]:
    settings = saved.settings
    if len(set(saved.digests)) > 1:
        return saved.digests[-1:]
    return settings.split, settings.test_on, settings.split_at


def _without_what_was_worked_out(work: Work, form: Form, saved: SavedReport) -> Work:
    """A report names the deciding model, and leaves out test rows that were still hidden."""
    settings = saved.settings
    if settings.split and not settings.test_on:
        usual = replace(work, restored={**work.restored, "choose_on": None})
        if outcome(usual, None).evaluation.dataset.columns.choose_on == settings.choose_on:
            work = usual
    unnamed = work.with_form((None, None), form.with_options(model=None))
    return unnamed if outcome(unnamed, None).evaluation.deciding == settings.model else work


def form_of(settings: Settings, saved: SavedReport) -> Form:
    options = {name: getattr(settings, name) for name in options_of(settings).keys() & OF_A_FORM}
    columns = {n: options.pop(n) for n in ("cost_fp", "cost_fn") if isinstance(options.get(n), str)}
    originals = {n: p.score.model for n, p in saved.policies.items() if p.score.model != n}
    if settings.model in originals:
        options["model"] = originals[settings.model]
    typed = tuple(_typed(settings, saved))
    reviews = [policy.reviews for policy in saved.policies.values() if review.takes_a_band(policy)]
    form = Form(
        options,
        typed=typed,
        by_hand=frozenset(name for name in settings.fixed if name),
        cost_columns=columns,
        band=True if reviews and all(reviews) else None,
        lower_by_hand=frozenset(
            (chooser, entry.score.name)
            for entry in typed
            for chooser in ("target", "cost", "reviews")
            if entry.handle == review.LOWER
        ),
        model_as_it_is=settings.model in originals.values(),
        overruled=(settings.model, settings.baseline)
        if settings.model and settings.baseline
        else None,
    )
    return _with_its_goal(form, saved) if settings.has_goal else replace(form, by_hand=frozenset())


def _with_its_goal(form: Form, saved: SavedReport) -> Form:
    settings, of_its_kind = saved.settings, next(iter(saved.policies.values())).metrics
    known = {name: m for name, m in METRICS.items() if name != "coverage"} | dict(of_its_kind)
    goal = parse_goal(settings.optimize, settings.subject_to, settings.guarantee, known)
    if mode_of(goal) == "target":
        return replace(
            form, mode="target", target=replace(settings.part(ForGoal), lower_subject_to=None)
        )
    return replace(form, mode=mode_of(goal), limits=goal.constraints)


def _typed(settings: Settings, saved: SavedReport) -> Iterator[Typed]:
    named = {name and key_of(name) for name in settings.fixed}
    for name, policy in saved.policies.items():
        for handle, value in policy.by_handle.items():
            if handle == review.LOWER:
                was_typed = settings.sets_lower(name)
            else:
                was_typed = bool(named & {None, key_of(policy.owner(handle))})
            if was_typed:
                yield Typed(policy.score, saved.file, handle, value)
