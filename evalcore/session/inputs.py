"""From files and options to an evaluation, for the command, `evaluate()` and the pages alike."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evalcore.analysis.constraints import parse_constraint
from evalcore.analysis.metrics import METRICS
from evalcore.caching import cached
from evalcore.errors import InputError
from evalcore.evaluation.dataset import load
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.saved_report import SavedReport
from evalcore.options import ByHand, Reading, Settings
from evalcore.reading.building.second_file import about_the_test_file
from evalcore.reading.files import read_bytes
from evalcore.reading.sources import Source, head_of, open_source
from evalcore.report.json_format import read_report
from evalcore.tasks import TASKS


@dataclass(frozen=True, eq=False)
class File:
    content: Any  # bytes, a path, a data frame or an engine's rows
    name: str = ""

    @cached(2)
    def source(self, reading: Reading) -> Source:
        if isinstance(self.content, bytes):
            return read_bytes(self.content, self.name, reading)
        return open_source(self.content, reading)


@dataclass(frozen=True, eq=False)
class Inputs:
    file: File
    test: File | None = None
    saved: SavedReport | None = None

    @property
    def files(self) -> list[File]:
        return [self.file, *filter(None, [self.test])]

    def evaluation(self, settings: Settings) -> Evaluation:
        """Its policies are chosen when they are first asked for."""
        source = self.file.source(settings.reading)
        with about_the_test_file(settings):
            test = self.test.source(settings.reading_of_test) if self.test else None
        dataset = load(source, settings, test)
        return TASKS[dataset.task](dataset, settings, self.saved)

    def frozen_settings(self, reading: Reading) -> Settings:
        """Those that apply the saved report, if there is one."""
        table = head_of(self.file.source(reading))
        return (self.saved.settings_for(table) if self.saved else Settings()).with_parts(reading)


def open_evaluation(data: Any, test: Any, from_report: Any, options: dict[str, Any]) -> Evaluation:
    options = {n: v for n, v in options.items() if v is not None and not _is_empty_list(v)}
    given = Settings(**options)
    for text in given.require:  # before a large file is read
        parse_constraint(text, METRICS)
    saved = None if from_report is None else _saved_at(Path(from_report))
    if saved and (given.has_goal or given.part(ByHand) != ByHand()):
        raise InputError(
            "An earlier report's threshold is applied frozen. Leave out either the report or the "
            "threshold and goal."
        )
    inputs = Inputs(File(data), None if test is None else File(test), saved)
    return inputs.evaluation(replace(inputs.frozen_settings(given.reading), **options)).validated()


def _is_empty_list(value: object) -> bool:
    return isinstance(value, tuple | list) and not value


def _saved_at(path: Path) -> SavedReport:
    try:
        return read_report(path.read_bytes(), path.name)
    except OSError as error:
        raise InputError(
            f'The report "{path}" can\'t be opened: {error.strerror}. Check the path.'
        ) from None
