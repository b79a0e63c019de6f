"""Each option, declared once.

`Settings`, the command and its help, the keywords of `evaluate()`, the JSON report's `settings` and
the recorded command all follow from the fields here.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import FrozenInstanceError, dataclass, fields, replace
from functools import cached_property
from operator import itemgetter
from typing import Any, Generic, Self, TypeVar

from evalcore import parsing, phrasing
from evalcore.errors import InputError
from evalcore.parsing import Cost, between, one_of, parse_threshold, texts, threshold_text

Given = TypeVar("Given")
Held = TypeVar("Held")


@dataclass(frozen=True)
class Option(Generic[Given, Held]):
    """A field that is set once, and parses what it is given. None stands for its default.

    It does the freezing itself, because mypy misreads an inherited field of a frozen dataclass.
    """

    takes: str  # as the help shows it: "" for a switch, and a trailing "..." if it can be repeated
    help: str
    parse: Callable[[str, Any], Any] = parsing.one_text
    default: Any = None
    write: Callable[[Any], Any] = lambda held: list(held) if isinstance(held, tuple) else held

    @property
    def repeats(self) -> bool:
        return self.takes.endswith("...")

    def __set_name__(self, owner: type, name: str) -> None:
        vars(self)["name"] = name
        OPTIONS[name] = self

    def __get__(self, settings: object, owner: type) -> Held:
        return None if settings is None else vars(settings)[vars(self)["name"]]  # type: ignore[return-value]

    def __set__(self, settings: object, given: Given | None) -> None:
        name = vars(self)["name"]
        if name in vars(settings):
            raise FrozenInstanceError(name)
        if given is None or (isinstance(given, tuple | list) and not given):
            vars(settings)[name] = () if self.repeats else self.default
        else:
            vars(settings)[name] = self.parse(name, given)


def _named_thresholds(held: tuple[tuple[str | None, float], ...]) -> list[str]:
    return [("" if name is None else f"{name}=") + threshold_text(value) for name, value in held]


@functools.lru_cache(8)
def _kinds(texts: tuple[str, ...]) -> dict[str, str]:
    return {name: kind for name, _, kind in (text.rpartition("=") for text in texts)}


def _switch(option: str, on: object) -> bool:
    return bool(on)


def _alone(held: tuple[str, ...]) -> object:
    """Programs that read the JSON report expect a single value as text."""
    return held[0] if len(held) == 1 else list(held)


CROSS = " × "  # between the names of columns that are crossed
EVERY_OTHER = "*"  # as a column to ignore
OPTIONS: dict[str, Option[Any, Any]] = {}
Text = Option[object, str | None]
Texts = Option[str | Sequence[object], tuple[str, ...]]
Pairs = Option[Mapping[Any, Any] | Sequence[Any], tuple[tuple[str, str], ...]]
Switch = Option[bool, bool]
Thresholds = Option[
    float | str | Mapping[Any, Any] | Sequence[Any], tuple[tuple[str | None, float], ...]
]
Number = Option[float | str, float | None]


@dataclass(unsafe_hash=True, kw_only=True)
class Reading:
    """How a file is laid out. None means: work it out from the file."""

    sheet: Text = Option("NAME", "The sheet of a workbook.")
    separator: Text = Option(
        "CHAR", "A character, or comma, semicolon, tab, pipe or space.", parsing.separator_mark
    )
    encoding: Text = Option("NAME", "The text encoding, such as cp949.")
    header_row: Option[int, int | None] = Option(
        "N", "The row with the column names, or 0 for none.", parsing.whole
    )
    decimal: Text = Option("MARK", "point or comma.", parsing.decimal_mark)
    date_order: Text = Option(
        "ORDER",
        "day-first, month-first or year-first, where dates such as 03/04/26 leave it open.",
        one_of("day-first", "month-first", "year-first"),
    )


@dataclass(unsafe_hash=True, kw_only=True)
class Columns:
    """What the columns mean, and which are the validation and the test rows."""

    truth: Texts = Option("COL...", "The actual class, or one-hot or multilabel columns.", texts)
    score: Texts = Option(
        "COL...", "The positive class's probability or decision score, for each model.", texts
    )
    class_score: Pairs = Option(
        "CLASS=COL...", "One class's or label's score.", parsing.pairs, write=dict
    )
    pred: Texts = Option("COL...", "The predicted class, for each model.", texts)
    confidence_column: Text = Option("COL", "The confidence in whichever class --pred names.")
    rater: Texts = Option(
        "COL...",
        "One of several people's labels, whose majority is the truth. In a long file, the column "
        "that names each row's rater.",
        texts,
    )
    ordered: Switch = Option(
        "", "The classes are grades, in the order of their numbers.", _switch, False
    )
    class_order: Texts = Option(
        "CLASS...",
        "The grades from the lowest up, as in poor,fair,good. It implies --ordered.",
        texts,
    )
    positive: Text = Option("LABEL", "The class being looked for; it is set against all the rest.")
    lower_is_positive: Texts = Option("COL...", "Low values of this score mean positive.", texts)
    of_other_class: Texts = Option(
        "COL...", "This score is the probability of the class that is not positive.", texts
    )
    label_separator: Text = Option("TEXT", "What separates several labels in one cell, or 'none'.")
    score_kind: Texts = Option(
        "[COL=]KIND...",
        "What the scores are: probability, percent, decision, logits or votes; or raw, as they "
        "are.",
        parsing.score_kinds,
        write=_alone,
    )
    map_prediction: Pairs = Option(
        "FROM=TO...",
        "A predicted class, or a score column's class, is this actual class.",
        parsing.pairs,
        write=dict,
    )
    ignore_truth: Texts = Option(
        "LABEL...", "Leave out the rows with this truth, such as -100.", texts
    )
    map_truth: Pairs = Option(
        "FROM=TO...", "This truth is that class, as in --map-truth=-1=1.", parsing.pairs, write=dict
    )
    missing_score: Texts = Option(
        "VALUE...", "This score means that there is none, such as -1.", texts
    )
    no_prediction: Text = Option(
        "drop|wrong",
        "What becomes of a row with no prediction. You are asked where it matters.",
        one_of("drop", "wrong"),
    )
    ignore_column: Texts = Option(
        "COL...",
        "This column has no role, whatever it looks like. '*' gives no column beside the "
        "truth and the outputs a role unasked.",
        texts,
    )
    unlabelled: Text = Option(
        "estimate|negative|unknown|drop",
        "What a row without a truth stands for. You are asked where it matters.",
        one_of("estimate", "negative", "unknown", "drop"),
    )
    sampling_probability: Text = Option("COL", "Each row's chance of having been labelled.")
    where: Texts = Option(
        "RULE...", "Judge only these rows, as in age>=18 or region=north.", parsing.row_rules
    )
    id: Text = Option("COL", "The column on which several files are joined.")
    model_column: Text = Option(
        "COL", "In a long file, the column that says which model a row is from."
    )
    stack: Switch = Option(
        "", "Several files are one model's rows, and not a model each.", _switch, False
    )
    weight: Text = Option("COL", "Sample weights.")
    count: Text = Option("COL", "How many cases each row stands for.")
    split: Text = Option("COL", "The column that marks validation and test rows.")
    choose_on: Texts = Option(
        "VALUE...", "Choose the threshold on the rows with this mark.", texts, write=_alone
    )
    test_on: Texts = Option(
        "VALUE...", "Apply it, frozen, to the rows with this mark.", texts, write=_alone
    )
    cluster: Text = Option("COL", "Rows that share this value belong together, as a patient's do.")
    per_cluster: Text = Option(
        "max|mean",
        "Judge one row for each cluster, by its highest or its mean score.",
        one_of("max", "mean"),
    )
    fold: Text = Option("COL", "The cross-validation fold that each row was predicted in.")
    time: Text = Option("COL", "Each row's date, for results in each period.")
    split_at: Text = Option(
        "DATE", "Choose on the rows before this date, and test on the rest.", parsing.day
    )

    def kind_of(self, column: str) -> str | None:
        return _kinds(self.score_kind).get(column, _kinds(self.score_kind).get(""))

    @property
    def outputs(self) -> tuple[str, ...]:
        """Every column that a model wrote."""
        confidence = (self.confidence_column,) if self.confidence_column else ()
        return (*self.score, *map(itemgetter(1), self.class_score), *self.pred, *confidence)

    @property
    def is_graded(self) -> bool:
        return self.ordered or bool(self.class_order)

    def ignores(self, column: str) -> bool:
        return column.casefold() in map(str.casefold, self.ignore_column)

    def may_have_a_role(self, column: str) -> bool:
        """Beside the truth and the outputs, and without being named."""
        return EVERY_OTHER not in self.ignore_column and not self.ignores(column)


@dataclass(unsafe_hash=True, kw_only=True)
class Costs:
    """How the two kinds of error are weighed."""

    beta: Option[float | str, float] = Option(
        "B", "F-beta's beta. The default is 2.", between(0, 1000), 2.0
    )
    cost_fp: Option[Cost, Cost | None] = Option(
        "X", "The cost of a false positive (false alarm): a number or a column.", parsing.cost
    )
    cost_fn: Option[Cost, Cost | None] = Option(
        "X", "The cost of a false negative (miss): a number or a column.", parsing.cost
    )

    cost_review: Number = Option(
        "X",
        "The cost of one review. With --optimize cost, both thresholds are chosen.",
        parsing.price,
    )
    cost_tp: Number = Option(
        "X", "The cost of a true positive. A gain is negative.", between(-1e50, 1e50)
    )
    cost_tn: Number = Option(
        "X", "The cost of a true negative. A gain is negative.", between(-1e50, 1e50)
    )
    cost_unit: Text = Option("TEXT", "What the costs are in, such as € or minutes.")

    def money(self, cost: float) -> str:
        amount, unit = phrasing.amount(cost), self.cost_unit or ""
        if len(unit) > 1:
            return f"{amount} {unit}"
        return f"-{unit}{amount[1:]}" if amount.startswith("-") else unit + amount

    @property
    def costed(self) -> bool:
        return self.cost_fp is not None and self.cost_fn is not None


@dataclass(unsafe_hash=True, kw_only=True)
class ForGoal:
    """What the policy is chosen for."""

    optimize: Text = Option("METRIC", "Choose the threshold that is best for this metric.")
    subject_to: Texts = Option("RULE...", "A constraint on that, such as 'recall>=0.8'.", texts)
    guarantee: Number = Option(
        "P", "The long-run rates must meet the constraints with this confidence.", between(0.5, 1)
    )

    lower_subject_to: Texts = Option(
        "RULE...",
        "Take the highest lower threshold at which this holds, and review from there up.",
        texts,
    )

    @property
    def has_goal(self) -> bool:
        """For the threshold itself."""
        return bool(
            self.optimize or self.subject_to or (self.guarantee and not self.lower_subject_to)
        )


@dataclass(unsafe_hash=True, kw_only=True)
class ByHand:
    """The policy's own numbers, where they are given."""

    # (model or label, value); a name of None is for all, and NaN flags nobody.
    threshold: Thresholds = Option(
        "[NAME=]T...",
        "A fixed threshold, for all or for one model or label. With several classes, abstain "
        "below this confidence.",
        parsing.thresholds,
        write=_named_thresholds,
    )
    lower_threshold: Thresholds = Option(
        "[NAME=]T...",
        "Clear a row below this, and review it from here up to the threshold.",
        parsing.thresholds,
        write=_named_thresholds,
    )
    min_confidence: Number = Option(
        "C", "Multiclass: abstain below this top score.", parse_threshold, write=threshold_text
    )

    policy: Texts = Option(
        "JSON...", "A whole policy of any kind, as `decisions` in a JSON report has it.", texts
    )

    @property
    def fixed(self) -> dict[str | None, float]:
        """The thresholds that are set by hand."""
        return ({} if self.min_confidence is None else {None: self.min_confidence}) | dict(
            self.threshold
        )

    def sets_lower(self, name: str) -> bool:
        return bool(dict(self.lower_threshold).keys() & {None, name})

    def only_for(self, names: Sequence[str]) -> "ByHand":
        """What it sets for these models or labels."""

        def kept(typed: tuple[tuple[str | None, float], ...]) -> list[tuple[str, float]]:
            values = dict(typed)
            each = ((name, values.get(name, values.get(None))) for name in names)
            return [(name, value) for name, value in each if value is not None]

        return ByHand(
            threshold=kept(self.threshold),
            lower_threshold=kept(self.lower_threshold),
            min_confidence=self.min_confidence if names else None,
        )


Part = TypeVar("Part", Reading, Columns, Costs, ForGoal, ByHand)


@dataclass(unsafe_hash=True, kw_only=True)
class Settings(ByHand, Costs, ForGoal, Columns, Reading):
    """Every option. `replace` parses what it is given, so a `Settings` is always well formed."""

    test_reading: Pairs = Option(
        "OPTION=VALUE...",
        "How the test file is read, where that differs: sheet=Test. No value means automatic.",
        parsing.pairs,
        write=dict,
    )
    test_column: Pairs = Option(
        "COL=ITS_NAME...", "What the test file calls a column.", parsing.pairs, write=dict
    )
    model: Text = Option(
        "NAME", "The model that decides. The default is the best on the validation rows."
    )
    baseline: Text = Option(
        "NAME",
        "The model in use, or its JSON report. The others are candidates, and gates apply to "
        "them alone.",
    )
    match: Text = Option(
        "flagged|recall|fpr",
        "Give each candidate the threshold that matches the baseline on this.",
        one_of("flagged", "recall", "fpr"),
    )
    per_class: Switch = Option(
        "",
        "A threshold for each predicted class; one that can't meet the goal is never answered.",
        _switch,
        False,
    )
    threshold_by: Text = Option(
        "COL",
        "A threshold for each value of this column. --threshold VALUE=T sets one, and a constraint "
        "such as 'recall[COL=*]>=0.8' is for each.",
    )
    scale_by: Text = Option(
        "[NAME=]COL", "Put the threshold on the probability times this column: the expected loss."
    )
    recalibrate: Text = Option(
        "METHOD",
        "Add a recalibrated model: logistic, isotonic or temperature.",
        one_of("logistic", "isotonic", "temperature"),
    )
    calibration_map: Pairs = Option(
        "MODEL=MAP...",
        "A recalibration that was fitted before, as a JSON report records it.",
        parsing.pairs,
        write=dict,
    )
    prevalence: Number = Option(
        "P", "The share of positives in use. Goals and gates read the results there.", between(0, 1)
    )
    by: Texts = Option("COL...", "Results for each segment.", texts, write=_alone)
    intersect: Switch = Option("", "Also cross the --by columns.", _switch, False)
    reference: Pairs = Option(
        "COL=VALUE...",
        "The group that the others are set against. The default is the largest.",
        parsing.pairs,
        write=dict,
    )
    max_fpr: Number = Option("X", "Also give the partial AUC up to this FPR.", parsing.up_to_one)
    period: Text = Option(
        "UNIT",
        "day, week, month or quarter. The default suits the dates' range.",
        one_of("day", "week", "month", "quarter"),
    )
    find_slices: Switch = Option(
        "", "Search the other columns for groups of rows with more errors.", _switch, False
    )
    require: Texts = Option(
        "RULE...", "A gate that must hold: 'recall>=0.8', 'f1[macro]>=baseline-0.02'.", texts
    )
    require_interval: Texts = Option(
        "RULE...", "A gate that must hold over the whole 95% confidence interval.", texts
    )
    corrections: Text = Option(
        "FILE", "Ids with their corrected truth. The file of predictions stays as it is."
    )
    as_of: Text = Option("NAME", "This entry's name in the history, such as 2026-05.")
    seed: Option[int, int] = Option(
        "N", "The bootstrap's seed. The default is 0.", parsing.whole, 0
    )
    title: Text = Option("TEXT", "The report's title.")
    notes: Text = Option("TEXT", "Notes on the model, for the report.")
    split_notes: Text = Option("TEXT", "How the data was split, for the report.")
    include_rows: Switch = Option(
        "", "List the most confident mistakes in the report.", _switch, False
    )

    @property
    def segmented_by(self) -> tuple[str, ...]:
        return (*self.by, CROSS.join(self.by)) if self.intersect and len(self.by) > 1 else self.by

    def part(self, kind: type[Part]) -> Part:
        return kind(**{field.name: getattr(self, field.name) for field in fields(kind)})

    def with_parts(self, *parts: Reading | Columns | Costs | ForGoal | ByHand) -> Self:
        return replace(self, **{name: v for part in parts for name, v in vars(part).items()})

    @cached_property
    def reading(self) -> Reading:
        return self.part(Reading)

    @cached_property
    def reading_of_test(self) -> Reading:
        given: dict[str, Any] = {
            name.replace("-", "_"): value or None for name, value in self.test_reading
        }
        if strange := given.keys() - vars(self.reading).keys():
            raise InputError(
                f"{phrasing.names(strange)} is not about how a file is read. Choose from "
                f"{', '.join(vars(self.reading))}."
            )
        return Reading(**vars(self.reading) | given)

    @cached_property
    def columns(self) -> Columns:
        return self.part(Columns)

    @cached_property
    def costs(self) -> Costs:
        return self.part(Costs)


def options_of(settings: Settings) -> dict[str, Any]:
    """The options that differ from their defaults, as JSON values that `Settings` takes."""
    defaults = Settings()
    return {
        field.name: OPTIONS[field.name].write(getattr(settings, field.name))
        for field in fields(Settings)
        if getattr(settings, field.name) != getattr(defaults, field.name)
    }


def settings_from(options: Mapping[str, Any]) -> Settings:
    """The reverse of `options_of`. An option of a later release is passed over."""
    return Settings(**{name: value for name, value in options.items() if name in OPTIONS})
