"""Answer when a multiclass model is confident enough, and pass the other rows to a person."""

import math
from dataclasses import replace
from typing import ClassVar, Self

from evalcore.analysis.intervals import Estimates
from evalcore.analysis.metrics import ABSTAINING
from evalcore.analysis.scores import ScoreAnalysis
from evalcore.options import Settings, Stakes
from evalcore.policy.policy import Policy
from evalcore.policy.score import Score, score_of_answer


class Abstain(Policy):
    metrics = ABSTAINING
    trade = verified = compared = ("coverage", "accuracy")
    usual_target = "accuracy>=0.95"
    cells: ClassVar = {
        "fp": "Wrong answers",
        "tp": "Right answers",
        "tn": "Errors avoided",
        "fn": "Passed on needlessly",
    }
    action = "answered"
    score_of = staticmethod(score_of_answer)

    @classmethod
    def default(cls, score: Score, analysis: ScoreAnalysis) -> Self:
        return cls(score, -math.inf)

    def fixed_in(self, settings: Settings) -> Settings:
        return replace(settings, min_confidence=self.threshold if self.acts else None)

    def measure(self, analysis: ScoreAnalysis, stakes: Stakes) -> Estimates:
        metrics = tuple(self.metrics.values())
        return self.described() | analysis.tally(stakes).estimates(
            self.cut, analysis.resampling, metrics
        )

    @property
    def acts(self) -> bool:
        return self.threshold != -math.inf
