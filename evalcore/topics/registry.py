"""How a topic enters its sections and its findings in every report."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from evalcore import topics
from evalcore.blocks import Section
from evalcore.evaluation.evaluation import Evaluation
from evalcore.findings import Finding
from evalcore.plugins import modules_in

Built = TypeVar("Built", bound=Callable[[Evaluation], Section | None])
Noticed = TypeVar("Noticed", bound=Callable[[Evaluation], Iterable[Finding]])
FOLDS = 6  # sections from this place on are never on the first page
APPENDIX = 100  # sections from this place on are left out of a terminal and a notebook


@dataclass(frozen=True)
class Entry:
    place: int
    build: Callable[[Evaluation], Any]
    trait: str | None  # that the task must have
    truth: bool | None  # whether it is for rows with a truth or without; None is for both

    def fits(self, evaluation: Evaluation) -> bool:
        return self.truth in (None, evaluation.is_measurable) and self.trait in (
            None,
            *evaluation.traits,
        )


SECTIONS: list[Entry] = []
FINDINGS: list[Entry] = []


def section(
    place: int, trait: str | None = None, truth: bool | None = True
) -> Callable[[Built], Built]:
    def register(build: Built) -> Built:
        SECTIONS.append(Entry(place, build, trait, truth))
        return build

    return register


def finds(
    place: int, trait: str | None = None, truth: bool | None = True
) -> Callable[[Noticed], Noticed]:
    def register(build: Noticed) -> Noticed:
        FINDINGS.append(Entry(place, build, trait, truth))
        return build

    return register


def entries_for(evaluation: Evaluation, among: list[Entry]) -> list[Entry]:
    modules_in(topics)
    return sorted((e for e in among if e.fits(evaluation)), key=lambda entry: entry.place)
