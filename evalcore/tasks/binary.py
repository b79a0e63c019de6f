"""One class is looked for, by one model or by several."""

from collections.abc import Iterator

from evalcore.analysis import paired
from evalcore.analysis.intervals import Estimates, Results, undefined
from evalcore.analysis.metrics import ONE_CLASS
from evalcore.caching import cached
from evalcore.evaluation.evaluation import Evaluation, Pair
from evalcore.evaluation.findings.classes import of_baseline
from evalcore.evaluation.findings.scores import of_analysis
from evalcore.evaluation.subset import Subset
from evalcore.findings import Finding, about

_AREAS = ("roc_auc", "average_precision")
_AT_THRESHOLD = ("threshold", "tp", "fp", "precision", "recall", "f1", "accuracy", "cost")


class Binary(Evaluation):
    topics = frozenset({"one_class", "operating_point"})
    model_columns = _AREAS + _AT_THRESHOLD

    @property
    def positive(self) -> str:
        return self.choosing.predictions.detectors[0].positive

    def results(self, subset: Subset, model: str, brief: bool = False) -> Results:
        return Results(self.headline(subset, model))

    def difference(self, subset: Subset, pair: Pair) -> Estimates:
        flags = (self.point(subset, pair[0]).flags, self.point(subset, pair[1]).flags)
        actual, weights = subset.analyses[pair[0]].detector.actual, subset.predictions.weights
        return _ranking_difference(subset, pair) | paired.threshold_differences(
            flags, actual, weights, self.settings.beta, subset.resampling
        )

    def findings_on(self, subset: Subset) -> Iterator[Finding]:
        for name, analysis in subset.analyses.items():
            yield from of_analysis(analysis, self.choosing.analyses[name])
            if analysis.sweep.has_both and subset is self.judged:
                named = name if len(self.models) > 1 else None
                has_goal = bool(self.choices[name].goal) or self.settings.costed
                estimates = self.point(subset, name).estimates
                yield from about(name, of_baseline(estimates, named, "threshold", has_goal))


@cached(200)
def _ranking_difference(subset: Subset, pair: Pair) -> Estimates:
    one, other = (subset.analyses[name] for name in pair)
    if not (one.has_scores and other.has_scores):
        return {}
    if not one.sweep.has_both:
        return dict.fromkeys(_AREAS, undefined(ONE_CLASS))
    auc, precision = (one.ranking[m].value - other.ranking[m].value for m in _AREAS)
    actual, gaps = one.detector.actual, one.pairing[0] - other.pairing[0]
    return {
        "roc_auc": paired.delong_difference(auc, gaps, actual, one.weights),
        "average_precision": paired.precision_difference(
            precision, (one.pairing[1], other.pairing[1]), actual, one.weights, subset.resampling
        ),
    }
