"""Answer when the confidence reaches a threshold."""

import math
from dataclasses import replace

from evalcore.columns.formulas.expression import Expression
from evalcore.options import Settings
from evalcore.policy.families import Abstaining
from evalcore.policy.inputs import Inputs
from evalcore.stats.scores import ScoreAnalysis


class Abstain(Abstaining):
    kind = "abstain"
    precedence = 0

    @classmethod
    def wanted(cls, analysis: ScoreAnalysis, settings: Settings) -> bool:
        return True

    @classmethod
    def default_threshold(cls, analysis: ScoreAnalysis) -> float:
        return -math.inf

    def decision(self, inputs: Inputs | None = None) -> Expression:
        if inputs or self.acts:
            return super().decision(inputs)
        return self.score.answer()  # even of a row that has no confidence

    @property
    def acts(self) -> bool:
        return self.threshold != -math.inf

    def in_command(self, settings: Settings) -> Settings:
        typed = self.score.as_typed(self.threshold)
        if settings.recalibrate or settings.calibration_map:  # then there are two models
            return replace(settings, threshold={**dict(settings.threshold), self.score.name: typed})
        return replace(settings, min_confidence=None, threshold=typed if self.acts else None)
