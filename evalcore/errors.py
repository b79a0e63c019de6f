"""The errors that users are meant to read."""

from dataclasses import dataclass, field
from typing import Any

from evalcore import phrasing

MOST_ANSWERS = 12  # that a message gives with their evidence


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


class InputError(ValueError):
    """The file or the options can't be used. The message says where, why and what to do."""

    def __init__(self, message: str, option: str | None = None, role: str | None = None) -> None:
        # The dashboard shows `message` alone, because it has controls in place of options.
        super().__init__(f"{message} Use {option}." if option else message)
        self.message, self.option = message, option
        self.role = role  # that no column could be found for


class OptionError(InputError):
    """About one option, which the command knows by its flag and a page by its name."""

    def __init__(self, option: str, problem: str) -> None:
        super().__init__(f"{flag(option)} {problem}")
        self.message = f"The setting {phrasing.quoted(option.replace('_', ' '))} {problem}"


class DifferentCases(InputError):
    """Files that were to be a model each turn out to be of other rows."""


@dataclass(frozen=True)
class Answer:
    """One way to settle a question, with the evidence for it and the options that it sets."""

    label: str
    evidence: str
    options: dict[str, Any] = field(default_factory=dict)


class Question(InputError):
    """The file has more than one plausible reading."""

    def __init__(
        self, prompt: str, option: str, answers: list[Answer], settled: Any = None
    ) -> None:
        shown = [
            phrasing.quoted(a.label) + (f" ({a.evidence})" if a.evidence else "")
            for a in answers[:MOST_ANSWERS]
        ]
        more = (
            f"; also {phrasing.names((a.label for a in answers[MOST_ANSWERS:]), 100)}"
            if answers[MOST_ANSWERS:]
            else ""
        )
        super().__init__(f"{prompt} Candidates: {'; '.join(shown)}{more}.", option)
        self.message = prompt
        self.answers = answers
        self.settled = settled  # the column roles that were clear before this came up
        self.label_shares: list[Any] = []  # for a page to draw, if it is about missing labels
