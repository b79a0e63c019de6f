"""One way in which a file can be read in two ways."""

from dataclasses import dataclass
from typing import Any

from evalcore.evaluation.rows.subset import Subset


@dataclass(frozen=True)
class Doubt:
    prompt: str
    option: str  # how the command answers it
    answers: dict[str, dict[str, Any]]  # the options of each; the first is the plain reading
    always: bool | None = None  # whether to ask, if that doesn't depend on the figures
    unlikely: tuple[str, ...] = ()  # answers that are offered, and are no reason to ask
    labels_of: Subset | None = None  # if it is about which of these rows have a label
