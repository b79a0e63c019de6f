"""Saying how the files are read and what their columns are. Only what is said is kept."""

from dataclasses import replace
from typing import Any

from evalcore import phrasing
from evalcore.columns.roles import JOINING, ROLES, Role
from evalcore.columns.rules.class_columns import families
from evalcore.errors import Answer, Question
from evalcore.evaluation.ambiguity.certainties import Default
from evalcore.io.cells.labels import key_of, labels
from evalcore.io.profile import profiles
from evalcore.io.table import Table
from evalcore.options import OPTIONS, Columns, Settings
from evalcore.session import uploads
from evalcore.session.state import Draft, Session

_ASSIGNED = {option: role for option, role in ROLES.items() if option not in JOINING}
_TURNS = ("lower_is_positive", "of_other_class")
# The command works out all of these or none, so to change one is to confirm the others.
_OUTPUTS = ("score", "class_score", "pred", "confidence_column", *_TURNS)


def draft_of(session: Session) -> Draft:
    assert session.draft is not None
    return session.draft


def in_force(session: Session) -> Columns:
    draft = draft_of(session)
    if draft.error is None:
        return session.whole.dataset.columns
    settled = draft.error.settled if isinstance(draft.error, Question) else None
    return settled or draft.settings.columns


def say(session: Session, **options: Any) -> Session:
    """Options that the rows must be read again for. If they don't open, they are pending."""
    work, parsed = draft_of(session).work, Settings(**options)
    given = {name: getattr(parsed, name) for name in options}
    return session.trying(work.with_options(**given), *(n for n in options if options[n]))


def set_marks(session: Session, part: str, marks: list[str]) -> Session:
    """`part` is choose_on or test_on. Its usual marks are left unsaid, so that the other part's
    usual ones come back with them."""
    unsaid = say(session, **{part: None})
    is_usual = not unsaid.pending and set(getattr(in_force(unsaid), part)) == set(marks)
    return unsaid if is_usual else say(session, **{part: marks})


def _switch(session: Session, option: str, old: object, new: object, **options: Any) -> Session:
    """What was said under the old value is set aside, and comes back with it."""
    draft = draft_of(session)
    work, said = draft.work, draft.work.said
    if earlier := work.set_aside.get((option, new)):
        then, after = earlier["before"], earlier["after"]
        options |= {name: then[name] for name in then if said.get(name) == after[name]}
    parsed = Settings(**options)
    note = {
        "before": {name: said.get(name) for name in options},
        "after": {name: getattr(parsed, name) for name in options},
    }
    work = replace(work, set_aside={**work.set_aside, (option, old): note})
    return session.trying(work.with_options(**note["after"]), *[option] * bool(options[option]))


def answer(session: Session, question: Question, chosen: Answer) -> Session:
    if session.pending is None or session.pending.error is not question:  # it was answered already
        return session
    if "only" in chosen.options:
        reports = [file for file in session.pending.work.files.files if file.is_report]
        return uploads.open_alone(session, chosen.options["only"], *reports)
    if "files" in chosen.options:
        return uploads.set_roles(session, chosen.options["files"])
    return say(session, **chosen.options)


def set_split_date(session: Session, typed: str) -> Session:
    """A date that can't be used is refused, and nothing waits on it."""
    changed = say(session, split_at=typed.strip() or None)
    if changed.pending and changed.pending.error:
        raise changed.pending.error
    return changed


def set_test_reading(session: Session, **options: Any) -> Session:
    given = dict(draft_of(session).settings.test_reading)
    given_now = {name: "" if value is None else value for name, value in options.items()}
    return say(session, test_reading=given | given_now)


def undo_default(session: Session, default: Default) -> Session:
    return say(session, **default.undo).telling(
        f"No longer in force: {default.words[0].lower()}{default.words[1:]}."
    )


def set_layout(session: Session, option: str, column: str | None) -> Session:
    """How files or a long file's models are put together, which decides what columns there are."""
    draft = draft_of(session)
    old = getattr(draft.columns, option)
    ignored = [name for name in draft.settings.ignore_column if name != column]
    changed = _switch(session, option, old, column, **{option: column}, ignore_column=ignored)
    if column or option != "model_column":
        return changed
    came_back = ROLES[option].held(draft_of(changed).columns)
    ignored = [*draft_of(changed).settings.ignore_column, *came_back]
    return say(changed, ignore_column=ignored) if came_back else changed


def set_outputs(session: Session, **options: Any) -> Session:
    columns = in_force(session)
    return say(session, **{name: getattr(columns, name) for name in _OUTPUTS} | options)


def set_class_scores(session: Session, pairs: list[tuple[str, str]]) -> Session:
    ignored = [n for n in draft_of(session).settings.ignore_column if n not in dict(pairs).values()]
    unset = dict.fromkeys(("score", *_TURNS))
    return set_outputs(session, class_score=pairs, ignore_column=ignored, **unset)


def _certain_but_unused(columns: Columns, held: dict[str, list[str]]) -> list[str]:
    """A role that the file makes certain would come back by itself."""
    certain = [name for role in _ASSIGNED.values() if role.certain for name in role.held(columns)]
    return [name for name in certain if not any(name in own for own in held.values())]


def assign(session: Session, option: str, names: list[str]) -> Session:
    """A column has one role. If it leaves the truth or an output, the two change places."""
    columns, role, given = in_force(session), ROLES[option], draft_of(session).settings
    had = role.held(columns)
    gained, lost = [n for n in names if n not in had], [n for n in had if n not in names]
    held = {other: list(_ASSIGNED[other].held(columns)) for other in _ASSIGNED} | {option: names}
    notices = _take_from_others(held, role, gained, lost)
    options = _options_for(held, columns, role)
    if role.part == "output" and gained:  # kinds are worked out anew
        options["score_kind"] = None
    dropped = _certain_but_unused(columns, held)
    options["ignore_column"] = [n for n in (*given.ignore_column, *dropped) if n not in names]
    session = session.telling(*notices)
    changed = _switch(session, option, had, tuple(names), **options)
    if option == "truth" and given.positive:  # it stays, if the new truth has that class too
        kept = _switch(session, option, had, tuple(names), **options | {"positive": given.positive})
        has_it = not kept.pending and given.positive in kept.whole.classes
        changed = kept if has_it else changed
    if not changed.pending and (back := set(lost) & set(role.held(in_force(changed)))):
        return session.telling(
            f"{phrasing.names(back)} stays {role.noun}, because one is needed. Choose another "
            "column in its place."
        )
    return changed


def _take_from_others(
    held: dict[str, list[str]], role: Role, gained: list[str], lost: list[str]
) -> list[str]:
    """It changes `held`, and returns what to say of that."""
    notices = []
    for other in _ASSIGNED.values():
        if other is role or {other.option, role.option} == {"split", "fold"}:
            continue
        parts = {role.part, other.part}
        swaps = "context" not in parts and ("truth" in parts or len(gained) == 1)
        swap = lost[:1] if swaps else []
        for name in set(gained) & set(held[other.option]):
            held[other.option] = [*(n for n in held[other.option] if n != name), *swap]
            if swap:
                notices.append(f"{phrasing.quoted(swap[0])} is now {other.noun}.")
            else:
                notices.append(f"{phrasing.quoted(name)} is no longer {other.noun}.")
    return notices


def _options_for(held: dict[str, list[str]], before: Columns, assigned: Role) -> dict[str, Any]:
    """For the roles that change, with what was said under the old ones cleared."""
    changed = [role for o, role in _ASSIGNED.items() if tuple(held[o]) != role.held(before)]
    options: dict[str, Any] = {}
    if any(role.part == "output" for role in changed):
        options = {name: getattr(before, name) for name in _OUTPUTS}
        options |= {t: [n for n in getattr(before, t) if n in held["score"]] for t in _TURNS}
    for role in (*changed, assigned):
        names = held[role.option]
        options[role.option] = names if OPTIONS[role.option].repeats else next(iter(names), None)
    for role in changed:
        voids = role.voids if held[role.option] else role.needs
        options |= dict.fromkeys(set(voids) - {assigned.option})
    if assigned.option == "pred" and len(held["pred"]) != 1:
        options["confidence_column"] = None
    if assigned.option == "split" and held["split"]:
        options["split_at"] = None
    return options


def turn(session: Session, name: str, how: str | None) -> Session:
    """`how` is the option that turns this score round, or None to take it as it is."""
    options = {turn: [n for n in getattr(in_force(session), turn) if n != name] for turn in _TURNS}
    if how:
        options[how].append(name)
    return set_outputs(session, **options)


def set_positive(session: Session, positive: str | None) -> Session:
    """A model with a column for each class is then read from the new class's column. Which way a
    score points was said of the old class."""
    columns, table = in_force(session), draft_of(session).table
    options: dict[str, Any] = {"positive": positive}
    if positive and table is not None and len(columns.truth) == 1 and columns.score:
        sisters, other = _columns_for(table, columns, key_of(positive))
        options |= {
            "score": [sisters.get(name, name) for name in columns.score],
            "of_other_class": other,
            "lower_is_positive": None,
        }
    changed = _switch(session, "positive", columns.positive, positive, **options)
    now = in_force(changed)
    if moved := [name for name in now.score if name not in columns.score]:
        changed = changed.telling(f"The scores are now read from {phrasing.names(moved)}.")
    for name in (n for n in now.score if _way(now, n) != _way(columns, n)):
        changed = changed.telling(f"{phrasing.quoted(name)} is now read {_way(now, name)}.")
    return changed


def _way(columns: Columns, score: str) -> str:
    if score in columns.of_other_class:
        return "as the probability of the other class"
    return "with low values as positive" if score in columns.lower_is_positive else "as it is"


def _columns_for(table: Table, columns: Columns, positive: str) -> tuple[dict[str, str], list[str]]:
    """Each score's sister column for this class, and the scores that name the other class."""
    classes = labels(table, table.find(columns.truth[0])).classes
    numeric = [column for column in profiles(table).values() if column.fractional]
    sisters, other = {}, []
    for family in families(numeric, classes):
        for name in set(family.values()) & set(columns.score):
            if positive in family:
                sisters[name] = family[positive]
            elif len(classes) == 2 and profiles(table)[name].unit:
                other.append(name)
    return sisters, other
