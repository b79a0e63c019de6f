"""Generated files, checked against what needs no listed answer."""

import numpy as np
import pytest

from evalcore.errors import Question
from evalcore.io.cells import vocabulary
from tests.helpers import binary, multiclass, opened

ROWS = 240
RANDOM = np.random.default_rng(3)
SCORED = binary(ROWS)
FLAGS = (SCORED.score >= 0.5) * 1
FILES = {
    "score": SCORED,
    "class": SCORED.assign(y_pred=FLAGS).drop(columns="score"),
    "confidence": SCORED.assign(y_pred=FLAGS, score=np.maximum(SCORED.score, 1 - SCORED.score)),
    "classes": multiclass(rows=ROWS),
    "split": SCORED.assign(split=["train", "val", "test"] * 80, patient_id=np.arange(ROWS) // 4),
}
UNRELATED = {
    "flags": RANDOM.integers(2, size=ROWS),
    "counts": RANDOM.integers(1, 9, ROWS),
    "fractions": RANDOM.random(ROWS).round(3),
    "words": RANDOM.choice(["north", "south", "east"], ROWS),
}
# These say "sample weights" and nothing else, and no content could say otherwise.
CERTAIN = vocabulary.HINTS["sampling"] & set(vocabulary.NAMES["weight"])
NAMES = sorted(
    {w for words in (*vocabulary.NAMES.values(), *vocabulary.HINTS.values()) for w in words}.union(
        *(vocabulary.CELLS[part] for part in ("training", "validation", "test", "total"))
    ).difference(CERTAIN)
)


def counts(evaluation, name):
    subset = evaluation.reported
    return subset.predictions.cases, evaluation.of(subset, name).value("accuracy")


@pytest.mark.parametrize("step", [12, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("content", UNRELATED)
@pytest.mark.parametrize("kind", ["score", "class", "classes"])
def test_an_unrelated_column_under_any_name_changes_nothing_or_is_asked_about(kind, content, step):
    clean, changed = opened(FILES[kind]), []
    for name in (
        name for name in NAMES[len(kind + content) % step :: step] if name not in FILES[kind]
    ):
        try:
            evaluation = opened(FILES[kind].assign(**{name: UNRELATED[content]}))
        except Question:
            continue
        if counts(evaluation, evaluation.deciding) != counts(clean, clean.deciding):
            changed.append(name)
    assert not changed


@pytest.mark.parametrize("kind", FILES)
def test_neither_the_order_of_the_rows_nor_one_odd_cell_changes_the_reading(kind):
    frame = FILES[kind].assign(region=UNRELATED["words"], visits=UNRELATED["counts"])

    def reading(rows):
        columns = opened(rows.to_csv(index=False)).dataset.columns
        return columns.truth, columns.outputs, columns.split, columns.cluster, columns.count

    for name in frame:
        assert reading(frame.sort_values(name)) == reading(frame), name
        for odd in ["", *[0] * (frame[name].dtype == float)]:
            changed = frame.astype({name: object})
            changed.loc[0, name] = odd
            assert reading(changed) == reading(frame), (name, odd)
