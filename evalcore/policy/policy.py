"""A policy: one value, from input columns to an action. It is chosen once and then passed whole."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, Literal, Self

from evalcore import phrasing
from evalcore.columns.formulas.expression import Expression
from evalcore.io.cells.float32 import reached_by_both
from evalcore.io.cells.labels import key_of
from evalcore.options import ForGoal, Settings
from evalcore.parsing import parse_threshold, threshold_text
from evalcore.policy.goals import LOWER, constraints_for
from evalcore.policy.inputs import Inputs, InWords
from evalcore.policy.score import Score
from evalcore.policy.zones import Zone
from evalcore.stats.intervals import Estimate, Estimates, undefined
from evalcore.stats.metrics import Metric
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.thresholds.constraints import Constraint
from evalcore.stats.thresholds.goals import Goal
from evalcore.stats.thresholds.search import Optimum

# The rows and the cut that a constraint is checked on, by what its brackets would say.
Parts = dict[str, tuple[ScoreAnalysis, float]]
KINDS: dict[str, type["Policy"]] = {}  # by their names in a JSON report


@dataclass(frozen=True, eq=False)
class Policy:
    """A kind names its `handles` and `zones`, and words its `rule`. All else follows from those:
    each row's zone, the counts, the stored form, the Python and the SQL."""

    score: Score
    thresholds: tuple[float, ...]  # one for each handle, on the score's scale; NaN is never reached

    kind: ClassVar[str]
    handles: ClassVar[tuple[str, ...]] = ("threshold",)  # from the one that fewest rows reach
    # A row is in the zone of the first threshold that it reaches, or else in the last zone.
    zones: ClassVar[tuple[Zone, ...]] = (Zone.FLAG, Zone.CLEAR)
    precedence: ClassVar[int] = 1  # among the kinds that the options ask for
    adjustable: ClassVar[bool] = True

    # These belong to a family; see families.py.
    metrics: ClassVar[Mapping[str, Metric]]  # what a goal can name
    measured: ClassVar[tuple[Metric, ...]]  # what its results hold
    acted: ClassVar[str]  # the metric of the share of rows that it flags or answers
    trade: ClassVar[tuple[str, str]]  # the two metrics that it trades against each other
    usual_target: ClassVar[str]  # a first constraint on the second of those
    verified: ClassVar[tuple[str, ...]]  # what is set beside its result on the test rows
    compared: ClassVar[tuple[str, ...]]  # what is shown beside other thresholds
    cells: ClassVar[dict[str, str]]  # what it calls the four counts

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            KINDS[cls.kind] = cls

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Policy) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @cached_property
    def _identity(self) -> tuple[object, ...]:
        """With the numbers as text, by which NaN equals itself."""
        return self.kind, self.score, repr(self.numbers())

    # Choosing

    @classmethod
    def wanted(cls, analysis: ScoreAnalysis, settings: Settings) -> bool:
        """Whether the options ask for this kind. Any kind can be given whole, with --policy."""
        return False

    @classmethod
    def choose(
        cls, score: Score, analysis: ScoreAnalysis, settings: Settings, goal: Goal | None
    ) -> "Choice":
        """For the goal, or else by the number that was typed."""
        if goal:
            optimum = analysis.optimum(goal, settings.costs)
            return Choice(cls(score, (analysis.raw(optimum.threshold),)), "goal", goal, optimum)
        typed = score.typed_threshold(settings.fixed)
        if typed is not None:
            return Choice(cls(score, (typed,)), "hand")
        start = cls.default_threshold(analysis) if score.in_use is None else score.in_use
        return Choice(cls(score, (start,)), "default")

    @classmethod
    def default_threshold(cls, analysis: ScoreAnalysis) -> float:
        return analysis.raw(analysis.default_threshold)

    @classmethod
    def adopt(cls, fixed: "Policy", analysis: ScoreAnalysis, settings: Settings) -> "Policy":
        """A policy that is held whole stays as it is, unless the options add a part to it."""
        return fixed

    def moved(self, handle: str, threshold: float) -> Self:
        thresholds = self.by_handle | {handle: threshold}
        return replace(self, thresholds=tuple(thresholds.values()))

    def with_typed(self, typed: Mapping[str, float]) -> Self:
        """With those of these handles moved that it has."""
        policy, own = self, {key_of(handle): handle for handle in self.by_handle}
        for handle, value in typed.items():
            policy = policy.moved(own[key_of(handle)], value) if key_of(handle) in own else policy
        return policy

    def at_cut(self, cut: float) -> Self:
        """With its first threshold there, on the detector's scale. Lower ones give way to it."""
        cuts = (cut, *(min(lower, cut) for lower in self.cuts[1:]))
        return replace(self, thresholds=tuple(c * self.score.sign + 0.0 for c in cuts))

    def for_any_float(self, on_a_score: bool = False) -> Self:
        """`on_a_score` says that the thresholds were picked from the scores, and not typed."""
        policy, score = self, self.score
        for handle, threshold in self.by_handle.items() if score.is_as_stored else ():
            spelled = reached_by_both(threshold, score.sign, on_a_score and score.float32)
            if spelled != threshold and math.isfinite(threshold):
                policy = policy.moved(handle, spelled)
        return policy

    # Deciding

    def decision(self, inputs: Inputs | None = None) -> Expression:
        """The one rule. Without `inputs` it gives words, and None where there is no score."""
        inputs = inputs or InWords(self.score)
        steps = zip(self.thresholds, self.zones, strict=False)
        cases = [(inputs.reaches(threshold), inputs.outcome(zone)) for threshold, zone in steps]
        return inputs.first_of(cases, inputs.outcome(self.zones[-1]))

    def in_groups(self, analysis: ScoreAnalysis, cut: float | None = None) -> Parts:
        """The rows of each group that can have a threshold of its own. See `lifted.py`."""
        return {}

    def constraints_on(self, every: list[Constraint], part: str) -> list[Constraint]:
        return constraints_for(every, part or self.score.name)

    def checked_on(self, ranked: ScoreAnalysis, cuts: tuple[float, float], each: Parts) -> Parts:
        """`cuts` are where `ranked` is flagged from, and where it is cleared under. `each` has the
        groups."""
        lower = {LOWER: (ranked, cuts[1])} if self.reviews else {}
        return {"": (ranked, cuts[0]), **lower}

    # What callers may ask

    @property
    def acts(self) -> bool:
        """Whether it adds anything to the model's own answers."""
        return self.adjustable

    @property
    def sorts_rows(self) -> bool:
        """Whether it can treat one row differently from another."""
        return self.acts or not self.adjustable

    @property
    def reviews(self) -> bool:
        return Zone.REVIEW in self.zones

    @property
    def slides(self) -> bool:
        """Whether a higher score never gets a lower zone. Then each threshold is a point on the
        curves, and a handle of the slider."""
        return all(upper > lower for upper, lower in pairwise(self.zones))

    @property
    def cuts(self) -> tuple[float, ...]:
        """Those points, on the detector's scale, where higher always means positive."""
        return tuple(t * self.score.sign + 0.0 for t in self.thresholds) if self.slides else ()

    @property
    def mark(self) -> float:
        """Where a chart against the threshold marks it; NaN for nowhere."""
        return self.cuts[0] if self.cuts else math.nan

    @property
    def threshold(self) -> float:
        return self.thresholds[0]

    @property
    def by_handle(self) -> dict[str, float]:
        return dict(zip(self.handles, self.thresholds, strict=True))

    @property
    def by_owner(self) -> dict[str, float]:
        """The threshold of its model or label, or of each class that has its own."""
        return {self.score.name: self.threshold}

    @property
    def column(self) -> str | None:
        """Whose values have a threshold each."""
        return None

    def handle_of(self, group: str) -> str:
        return group

    def sharing(self, groups: Iterable[str]) -> list[str]:
        """Those of them that have no threshold of their own."""
        own = set(map(key_of, self.by_handle))
        return [group for group in groups if key_of(self.handle_of(group)) not in own]

    def threshold_of(self, group: str) -> float:
        return self.threshold

    def owner(self, handle: str) -> str:
        return self.score.name

    def is_bound_by(self, name: str) -> bool:
        """Whether a constraint that has this name in its brackets is for it."""
        return key_of(name) == key_of(self.score.name)

    @property
    def operator(self) -> str:
        return ">=" if self.score.sign > 0 else "<="

    @property
    def flags_nobody(self) -> bool:
        return self.slides and math.isnan(self.threshold)

    @property
    def rule(self) -> str:
        """It completes "Flag a row when"."""
        if self.flags_nobody:
            return "flag nobody"
        return f"{self.score.words} {self.operator} {phrasing.exact(self.threshold)}"

    @property
    def brief(self) -> str:
        return phrasing.listed(map(phrasing.threshold, self.thresholds)) if self.acts else "none"

    def __str__(self) -> str:
        return self.rule.replace(" >= ", " ≥ ").replace(" <= ", " ≤ ")

    def described(self) -> Estimates:
        """Its own numbers, as results."""
        if not (self.slides and self.adjustable):
            return {}
        if math.isfinite(self.threshold):
            return {"threshold": Estimate(self.threshold)}
        why = "nobody is flagged" if self.flags_nobody else f"the threshold is {self.threshold}"
        return {"threshold": undefined(why)}

    def of_classes(self) -> dict[str, Estimates]:
        """The same for each class that has a threshold of its own."""
        return {}

    # Writing down

    def numbers(self) -> dict[str, Any]:
        """As text, which holds every digit. `from_numbers` reads them."""
        return {handle: threshold_text(value) for handle, value in self.by_handle.items()}

    @classmethod
    def from_numbers(cls, score: Score, numbers: Mapping[str, Any]) -> Self:
        return cls(score, tuple(parse_threshold(name, numbers[name]) for name in cls.handles))

    def in_command(self, settings: Settings) -> Settings:
        """With the options that give it in a command. Only a report's "repeat it" needs these."""
        whole = {"model": self.score.name, "kind": self.kind, **self.numbers()}
        return replace(settings, policy=(*settings.policy, json.dumps(whole, ensure_ascii=False)))


Policies = tuple[Policy, ...]


@dataclass(frozen=True, eq=False)
class Choice:
    """A policy, and how it came about."""

    policy: Policy
    how: Literal["default", "hand", "goal", "report", "labels", "unmet"]
    goal: Goal | None = None
    optimum: Optimum | None = None
    unmet: dict[str, str] = field(default_factory=dict)  # why it, or a class, can't meet the goal


@dataclass(frozen=True)
class Request:
    """All that decides an evaluation's policies: the options, and those that are held whole."""

    settings: Settings
    fixed: Policies = ()

    def with_options(self, **options: Any) -> "Request":
        return replace(self, settings=replace(self.settings, **options))

    def holding(self, *policies: Policy) -> "Request":
        by_name = {policy.score.name: policy for policy in (*self.fixed, *policies)}
        return replace(self, fixed=tuple(by_name.values()))

    def without_goal(self) -> "Request":
        return replace(self, settings=self.settings.with_parts(ForGoal()))
