"""The two things that a policy can be for. A task names one, and each kind extends one."""

from typing import ClassVar

from evalcore.policy.policy import Policy
from evalcore.policy.zones import Zone
from evalcore.stats.metrics import ABSTAINING, AT_THRESHOLD, BASELINES, CHOOSABLE


class Flagging(Policy):
    """Pick out the rows of one class."""

    metrics = CHOOSABLE
    measured = AT_THRESHOLD + BASELINES
    acted = "flagged_share"
    trade = ("precision", "recall")
    usual_target = "recall>=0.8"
    verified: ClassVar[tuple[str, ...]] = ("flagged", "fp", "fn", "precision", "recall", "cost")
    compared: ClassVar[tuple[str, ...]] = (
        "tp",
        "fp",
        "fn",
        "tn",
        "precision",
        "recall",
        "f1",
        "fbeta",
    )
    cells: ClassVar = {
        "fp": "False positives (false alarms)",
        "fn": "False negatives (missed)",
        "tp": "Found (TP)",
        "tn": "Cleared (TN)",
    }


class Abstaining(Policy):
    """Answer when a multiclass model is confident enough, and pass the other rows to a person."""

    zones = (Zone.ANSWER, Zone.PASS_ON)
    metrics = ABSTAINING
    measured = tuple(ABSTAINING.values())
    acted = "coverage"
    trade = verified = compared = ("coverage", "accuracy")
    usual_target = "accuracy>=0.95"
    cells: ClassVar = {
        "fp": "Wrong answers",
        "tp": "Right answers",
        "tn": "Errors avoided",
        "fn": "Passed on needlessly",
    }
