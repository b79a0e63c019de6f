"""`evalcore report --help`: the few options that a newcomer needs, and then the rest by topic."""

from dataclasses import fields

import click

from evalcore.options import ByHand, Columns, Costs, ForGoal, Reading


def _of(*parts: type) -> tuple[str, ...]:
    return tuple(field.name for part in parts for field in fields(part))


# An option is listed under the first title that has it.
_TOPICS = {
    "To start with": (
        *("outputs", "truth", "score", "positive", "threshold", "optimize", "subject_to"),
        *("by", "require", "help"),
    ),
    "Choosing the threshold": (
        *_of(ForGoal, Costs, ByHand),
        *("per_class", "threshold_by", "scale_by", "recalibrate", "calibration_map", "prevalence"),
    ),
    "More files, and earlier reports": (
        *("test", "test_reading", "test_column", "truth_file", "id", "stack", "corrections"),
        *("from_report", "as_of", "model", "baseline", "match"),
    ),
    "What the columns mean": _of(Columns),
    "How the file is read": _of(Reading),
}
_THE_REST = "What the report holds"


class GroupedHelp(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        left = {
            option.name: record
            for option in self.get_params(ctx)
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx))
        }
        for title, names in (_TOPICS | {_THE_REST: tuple(left)}).items():
            with formatter.section(title):
                formatter.write_dl([left.pop(name) for name in names if name in left])
