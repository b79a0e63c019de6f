"""One model gives each row any number of labels, and each label has a threshold of its own."""

import numpy as np

from evalcore.caching import cached
from evalcore.columns.predictions.models import model_name
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.subset import Subset
from evalcore.policy.recalibration import SUFFIX
from evalcore.predictions import Array
from evalcore.stats.averages import averaged_ranking
from evalcore.stats.intervals import Results
from evalcore.stats.multilabel import label_results


class Multilabel(Evaluation):
    traits = frozenset({"classes", "labels"})
    subject_noun = "label"
    class_noun = ("label", "labels")

    @property
    def models(self) -> list[str]:
        return [model_name(self.dataset.columns) + SUFFIX * bool(self.dataset.maps)]

    def about(self, name: str) -> dict[str, str]:
        return {"model": self.models[0], "class": name}

    def results(self, subset: Subset, model: str, brief: bool = False) -> Results:
        return self._results(subset)

    def errors(self, subset: Subset, model: str) -> tuple[Array, Array]:
        """A row is wrong if any label is. Rows are alike if their labels are as hard to get
        right."""
        wrong, all_right = (
            np.zeros(subset.predictions.length, bool),
            np.ones(subset.predictions.length),
        )
        for name, analysis in subset.analyses.items():
            mistaken, actual = (
                self.answers(subset, name).wrong,
                analysis.detector.actual.view(np.int8),
            )
            wrong |= mistaken
            all_right *= (
                1
                - (np.bincount(actual, mistaken, 2) / np.bincount(actual, minlength=2).clip(1))[
                    actual
                ]
            )
        steps = np.unique(np.quantile(all_right, np.arange(1, 60) / 60, method="lower"))
        return wrong, np.searchsorted(steps, all_right) + np.searchsorted(steps, all_right, "right")

    @cached(500)
    def _results(self, subset: Subset) -> Results:
        labels = {name: self.headline(subset, name) for name in subset.analyses}
        overall, means = label_results(
            [analysis.detector for analysis in subset.analyses.values()],
            [self.point(subset, name).flags for name in labels],
            subset.predictions.design,
            self.settings.beta,
        )
        ranked = averaged_ranking(list(labels.values())) if self.acting else {}
        return Results(overall, labels, means).merged(Results({}, {}, ranked))
