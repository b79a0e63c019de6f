"""A column of dates to days, weeks, months or quarters, or to before and after."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from evalcore import limits, phrasing
from evalcore.errors import InputError
from evalcore.grouping import Grouping
from evalcore.io.cells.dates import dates, holds_dates
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.predictions import Array

UNITS = ("quarter", "month", "week", "day")
NO_DATE = "(no date)"
_ENOUGH = 5  # periods, for a trend to show


@dataclass(frozen=True)
class Periods:
    """A way to cut a column into groups. Without a unit, it takes one that suits the dates."""

    unit: str | None = None
    order: str | None = None

    def __call__(self, table: Table, column: str) -> Grouping:
        days = dates(table, column, self.order).days
        distinct, places = np.unique(days, return_inverse=True)
        unit = self.unit or usual_unit(distinct)
        names = [_name(day, unit) for day in distinct.tolist()]
        codes = {name: code for code, name in enumerate(dict.fromkeys(names))}
        what = f"{unit.capitalize()}s in column {phrasing.quoted(column)}"
        limits.require_at_most(len(codes), limits.PERIODS, what, "Choose a longer period.")
        return Grouping(
            column, tuple(codes), np.array([codes[name] for name in names], int)[places]
        )


def usual_unit(days: Array) -> str:
    """The longest that makes enough periods."""
    distinct = np.unique(days[~np.isnat(days)]).tolist()
    sizes = {unit: len({_name(day, unit) for day in distinct}) for unit in UNITS}
    if len(distinct) > 1 and all(day.day == 1 and day.month % 3 == 1 for day in distinct):
        return "quarter"
    if 1 < len(distinct) <= 53 and all(day.weekday() == 0 for day in distinct):
        return "week"
    sizes["quarter"] *= sizes["month"] > 36
    return next(unit for unit in UNITS if sizes[unit] >= min(_ENOUGH, sizes["day"]))


def _name(day: datetime.date | None, unit: str) -> str:
    if day is None:
        return NO_DATE
    if unit == "quarter":
        return f"{day.year}-Q{(day.month + 2) // 3}"
    if unit == "week":
        return "{}-W{:02}".format(*day.isocalendar()[:2])
    return day.isoformat()[: 7 if unit == "month" else 10]


def before_and_after(table: Table, columns: Columns) -> Grouping:
    if not columns.time:
        raise InputError("A split at a date needs the column of dates.", "--time COLUMN")
    days, start = dates(table, columns.time).days, np.datetime64(columns.split_at)
    split = Grouping(columns.time, ("", "validation", "test"), (days < start) + 2 * (days >= start))
    if not (len(split.rows["validation"]) and len(split.rows["test"])):
        raise InputError(
            f"The dates in {phrasing.quoted(columns.time)} run from {np.nanmin(days)} to "
            f"{np.nanmax(days)}, so {start} leaves one side empty. Choose a date in between."
        )
    return split


def the_date_column(table: Table, among: Iterable[str]) -> str:
    names = [name for name in map(table.find, among) if holds_dates(table, name)]
    if len(names) != 1:
        raise InputError("Say which column holds each row's date.", "--time COLUMN")
    return names[0]
