"""One model gives each row any number of labels, and each label has a threshold of its own."""

from collections.abc import Iterator

from evalcore.analysis.averages import averaged_ranking
from evalcore.analysis.intervals import Results
from evalcore.analysis.multilabel import label_results
from evalcore.caching import cached
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.findings.classes import never_predicted
from evalcore.evaluation.findings.scores import of_analysis
from evalcore.evaluation.subset import Subset
from evalcore.findings import Finding
from evalcore.policy.recalibration import SUFFIX
from evalcore.reading.building.models import model_name


class Multilabel(Evaluation):
    topics = frozenset({"classes", "labels"})
    subject_noun = "label"
    class_noun = ("label", "labels")

    @property
    def models(self) -> list[str]:
        return [model_name(self.dataset.columns) + SUFFIX * bool(self.dataset.maps)]

    def about(self, name: str) -> dict[str, str]:
        return {"model": self.models[0], "class": name}

    def results(self, subset: Subset, model: str, brief: bool = False) -> Results:
        return self._results(subset)

    def findings_on(self, subset: Subset) -> Iterator[Finding]:
        for name, analysis in subset.analyses.items():
            yield from of_analysis(analysis, self.choosing.analyses[name])
            if not self.point(subset, name).counts.flagged:
                yield never_predicted([name])

    @cached(500)
    def _results(self, subset: Subset) -> Results:
        labels = {name: self.headline(subset, name) for name in subset.analyses}
        overall, means = label_results(
            [analysis.detector for analysis in subset.analyses.values()],
            [self.point(subset, name).flags for name in labels],
            subset.predictions.weights,
            self.settings.beta,
            subset.resampling,
        )
        ranked = averaged_ranking(list(labels.values())) if self.acting else {}
        return Results(overall, labels, means).merged(Results({}, {}, ranked))
