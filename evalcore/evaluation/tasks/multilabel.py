"""One model gives each row any number of labels, and each label has a threshold of its own."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalcore.caching import cached
from evalcore.columns.predictions.models import model_name
from evalcore.errors import InputError
from evalcore.evaluation.model_results import ModelResults, Subject
from evalcore.evaluation.rows.subset import Subset
from evalcore.evaluation.tasks.detection import Detecting
from evalcore.policy.recalibration import SUFFIX
from evalcore.predictions import Array
from evalcore.stats.classes.averages import averaged_ranking
from evalcore.stats.classes.multilabel import label_results
from evalcore.stats.intervals import Results


@dataclass(frozen=True, eq=False)
class Labelling(ModelResults):
    labels: tuple[Subject, ...] = ()

    class_noun = ("label", "labels")

    def results(self, brief: bool = False) -> Results:
        return self._results

    @cached_property
    def _results(self) -> Results:
        each = {label.name: label.headline for label in self.labels}
        overall, means = label_results(
            [label.analysis.detector for label in self.labels],
            [label.point.flags for label in self.labels],
            self.subset.predictions.design,
            self.settings.beta,
        )
        has_scores = any(label.analysis.has_scores for label in self.labels)
        ranked = averaged_ranking(list(each.values())) if has_scores else {}
        return Results(overall, each, means).merged(Results({}, {}, ranked))

    @property
    def errors(self) -> tuple[Array, Array]:
        """A row is wrong if any label is. Rows are alike if their labels are as hard to get
        right."""
        length = self.subset.predictions.length
        wrong, all_right = np.zeros(length, bool), np.ones(length)
        for mistaken, actual in (label.errors for label in self.labels):
            rates = np.bincount(actual, mistaken, 2) / np.bincount(actual, minlength=2).clip(1)
            wrong |= mistaken
            all_right *= 1 - rates[actual]
        steps = np.unique(np.quantile(all_right, np.arange(1, 60) / 60, method="lower"))
        return wrong, np.searchsorted(steps, all_right) + np.searchsorted(steps, all_right, "right")


class Multilabel(Detecting):
    traits = frozenset({"classes", "labels"})
    subject_noun = "label"
    class_noun = Labelling.class_noun

    @property
    def models(self) -> list[str]:
        return [model_name(self.dataset.columns) + SUFFIX * bool(self.dataset.maps)]

    def check_settings(self) -> None:
        super().check_settings()
        if self.settings.threshold_by:
            raise InputError(
                "A threshold for each group is for one label at a time. Name it.",
                "--positive LABEL",
            )

    def about(self, name: str) -> dict[str, str]:
        return {"model": self.models[0], "class": name}

    @cached(500)
    def of_model(self, subset: Subset, model: str) -> Labelling:
        labels = tuple(self._subject(subset, name) for name in subset.analyses)
        return Labelling(subset, model, self.settings, None, labels=labels)
