"""The group that the others' rates are set against."""

from evalcore import phrasing
from evalcore.columns.predictions.groupings import MISSING
from evalcore.columns.predictions.periods import NO_DATE
from evalcore.errors import InputError
from evalcore.evaluation.rows.subset import Subset
from evalcore.io.cells.labels import key_of
from evalcore.options import CROSS, Settings


def reference_group(settings: Settings, subset: Subset, column: str) -> str:
    """The largest one that has the named values. A crossed column may have some named."""
    named = {name.casefold(): value for name, value in settings.reference}
    if strange := named.keys() - set(map(str.casefold, settings.segmented_by)):
        raise InputError(
            f"The results are not split by {phrasing.names(sorted(strange))}.", "--by COLUMN"
        )
    groups = subset.segments(column)
    fitting = list(groups)
    for name in [column] if column.casefold() in named else column.split(CROSS):
        if wanted := named.get(name.casefold()):
            whole, part = subset.grouping(column), subset.grouping(name)
            fitting = [
                group
                for group in fitting
                if key_of(part.labels[part.codes[whole.rows[group][0]]]) == key_of(wanted)
            ]
            if not fitting:
                rows = f" in the {subset.title} rows" if subset.title else ""
                raise InputError(
                    f"{phrasing.quoted(name)} has no group {phrasing.quoted(wanted)}{rows}. "
                    f"Choose from {phrasing.names(subset.segments(name))}."
                )
    return max(fitting, key=lambda group: (is_a_group(group), groups[group].predictions.mass))


def is_a_group(name: str) -> bool:
    """And not the rows that have none."""
    return not {MISSING, NO_DATE} & set(name.split(CROSS))


def is_named(settings: Settings, column: str) -> bool:
    names = {name.casefold() for name in (column, *column.split(CROSS))}
    return any(name.casefold() in names for name, _ in settings.reference)
