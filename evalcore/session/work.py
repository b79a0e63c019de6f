"""All that a person gave: files, options and what is typed in each form.

Nothing here is worked out from the data. `outcome.py` does that, anew after each change.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from evalcore.evaluation.rows.corrections import Corrections
from evalcore.loading.file import File
from evalcore.loading.file_sets import FileSet
from evalcore.options import Costs, ForGoal
from evalcore.policy.policy import Policies
from evalcore.session.typed import Typed
from evalcore.stats.thresholds.constraints import Constraint

Options = Mapping[str, Any]  # by their names in `Settings`; None takes one back
Mode = Literal["hand", "f1", "target", "cost"]
FormKey = tuple[File | None, str | None]  # the report that it starts from, and the class in focus
COSTS = tuple(option.name for option in fields(Costs) if option.name != "beta")
# Each class that is set against the rest has these of its own.
OF_A_FORM = frozenset(
    (
        *COSTS,
        *("beta", "prevalence", "max_fpr", "reference", "require", "require_interval"),
        *("recalibrate", "calibration_map", "scale_by", "per_class", "threshold_by", "policy"),
        *("lower_subject_to", "guarantee", "model", "baseline", "match"),
    )
)


@dataclass(frozen=True)
class Freeze:
    form: "Form"  # as it was then
    policies: Policies  # whose test results it revealed
    test_rows: tuple[object, ...]


@dataclass(frozen=True)
class Form:
    """The controls of a policy. Each keeps its value while another mode is in use."""

    options: Options = field(default_factory=dict)
    mode: Mode = "hand"
    typed: tuple[Typed, ...] = ()
    by_hand: frozenset[str] = frozenset()  # the models, labels or classes taken off the goal
    target: ForGoal | None = None
    limits: tuple[Constraint, ...] = ()  # on alerts and reviews, when choosing by cost
    bounds: Mapping[str, Constraint] = field(default_factory=dict)  # the last on each metric
    cost_columns: Options = field(default_factory=dict)  # in place of the numbers in `options`
    band: bool | None = None  # None leaves it to the lower thresholds that were given
    band_was_given: bool = False  # it was None when the band was turned off
    lower_by_hand: frozenset[tuple[str, str]] = frozenset()  # what would choose it, and whose
    model_as_it_is: bool = False  # the model was named although it had a recalibrated twin
    overruled: tuple[str, str] | None = None  # a candidate, and the baseline that it lost to
    pins: Policies = ()
    freeze: Freeze | None = None

    def with_options(self, **options: Any) -> "Form":
        return replace(self, options={**self.options, **options})


@dataclass(frozen=True)
class Work:
    files: FileSet
    options: Options = field(default_factory=dict)  # but for those of a form
    forms: Mapping[FormKey, Form] = field(default_factory=dict)
    corrections: Corrections | None = None
    sample_form: Options = field(default_factory=dict)  # what is typed to plan a sample
    restored: Options = field(default_factory=dict)  # from its own report; `options` come first
    restored_from: File | None = None  # a report does that once, whatever roles it has later
    # What was said under another truth or positive class, for when that comes back.
    set_aside: Mapping[tuple[str, object], Options] = field(default_factory=dict)
    seen: tuple[Freeze, ...] = ()  # every look at test rows

    @property
    def said(self) -> dict[str, Any]:
        return {**(self.restored if self.files.own_report else {}), **self.options}

    @property
    def is_untouched(self) -> bool:
        return not (self.forms or self.options or self.corrections)

    def with_options(self, **options: Any) -> "Work":
        return replace(self, options={**self.options, **options})

    def with_form(self, key: FormKey, form: Form) -> "Work":
        return replace(self, forms={**self.forms, key: form})
