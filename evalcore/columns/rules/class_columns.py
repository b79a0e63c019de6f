"""Pair score columns with classes by name: prob_cat, .pred_cat, p1, or plain cat."""

import re
from collections import Counter, defaultdict

import numpy as np

from evalcore.io.cells import vocabulary
from evalcore.io.cells.labels import key_of, spelling
from evalcore.io.profile import Profile, profiles, sum_to_one

Family = dict[str, str]  # a class's key -> its column, for columns that share a prefix and suffix
_OUTPUT_MEANINGS = vocabulary.SCORE_MEANINGS | {"prediction"}
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+|.")


def families(columns: list[Profile], classes: set[str]) -> list[Family]:
    """The sets of columns that are named after these classes, the fullest first."""
    aliases = _aliases(classes)
    by_name = {column.name: column for column in columns}
    by_affixes: dict[tuple[str, str], Family] = defaultdict(dict)
    for column in columns:
        for prefix, middle, suffix in _splits(column.name):
            key = aliases.get(key_of(middle), aliases.get(_loose(middle)))
            if key is not None:
                by_affixes[prefix, suffix].setdefault(key, column.name)
    kept: list[Family] = []
    for affixes, family in sorted(by_affixes.items(), key=lambda item: -len(item[1])):
        if any(set(family.values()) & set(other.values()) for other in kept):
            continue
        whole = _completed(family, affixes, columns)
        if _is_plausible(affixes, family, [by_name[name] for name in whole.values()]):
            kept.append(whole if len(family) > 1 or sum_to_one(_values(whole, by_name)) else family)
    return kept


def is_ranked(columns: list[Profile]) -> bool:
    """Best, second best and so on: such columns sum to 1 too, but belong to no class."""
    values = np.column_stack([c.values for c in sorted(columns, key=lambda c: c.name)])
    return len(values) >= 10 and len(columns) > 1 and bool((values[:, :-1] >= values[:, 1:]).all())


def _values(family: Family, by_name: dict[str, Profile]) -> list[np.ndarray]:
    return [by_name[name].values for name in family.values()]


def _loose(text: str) -> str:
    # R turns "very good" into very.good; other tools use underscores.
    return "\0" + re.sub(r"[\s._/]+|(?<=\w)-", " ", key_of(text))


def _aliases(classes: set[str]) -> dict[str, str]:
    loose = Counter(map(_loose, classes))
    aliases = {_loose(key): key for key in classes if loose[_loose(key)] == 1}
    if vocabulary.obvious_positive(classes):
        sides = {vocabulary.side(key): key for key in classes}
        for word in {word for pair in vocabulary.PAIRS for word in pair} - {"-1", "n", "y"}:
            if vocabulary.side(word) in sides:
                aliases[word] = sides[vocabulary.side(word)]
    return aliases | {key: key for key in classes}


def _splits(name: str) -> list[tuple[str, str, str]]:
    edges = sorted({0, *(piece.end() for piece in _PIECE.finditer(name))})
    glued = [len(p) for p in ("p", "prob") if name.casefold().startswith(p)]  # H2O's pyes
    return [
        (name[:start].casefold(), name[start:end], name[end:].casefold())
        for start in sorted({*edges[:9], *edges[-4:], *glued})
        for end in edges[-6:]
        if start < end and name[start:end] == name[start:end].strip()
    ]


def _completed(family: Family, affixes: tuple[str, str], columns: list[Profile]) -> Family:
    """With the columns of classes that the model knows and this file's truth lacks."""
    prefix, suffix = affixes
    taken = set(family.values())
    extra = {
        spelling(c.name[len(prefix) : len(c.name) - len(suffix)]): c.name
        for c in columns
        if c.name not in taken
        and len(c.name) > len(prefix) + len(suffix)
        and c.name.casefold().startswith(prefix)
        and c.name.casefold().endswith(suffix)
        and (prefix or suffix or (c.unit and not c.indicator and not c.bystander))
    }
    if not extra:
        return family
    by_name = {column.name: column for column in columns}
    if sum_to_one(_values(family | extra, by_name)):
        return family | extra
    probabilities = all(by_name[name].unit for name in taken)
    return family if probabilities or not (prefix or suffix) else family | extra


def _is_plausible(affixes: tuple[str, str], family: Family, columns: list[Profile]) -> bool:
    affix = " ".join(affixes)
    as_output = _names_an_output(affix)
    numbered = all(re.fullmatch(r"-?\d+", key) for key in family)
    if not as_output and not any(column.fractional for column in columns):
        return False
    counts_from_one = numbered and "0" not in family and len(columns) > 2
    if (counts_from_one or "#" in affix) and is_ranked(columns):
        return False
    if len(columns) > 1 and sum_to_one([column.values for column in columns]):
        return True
    if numbered:
        return _are_numbered_classes(affix, family, columns)
    return as_output or not vocabulary.words(affix)


def _are_numbered_classes(affix: str, family: Family, columns: list[Profile]) -> bool:
    if len(family) == 1:
        # score_1 and pred_1 are as likely to be the first of several models.
        return "probability" in vocabulary.meanings(affix) and not vocabulary.subject(affix)
    if len(columns) == 2:
        return _is_a_pair_of_classes(affix, family, columns)
    is_bare = not vocabulary.words(affix)
    return _names_an_output(affix) or is_bare or ("0" in family and _alone(columns))


def _names_an_output(affix: str) -> bool:
    votes = {"vote", "votes"} & set(vocabulary.words(affix))
    return bool(votes or vocabulary.meanings(affix) & _OUTPUT_MEANINGS)


def _alone(columns: list[Profile]) -> bool:
    """Whether no other column is named as an output, or goes on with their numbers as features
    do."""
    own = {column.name for column in columns}
    stem = re.sub(r"\d+", "", columns[0].name)
    others = (c for name, c in profiles(columns[0].sample).items() if name not in own)
    return not any(
        c.meanings & _OUTPUT_MEANINGS or re.sub(r"\d+", "", c.name) == stem for c in others
    )


def _is_a_pair_of_classes(affix: str, family: Family, pair: list[Profile]) -> bool:
    """Two classes' scores oppose each other; two models' scores don't."""
    if "[" in affix or ("0" in family and vocabulary.hints(affix, "logits")):
        return True
    first, second = (np.nan_to_num(c.values, posinf=0, neginf=0).clip(-1e9, 1e9) for c in pair)
    opposed = ((first - first.mean()) * (second - second.mean())).sum() < 0
    unbounded = not all(column.unit for column in pair) and "model" not in vocabulary.meanings(
        affix
    )
    if "0" in family and not _names_an_output(affix) and _alone(pair):
        return bool(opposed or unbounded)
    from_0 = "0" in family and unbounded  # numbered after the classes, as logits are
    return bool(opposed or _lean_apart(pair, 1 if from_0 else 2)) and _names_an_output(affix)


def _lean_apart(pair: list[Profile], times: int) -> bool:
    """Whether each row has a scale of its own, which hides that two columns oppose each other.

    Two models of one class rise together with some column of labels. With two classes' scores,
    their ratio follows that column far better than their product does.
    """
    first, second = (np.nan_to_num(c.values, posinf=0, neginf=0).clip(-1e9, 1e9) for c in pair)
    if min(first.min(), second.min()) >= 0:
        first, second = (
            np.log(v + max(v[v > 0].min(initial=1), 1e-300) / 2) for v in (first, second)
        )
    truths = [
        c
        for c in profiles(pair[0].sample).values()
        if c.meanings & {"truth", "label"} and c.indicator
    ]
    if not truths or len(first) < 20 or not np.ptp(first - second) or not np.ptp(first + second):
        return False
    side = truths[0].class_codes - truths[0].class_codes.mean()
    apart, together = (
        abs(side @ (v - v.mean())) / v.std() for v in (first - second, first + second)
    )
    return bool(apart > times * together and apart > 3 * np.sqrt(side @ side))


def class_named_by(column: str, classes: set[str]) -> str | None:
    """The key of the class that most of this name spells."""
    aliases = _aliases(classes)
    middles = sorted(
        (middle for _, middle, _ in _splits(column)),
        key=lambda middle: (-len(middle), -column.rfind(middle)),
    )
    return next(
        filter(None, (aliases.get(key_of(m), aliases.get(_loose(m))) for m in middles)), None
    )
