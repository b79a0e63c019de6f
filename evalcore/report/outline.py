"""Which sections a report has, in order. One with nothing to say is left out."""

from dataclasses import replace

from evalcore.blocks import Charts, Grid, Live, Section, Text
from evalcore.caching import cached
from evalcore.evaluation.evaluation import Evaluation
from evalcore.topics.registry import APPENDIX, SECTIONS, entries_for

BIASED_SAMPLE = (
    "The rows that have a truth are a biased sample. Figures that need the truth are of those "
    "alone."
)


def title(evaluation: Evaluation) -> str:
    return evaluation.settings.title or f"Evaluation of {evaluation.dataset.table.name}"


def first_page(evaluation: Evaluation) -> list[Section]:
    return [section for section in _built(evaluation, False) if section.shown == "first"]


def folds(evaluation: Evaluation, with_appendix: bool = True) -> list[Section]:
    main = [section for section in _built(evaluation, False) if section.shown != "first"]
    return main + _built(evaluation, True) if with_appendix else main


def sections(evaluation: Evaluation) -> list[Section]:
    return first_page(evaluation) + folds(evaluation)


@cached(2)
def _built(evaluation: Evaluation, is_appendix: bool) -> list[Section]:
    entries = (e for e in entries_for(evaluation, SECTIONS) if (e.place >= APPENDIX) == is_appendix)
    built = (entry.build(evaluation) for entry in entries)
    kept = [section for section in built if section and section.blocks]
    return list(map(_cautioned, kept)) if evaluation.biased_sample else kept


def _cautioned(section: Section) -> Section:
    """Whatever shows figures of the labelled rows says that those are biased."""
    has_figures = any(
        isinstance(block, Charts | Live) or (isinstance(block, Grid) and block.has_intervals)
        for block in section.blocks
    )
    if not has_figures:
        return section
    blocks = [Text(BIASED_SAMPLE, "aside"), *section.blocks]
    return replace(section, blocks=blocks, verdict=section.verdict and "of a biased sample")
