"""Synthetic raters: do the intervals cover, and how often is the verdict on a model wrong?"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.measuring import Rows
from evalcore.evaluation.comparison.rater_agreement import MARGIN, as_a_rater, panel_of
from evalcore.loading.entry import open_evaluation
from evalcore.stats.intervals import Estimates

DRAWS = 1000
_ALIKE = 0.01  # a long-run gap this small is the noise of its own simulation
_CUTS = {2: [0.4], 5: [-1.2, -0.4, 0.4, 1.2]}


@dataclass(frozen=True)
class Study:
    cases: int
    raters: int
    grades: int = 2
    gaps: float = 0.0  # the share of the ratings that is missing
    runs: int = 1
    model_noise: float = 0.6  # a rater's is 0.6

    @property
    def name(self) -> str:
        extras = [f"{self.grades} grades"] * (self.grades > 2) + [f"{self.gaps:.0%} gaps"] * bool(
            self.gaps
        )
        extras += [f"{self.runs} runs"] * (self.runs > 1) + ["a worse model"] * (
            self.model_noise > 0.6
        )
        return ", ".join([f"{self.cases} cases", f"{self.raters} raters", *extras])

    def table(self, seed: int, cases: int) -> dict[str, Any]:
        random = np.random.default_rng(seed)
        quality = random.normal(size=cases)

        def graded(noise: float) -> Any:
            return np.searchsorted(_CUTS[self.grades], quality + noise * random.normal(size=cases))

        ratings = {
            f"human_{i}": np.where(random.random(cases) < self.gaps, np.nan, graded(0.6))
            for i in range(self.raters)
        }
        names = [f"pred_run{i}" for i in range(self.runs)] if self.runs > 1 else ["pred"]
        return ratings | {name: graded(self.model_noise) for name in names}

    def figures(self, seed: int, cases: int) -> tuple[Estimates, str]:
        options = {"ordered": self.grades > 2, "seed": seed, "unlabelled": "drop"}
        evaluation = open_evaluation(self.table(seed, cases), None, None, options)
        subset = evaluation.reported
        panel, found = panel_of(subset), as_a_rater(evaluation, subset, "pred")
        assert panel and found
        own = evaluation.of(subset, "pred").headline
        shown = {
            m: own[m]
            for m in ("kappa_quadratic", "within_one", "grade_bias", "run_agreement")
            if m in own
        }
        return {"alpha": panel.alpha, "gap": found.gap} | shown, found.outcome


STUDIES = (
    Study(100, 2),
    Study(400, 3),
    Study(400, 3, model_noise=0.88),
    Study(300, 4, gaps=0.3),
    Study(100, 3, grades=5),
    Study(400, 3, grades=5, runs=3),
)
_COLUMNS = {
    "alpha": "Alpha",
    "gap": "Model minus raters",
    "kappa_quadratic": "Quadratic kappa",
    "within_one": "Within one",
    "grade_bias": "Mean difference",
    "run_agreement": "Run agreement",
}


def coverage() -> Rows:
    """A verdict is wrong if it finds a difference where there is none, or calls a model as good
    that is worse by the margin."""
    for study in STUDIES:
        long_run = {name: e.value for name, e in study.figures(0, 400_000)[0].items()}
        drawn = [study.figures(seed, study.cases) for seed in range(1, DRAWS + 1)]
        gap = long_run["gap"]
        is_wrong = {"better": gap < _ALIKE, "worse": gap > -_ALIKE, "as good": gap < -MARGIN}
        wrong = [verdict for verdict in is_wrong if is_wrong[verdict]]
        line = {"Study": study.name} | dict.fromkeys(_COLUMNS.values(), "")
        for name, truth in long_run.items():
            covers = [
                own[name].low is not None and not own[name].excludes(truth) for own, _ in drawn
            ]
            line[_COLUMNS[name]] = f"{np.mean(covers):.1%}"
        yield line | {"Wrong verdicts": f"{np.mean([said in wrong for _, said in drawn]):.1%}"}
