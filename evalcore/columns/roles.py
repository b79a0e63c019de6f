"""The table of roles: what a column can be for.

The resolver, the lean reader, the engines, arrays, a test file, next month's file and the Upload
page all go by it. A role is an option of `Columns`, and an entry here.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from evalcore.columns.rules import recognisers
from evalcore.io.cells.labels import labels
from evalcore.io.cells.numbers import numbers
from evalcore.io.profile import Profile
from evalcore.io.table import Table
from evalcore.options import CROSS, Columns, Settings
from evalcore.parsing import split_rule


@dataclass(frozen=True)
class Role:
    option: str
    noun: str  # in a sentence
    label: str  # on a form and in a report
    part: Literal["truth", "output", "context"] = "context"
    recognises: Callable[[Profile], bool] | None = None  # then it is offered
    certain: Callable[[Profile], bool] | None = None  # then it is applied unasked
    applied: str = ""  # what is said of that, with {} for the column
    hint: str | None = None  # the words that keep a column of a large file in memory
    parse: Callable[[Table, str], object] | None = None  # it raises at a cell that doesn't fit
    engine: Literal["group", "average", "count"] | None = "group"  # how an engine reduces it
    of_every_file: bool = False  # a test file and next month's need it too
    of_a_policy: bool = False  # a policy's rule reads it, so it is stored with the score
    voids: tuple[str, ...] = ()  # the options that mean nothing once its column changes
    needs: tuple[str, ...] = ()  # and those that mean nothing without it

    def held(self, columns: Columns) -> tuple[str, ...]:
        names = getattr(columns, self.option)
        return names if isinstance(names, tuple) else tuple(filter(None, [names]))


# A column gets the first role that recognises it.
ROLES = {
    role.option: role
    for role in (
        Role(
            "truth",
            "the truth",
            "Truth",
            "truth",
            voids=("positive", "label_separator", "class_score"),
        ),
        Role("score", "a score", "Score", "output", voids=("class_score", "confidence_column")),
        Role("pred", "a predicted class", "Predicted class", "output"),
        Role(
            "confidence_column",
            "the confidence",
            "Confidence",
            "output",
            voids=("score",),
        ),
        Role("rater", "a rater", "Rater", certain=recognisers.ratings, hint="rater", engine=None),
        Role(
            "sampling_probability",
            "the sampling probabilities",
            "Sampling probability",
            recognises=recognisers.sampling_probabilities,
            certain=recognisers.sampling_probabilities,
            applied="Each label was drawn with the probability in {}",
            hint="drawing",
            parse=numbers,
        ),
        Role(
            "weight",
            "the weights",
            "Weights",
            recognises=recognisers.weights,
            certain=recognisers.sample_weights,
            applied="Weighted by {}",
            parse=numbers,
            engine="average",
            of_every_file=True,
        ),
        Role(
            "count",
            "the counts",
            "Counts",
            recognises=recognisers.counts,
            certain=recognisers.counts_of_distinct_rows,
            applied="Each row counts as {} cases",
            parse=numbers,
            engine="count",
            of_every_file=True,
        ),
        Role(
            "time",
            "the dates",
            "Dates",
            recognises=recognisers.dates,
            needs=("period", "split_at"),
        ),
        Role(
            "split",
            "the split",
            "Split",
            recognises=recognisers.split,
            certain=recognisers.split,  # and `split_marks.py` then holds it against the results
            parse=labels,
            voids=("choose_on", "test_on"),
            needs=("choose_on", "test_on"),
        ),
        Role(
            "model_column",
            "the models' names",
            "Each row's model",
            recognises=recognisers.model_names,
            applied="Each value of {} is a model",
            hint="model_name",
            engine=None,
        ),
        Role(
            "fold",
            "the folds",
            "Folds",
            recognises=recognisers.folds,
            certain=recognisers.named_as_folds,
            applied="Cross-validation folds from {}",
            hint="fold",
            parse=labels,
        ),
        Role(
            "cluster",
            "the clusters",
            "Clusters",
            recognises=recognisers.repeated_ids,
            certain=recognisers.repeated_cases,
            applied="Rows with the same {} are not taken to be independent",
            hint="cluster",
            of_every_file=True,
            needs=("per_cluster",),
        ),
        Role("id", "the id", "Id", engine=None),
    )
}
# These two say how tables are put together, and are settled before there is one table.
JOINING = ("model_column", "id")
CONTEXT = tuple(r for r in ROLES.values() if r.part == "context" and r.option not in JOINING)


def context_columns(columns: Columns) -> tuple[str, ...]:
    """Those with a role other than the truth or an output."""
    return tuple(name for role in (*CONTEXT, ROLES["id"]) for name in role.held(columns))


def columns_filtered(columns: Columns) -> list[str]:
    return [split_rule("where", rule)[0] for rule in columns.where]


def columns_named(settings: Settings) -> tuple[str, ...]:
    """For a role, a filter, a segment or an amount."""
    held = [name for role in ROLES.values() for name in role.held(settings)]
    scale_by = settings.scale_by or ""
    amounts = (settings.cost_fp, settings.cost_fn, scale_by, scale_by.partition("=")[2])
    segments = (
        name
        for by in (*settings.by, settings.threshold_by)
        if by
        for name in (by, *by.split(CROSS))
    )
    held += columns_filtered(settings)
    return (*held, *settings.outputs, *segments, *(a for a in amounts if a and isinstance(a, str)))


def columns_of_every_file(columns: Columns) -> tuple[str, ...]:
    carried = (name for role in CONTEXT if role.of_every_file for name in role.held(columns))
    return (*columns.truth, *columns.outputs, *carried)
