"""Whether a model grades higher or lower than its raters."""

import numpy as np

from evalcore.columns.joins.raters import MAJORITY, Ratings, ratings_in
from evalcore.columns.predictions.grades import grades_of
from evalcore.evaluation.rows.subset import Subset
from evalcore.stats.intervals import Estimates, mean_estimate
from evalcore.stats.metrics import METRICS


def against_the_raters(subset: Subset, name: str) -> Estimates:
    """Against their mean. The truth is the lower of two middle grades, and would make a fair model
    look lenient."""
    model, table, columns = subset.classifiers[name], subset.source.table, subset.source.columns
    if (
        model.grades is None
        or columns.truth != (MAJORITY,)
        or not set(columns.rater) <= set(table.names)
    ):
        return {}
    ratings = ratings_in(table, columns)
    grades = grades_of((*ratings.classes, *model.classes), columns, ())
    theirs, own = np.split(grades, [len(ratings.classes)])
    positions = subset.positions(np.arange(len(model.actual)))
    votes = Ratings(ratings.classes, ratings.codes[:, positions]).votes
    with np.errstate(invalid="ignore"):
        means = np.nan_to_num(theirs) @ votes / (np.isfinite(theirs) @ votes)
    gaps = own[model.predicted] - np.where(np.isnan(means), own[model.actual], means)
    rows = np.flatnonzero(np.isfinite(gaps))
    design = subset.predictions.design.take(rows)
    if not design.masses(np.zeros(len(rows), int), 1)[0]:
        return {}
    return {"grade_bias": mean_estimate(gaps[rows], design, METRICS["grade_bias"].bounds)}
