"""What a policy saves, against doing without the model."""

import math
from dataclasses import dataclass

from evalcore.analysis.sweep import NOBODY
from evalcore.policy.operating_point import OperatingPoint


@dataclass(frozen=True)
class Saving:
    cost: float
    nobody: float  # the cost of flagging nobody
    everybody: float

    @property
    def amount(self) -> float:
        return min(self.nobody, self.everybody) - self.cost


def saving(point: OperatingPoint) -> Saving:
    return Saving(*(float(point.tally.at(t).cost) for t in (point.policy.cut, NOBODY, -math.inf)))
