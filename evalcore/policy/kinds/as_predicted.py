"""A model that gives only its predicted class has made the decision itself."""

from evalcore import phrasing
from evalcore.options import Settings
from evalcore.policy.families import Flagging
from evalcore.policy.policy import Choice
from evalcore.policy.score import Score
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.thresholds.goals import Goal


class AsPredicted(Flagging):
    kind = "as_predicted"
    precedence = 2
    adjustable = False

    @classmethod
    def wanted(cls, analysis: ScoreAnalysis, settings: Settings) -> bool:
        return not analysis.has_scores

    @classmethod
    def choose(
        cls, score: Score, analysis: ScoreAnalysis, settings: Settings, goal: Goal | None
    ) -> Choice:
        return Choice(cls(score, (0.5,)), "labels")

    @property
    def rule(self) -> str:
        name, positive = self.score.name, phrasing.quoted(self.score.positive)
        return (
            f"{positive} is predicted" if name == self.score.positive else f"{name} is {positive}"
        )

    def in_command(self, settings: Settings) -> Settings:
        return settings
