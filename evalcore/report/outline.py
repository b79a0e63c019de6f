"""Which sections a report has, in order. One with nothing to say is left out."""

from evalcore.evaluation.evaluation import Evaluation
from evalcore.plugins import modules_in
from evalcore.report import sections as folder
from evalcore.report.blocks import Section

modules_in(folder)


def title(evaluation: Evaluation) -> str:
    return evaluation.settings.title or f"Evaluation of {evaluation.dataset.table.name}"


def sections(evaluation: Evaluation, with_appendix: bool = True) -> list[Section]:
    built = (
        entry.build(evaluation)
        for entry in sorted(folder.ENTRIES, key=lambda entry: entry.place)
        if entry.topic in (None, *evaluation.topics)
        and (with_appendix or entry.place < folder.APPENDIX)
    )
    return [section for section in built if section and section.blocks]
