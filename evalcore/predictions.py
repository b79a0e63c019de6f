"""A file's predictions as arrays: what reading hands to analysis."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from numpy.typing import NDArray

from evalcore.design.rows import Design

Array = NDArray[Any]
Task = Literal["binary", "multiclass", "multilabel"]
ScoreKind = Literal["probability", "decision", "labels"]
ROUNDING = 1e-6  # by which a probability may leave 0 to 1


def _take(values: Array | None, rows: Array) -> Array | None:
    return None if values is None else values[rows]


@dataclass(frozen=True, eq=False)
class Detector:
    """Scores for one yes-or-no question: a binary model, one label, or "is this answer right?"."""

    name: str
    positive: str
    actual: Array
    scores: Array  # already multiplied by `sign`, so that higher always means positive
    kind: ScoreKind
    sign: int = 1
    known: Array | None = None  # the rows that say whether they have this label, if not all do
    # Where calibration is judged on other numbers than the scores. NaN where there is none.
    probabilities: Array | None = None
    overfitted: bool = (
        False  # the scores were fitted to these rows, so ranking is judged on those too
    )
    answers: Array | None = (
        None  # of a confidence: the class that it is in, by its place in `classes`
    )
    classes: tuple[str, ...] = ()
    original: str | None = None  # the model or label that it is a recalibration of

    def take(self, rows: Array) -> "Detector":
        return replace(
            self,
            actual=self.actual[rows],
            scores=self.scores[rows],
            known=_take(self.known, rows),
            probabilities=_take(self.probabilities, rows),
            answers=_take(self.answers, rows),
        )


@dataclass(frozen=True, eq=False)
class Classifier:
    """One multiclass model. Classes are numbered by their place in `classes`."""

    name: str
    classes: tuple[str, ...]
    actual: Array
    predicted: Array
    confidence: Array | None = None
    class_scores: dict[int, Array] = field(default_factory=dict)
    probabilities: bool = False  # the class scores lie in [0, 1] and sum to 1
    held_out: Array | None = None  # the confidence by maps that were fitted to other rows
    original: str | None = None  # the model that it is a recalibration of
    grades: Array | None = None  # of each class, if they are ordered; NaN for a stray answer
    ignored: frozenset[str] = frozenset()  # to predict one is a mistake, and it is in no average

    def take(self, rows: Array) -> "Classifier":
        return replace(
            self,
            actual=self.actual[rows],
            predicted=self.predicted[rows],
            held_out=_take(self.held_out, rows),
            confidence=_take(self.confidence, rows),
            class_scores={k: scores[rows] for k, scores in self.class_scores.items()},
        )


@dataclass(frozen=True, eq=False)
class Predictions:
    task: Task
    design: Design
    detectors: tuple[Detector, ...]
    classifiers: tuple[Classifier, ...] = ()

    @property
    def has_labels(self) -> bool:
        """Whether its detectors are one model's labels, and not a model each."""
        return len({detector.positive for detector in self.detectors}) > 1

    @property
    def length(self) -> int:
        return len((self.detectors or self.classifiers)[0].actual)

    @property
    def cases(self) -> int:
        """The number of rows, with each counted row repeated."""
        return self.length if self.design.count is None else int(self.design.count.sum())

    @property
    def mass(self) -> float:
        return self.length if self.design.mass is None else float(self.design.mass.sum())

    def take(self, rows: Array) -> "Predictions":
        return Predictions(
            self.task,
            self.design.take(rows),
            tuple(d.take(rows) for d in self.detectors),
            tuple(c.take(rows) for c in self.classifiers),
        )


def score_kind(scores: Array) -> ScoreKind:
    return "probability" if within_unit(scores.min(), scores.max()) else "decision"


def within_unit(low: float, high: float) -> bool:
    return bool(low >= -ROUNDING and high <= 1 + ROUNDING)


def outside_unit(values: Array) -> Array:
    return (values < -ROUNDING) | (values > 1 + ROUNDING)
