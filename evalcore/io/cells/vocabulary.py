"""Look-ups in vocabulary.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from pathlib import Path

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
NAMES: dict[str, list[str]] = _DATA["names"]
_MEANING = {word: meaning for meaning, words in NAMES.items() for word in words}
_UNSPACED = [word for word in _MEANING if unicodedata.east_asian_width(word[0]) == "W"]
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")

CELLS = {name: frozenset(words) for name, words in _DATA["cells"].items() if name != "pairs"}
PAIRS: list[list[str]] = _DATA["cells"]["pairs"]
MISSING_NUMBER = CELLS["missing_number"] | CELLS["missing_label"]
FOLLOWS_TRUTH = frozenset(_DATA["conventions"]["follows_truth"])
CLOSING_PAIR: list[str] = _DATA["conventions"]["closing_pair"]
TIE = "(tie)"  # the truth of a row on which the raters tie
HINTS = {role: frozenset(words) for role, words in _DATA["hints"].items()}
SCORE_MEANINGS = frozenset({"probability", "score", "confidence"})
ROLE_MEANINGS = SCORE_MEANINGS | {"truth", "label", "prediction"}


def words(name: str) -> list[str]:
    name = unicodedata.normalize("NFKC", name)
    name = re.sub(r"(?i)^(predicted|actual)(?=class|label|prob)", r"\1 ", name)
    if not name.isascii():
        for word in _UNSPACED:
            name = name.replace(word, f" {word} ")
    return [word.casefold() for word in _WORD.findall(name)]


def meanings(name: str) -> frozenset[str]:
    """The lists of vocabulary.toml that a column's name draws on."""
    parts = words(name)
    return frozenset(_MEANING[word] for word in (*parts, "".join(parts)) if word in _MEANING)


def subject(name: str) -> str:
    """What a name is about, without its role: "sport" for true_sport and for p_sport."""
    return " ".join(w for w in words(name) if w != "is" and _MEANING.get(w) not in ROLE_MEANINGS)


def topic(name: str) -> str:
    """The label that a column is about, even one called spam or risk, which are also role words."""
    parts = words(name)
    telling = [w for w in parts if _MEANING.get(w) == "label" and w not in HINTS["any_label"]]
    return subject(name) or " ".join(telling or parts[1:][-1:])


def hints(name: str, role: str) -> bool:
    return not HINTS[role].isdisjoint(words(name))


def obvious_positive(keys: Iterable[str]) -> str | None:
    """The positive side of the usual pair that these labels come from."""
    present = set(keys)
    return next((pair[1] for pair in PAIRS if present and present <= set(pair)), None)


def side(key: str) -> bool | None:
    """Whether a label is a usual word for positive or for negative."""
    return next((key == pair[1] for pair in PAIRS if key in pair), None)
