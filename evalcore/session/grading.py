"""Cutting grades into pass and fail, by the options that the command has for it."""

import numpy as np

from evalcore.columns.predictions.grades import grades_of
from evalcore.io.cells.labels import key_of
from evalcore.io.cells.vocabulary import TIE
from evalcore.session import roles
from evalcore.session.state import Session

PASS, FAIL = "pass", "fail"


def grades(session: Session) -> list[str]:
    """From the lowest up, whether or not they are cut."""
    columns = roles.in_force(session)
    if not columns.is_graded or len(columns.truth) != 1:
        return []
    if pass_mark(session):
        return [grade for grade, _ in columns.map_truth]
    said = (name for model in session.whole.choosing.classifiers.values() for name in model.classes)
    names = list(dict.fromkeys(name for name in said if name != TIE))
    places = grades_of(names, columns, ())
    return [names[i] for i in np.argsort(places) if np.isfinite(places[i])]


def pass_mark(session: Session) -> str | None:
    pairs = roles.in_force(session).map_truth
    is_cut = {key_of(side) for _, side in pairs} == {PASS, FAIL}
    return next(grade for grade, side in pairs if key_of(side) == PASS) if is_cut else None


def set_pass_mark(session: Session, mark: str | None) -> Session:
    """Grades that are numbers become the model's score, and so get the slider."""
    if mark is None:
        unsaid = ("map_truth", "map_prediction", "positive")
        return roles.say(session, **dict.fromkeys(unsaid))
    scale = grades(session)
    pairs = [
        (grade, PASS if place >= scale.index(mark) else FAIL) for place, grade in enumerate(scale)
    ]
    in_words = pairs if roles.in_force(session).class_order else None
    return roles.say(session, map_truth=pairs, map_prediction=in_words, positive=PASS)
