"""What each column is used for, as one choice for each."""

from contextlib import suppress
from dataclasses import dataclass, replace

from evalcore import phrasing
from evalcore.columns.roles import JOINING, ROLES
from evalcore.errors import InputError
from evalcore.io.cells.labels import in_order, key_of, labels
from evalcore.io.cells.vocabulary import TIE
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.session import roles
from evalcore.session.state import Session

_MOST_CLASSES = 24
_TURNS = {"lower_is_positive": "Score, low is positive", "of_other_class": "Score, other class"}


@dataclass(frozen=True)
class Use:
    option: str  # of a role, of a turned score, or "class_score"
    of: str = ""  # the class that it scores


ANOTHER_TRUTH = Use("truth", "another")


def label(use: Use | None) -> str:
    if use is None:
        return "Not used"
    if use == ANOTHER_TRUTH:
        return "Another label's truth"
    if use.option == "class_score":
        return f"Score of {phrasing.shortened(use.of, 40)}"
    return _TURNS.get(use.option) or ROLES[use.option].label


def use_of(columns: Columns, name: str) -> Use | None:
    scored = (Use("class_score", own) for own, column in columns.class_score if column == name)
    turned = (Use(turn) for turn in _TURNS if name in getattr(columns, turn))
    held = (Use(option) for option, role in ROLES.items() if name in role.held(columns))
    return next(iter([*scored, *turned, *held]), None)


def on_offer(columns: Columns, table: Table) -> dict[Use | None, str]:
    classes = classes_of(columns, table)
    by_class = 1 < len(classes) <= _MOST_CLASSES and (columns.class_score or len(classes) > 2)
    first, rest = ["truth", "score", *_TURNS], [o for o in ROLES if o not in ("truth", "score")]
    uses = [
        None,
        *map(Use, first),
        *(Use("class_score", name) for name in (classes if by_class else ())),
        *(Use(option) for option in rest if option not in JOINING),
        *[ANOTHER_TRUTH] * (len(columns.truth) == 1),
    ]
    return {use: label(use) for use in uses}


def classes_of(columns: Columns, table: Table) -> list[str]:
    if len(columns.truth) != 1:
        return list(columns.truth)
    return [name for name in values_of(table, columns.truth[0]) if name != TIE]


def values_of(table: Table, column: str) -> list[str]:
    with suppress(InputError):
        return in_order(labels(table, table.find(column)).names)[:1000]
    return []


def give(session: Session, name: str, use: Use | None) -> Session:
    """To give a column its former use again, straight away, takes back all that followed."""
    work, columns = roles.draft_of(session).work, roles.in_force(session)
    earlier = work.set_aside.get((name, use))
    if earlier and earlier["after"] == work.options:
        return session.trying(replace(work, options=earlier["before"]))
    changed = _given(session, columns, name, use)
    now = roles.draft_of(changed).work
    if now.options == work.options:
        return changed
    note = {"before": work.options, "after": now.options}
    set_aside = {**now.set_aside, (name, use_of(columns, name)): note}
    return changed.trying(replace(now, set_aside=set_aside))


def _given(session: Session, columns: Columns, name: str, use: Use | None) -> Session:
    had = use_of(columns, name)
    pairs = [(own, column) for own, column in columns.class_score if column != name]
    if use and use.option == "class_score":
        pairs = [*(pair for pair in pairs if key_of(pair[0]) != key_of(use.of)), (use.of, name)]
        session = _given(session, columns, name, None) if had and had.of == "" else session
        return roles.set_class_scores(session, pairs)
    if had and had.option == "class_score":
        session = roles.set_class_scores(session, pairs)
        columns = roles.in_force(session)
    if use is None:
        return _unused(session, columns, name, had)
    option = "score" if use.option in _TURNS else use.option
    held = ROLES[option].held(columns)
    adds = option in ("score", "pred", "rater") or use == ANOTHER_TRUTH or len(held) > 1
    if name not in held:
        session = roles.assign(session, option, [*held, name] if adds else [name])
    if option == "score" and use_of(roles.in_force(session), name) != use:
        session = roles.turn(session, name, use.option if use.option in _TURNS else None)
    return session


def _unused(session: Session, columns: Columns, name: str, had: Use | None) -> Session:
    if had is None or had.option == "class_score":
        return session
    if had.option in JOINING:
        return roles.set_layout(session, had.option, None)
    option = "score" if had.option in _TURNS else had.option
    return roles.assign(session, option, [n for n in ROLES[option].held(columns) if n != name])
