"""Which sections a report has, in order. One with nothing to say is left out."""

from collections.abc import Callable
from dataclasses import replace

from evalcore.blocks import Block, Charts, Live, Section, Text
from evalcore.caching import cached
from evalcore.evaluation.evaluation import Evaluation
from evalcore.topics.registry import APPENDIX, FOLDS, SECTIONS, Entry, entries_for


def title(evaluation: Evaluation) -> str:
    return evaluation.settings.title or f"Evaluation of {evaluation.dataset.table.name}"


def first_page(evaluation: Evaluation) -> list[Section]:
    return [s for s in _built(evaluation, lambda place: place < FOLDS) if s.shown == "first"]


def folds(evaluation: Evaluation, with_appendix: bool = True) -> list[Section]:
    built = _built(evaluation, lambda place: with_appendix or place < APPENDIX)
    return [section for section in built if section.shown != "first"]


def sections(evaluation: Evaluation) -> list[Section]:
    return first_page(evaluation) + folds(evaluation)


def _built(evaluation: Evaluation, is_wanted: Callable[[int], bool]) -> list[Section]:
    entries = (entry for entry in entries_for(evaluation, SECTIONS) if is_wanted(entry.place))
    built = (_section(evaluation, entry) for entry in entries)
    return [section for section in built if section and section.blocks]


@cached(100)
def _section(evaluation: Evaluation, entry: Entry) -> Section | None:
    section = entry.build(evaluation)
    assert not section or section.shown != "first" or entry.place < FOLDS
    return section


def in_words(sections: list[Section]) -> list[Section]:
    """Without their pictures, for a place that runs no script."""
    worded = (
        replace(section, blocks=[b for b in section.blocks if not isinstance(b, Live | Charts)])
        for section in sections
    )
    return [section for section in worded if not all(map(_is_a_label, section.blocks))]


def _is_a_label(block: Block) -> bool:
    return isinstance(block, Text) and block.style in ("caption", "heading")
