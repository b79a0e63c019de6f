"""Which sections a report has, in order. One with nothing to say is left out."""

from evalcore.evaluation.unlabelled import Reportable, Unlabelled
from evalcore.plugins import modules_in
from evalcore.report import sections as folder
from evalcore.report.blocks import Section
from evalcore.report.sections.watching import without_labels

modules_in(folder)


def title(evaluation: Reportable) -> str:
    table = evaluation.table if isinstance(evaluation, Unlabelled) else evaluation.dataset.table
    return evaluation.settings.title or f"Evaluation of {table.name}"


def sections(evaluation: Reportable, with_appendix: bool = True) -> list[Section]:
    if isinstance(evaluation, Unlabelled):
        return [own for own in without_labels(evaluation)[: 2 + with_appendix] if own.blocks]
    built = (
        entry.build(evaluation)
        for entry in sorted(folder.ENTRIES, key=lambda entry: entry.place)
        if entry.topic in (None, *evaluation.topics)
        and (with_appendix or entry.place < folder.APPENDIX)
    )
    return [section for section in built if section and section.blocks]
