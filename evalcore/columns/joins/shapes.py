"""Raters and repeated runs, however a file lays them out, to the one layout that is judged."""

from dataclasses import replace

from evalcore.columns.joins.raters import with_raters
from evalcore.columns.joins.repeats import PAIR, with_runs
from evalcore.io.sources import Source, head_of, in_memory
from evalcore.io.table import Table
from evalcore.options import Columns


def reshaped(source: Source, given: Columns, has_raters: bool = True) -> tuple[Source, Columns]:
    """`has_raters` is false where they are in the truth file."""

    def shape(table: Table) -> tuple[Table, Columns]:
        table, columns = with_runs(*(with_raters(table, given) if has_raters else (table, given)))
        return table, replace(columns, id=PAIR) if PAIR in table.names else columns

    head = head_of(source)
    table, columns = shape(head)
    if table is head:
        return source, columns
    return (table, columns) if source is head else shape(in_memory(source))
