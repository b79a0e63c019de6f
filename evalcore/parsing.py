"""Options' values as people type them. Each parser also takes what it returns."""

import datetime
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

from evalcore import phrasing
from evalcore.errors import InputError, OptionError

Cost = float | str  # a number, or the column that holds each row's amount
NOBODY = "none"  # how "flag nobody" is typed where a threshold goes
CURRENCY = re.compile("[$€£¥₩₹]")
# Thousands marks. One mark alone may start decimals; a second, or decimals after it, settles that.
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '])\d{3}((?:\1\d{3})*(?:(?!\1)[.,]\d+)?)")
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}


class Share(float):
    """A threshold that was written with a % sign, and so is a probability on any scale."""


def threshold_text(value: float) -> str:
    if isinstance(value, Share):
        return f"{Decimal(phrasing.exact(value)).scaleb(2):f}%"
    return NOBODY if math.isnan(value) else phrasing.exact(value)


def parse_number(option: str, value: Any) -> float:
    """A number as people type it: 0.8, 0,8 or 80%."""
    text = CURRENCY.sub("", str(value).replace("−", "-")).strip()
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "") if grouped[2] or grouped[1] not in ".," else text
    what = phrasing.capital(option.replace("_", " "))
    if re.fullmatch(r"[+-]?[1-9]\d*,\d{3}", text):
        raise InputError(
            f"{what}: the comma in {phrasing.quoted(value)} may mark thousands or decimals. "
            f"Write {text.replace(',', '')} or {text.replace(',', '.')}."
        )
    text = text.replace(",", ".")
    try:
        number = float(text[:-1].strip() + "e-2") if text.endswith("%") else float(text)
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise InputError(
            f"{what} must be a number such as 0.5 or 1200, not {phrasing.quoted(value)}."
        )
    return number


def parse_typed(label: str, text: str, kind: Literal["share", "count", "amount"]) -> float:
    """What a box holds. Its kind settles whether 1,000 and 1.000 are one or a thousand."""
    if "%" in text and kind != "share":
        raise InputError(f"{label} is a plain number, not a share. Leave out the % sign.")
    bare = CURRENCY.sub("", text).strip()
    if marked := re.fullmatch(r"([1-9]\d{0,2})[.,](\d{3})", bare):
        small, large = f"{marked[1]}.{marked[2]}", marked[1] + marked[2]
        if kind == "amount" and bare == text.strip():
            raise InputError(
                f"{label}: the mark in {phrasing.quoted(bare)} may mark thousands or decimals. "
                f"Write {large} or {typed_form(float(small))}."
            )
        return float(small if kind == "share" else large)
    return parse_number(label, text)


def typed_form(value: float) -> str:
    """As `parse_typed` reads it back without asking."""
    text = phrasing.exact(value)
    return text + ("0" if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text) else "")


def parse_threshold(option: str, value: Any) -> float:
    if value != value or str(value).strip().lower() in (NOBODY, "nobody", "flag nobody"):
        return math.nan
    number = parse_number(option, float(value) if isinstance(value, Real) else value)
    return Share(number) if isinstance(value, Share) or str(value).strip().endswith("%") else number


def _several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def one_text(option: str, value: Any) -> str:
    return str(value)


def texts(option: str, value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, _several(value))))


def pairs(option: str, value: Any) -> tuple[tuple[str, str], ...]:
    parsed = []
    for item in value.items() if isinstance(value, Mapping) else _several(value):
        pair = _split_pair(item) if isinstance(item, str) else tuple(_several(item))
        if len(pair) != 2:
            raise OptionError(
                option, f"takes a pair such as cat=p_cat, not {phrasing.quoted(item)}."
            )
        parsed.append((str(pair[0]), str(pair[1])))
    return tuple(parsed)


def pair_text(left: str, right: str) -> str:
    """As `pairs` reads it back. Where the sign to split at would be in doubt, it is a JSON list."""
    plain = f"{left}={right}"
    return (
        plain
        if _split_pair(plain) == (left, right)
        else json.dumps([left, right], ensure_ascii=False)
    )


def _split_pair(text: str) -> tuple[str, ...]:
    with suppress(ValueError):
        if text.startswith('["') and text.endswith('"]'):
            return tuple(json.loads(text))
    # Classes such as "<=50K" hold an equals sign, and then so may the column named after them.
    signs = [i for i, c in enumerate(text) if c == "="]
    if not signs:
        return (text,)
    named = [i for i in signs if i and text[:i] in text[i + 1 :]]
    plain = [i for i in signs if i and text[i - 1] not in "<>!"]
    at = named[-1] if named else (plain or signs)[0]
    return text[:at], text[at + 1 :]


def thresholds(option: str, value: Any) -> tuple[tuple[str | None, float], ...]:
    pairs: dict[str | None, float] = {}
    for item in value.items() if isinstance(value, Mapping) else _several(value):
        if isinstance(item, str):
            name, _, item = item.rpartition("=")
            item = (name or None, item)
        key, number = item if isinstance(item, tuple) else (None, item)
        key = None if key is None else str(key)
        if key in pairs:
            raise InputError("Two thresholds were given for the same scores. Keep one.")
        pairs[key] = parse_threshold(option, number)
    return tuple(pairs.items())


def between(low: float, high: float) -> Callable[[str, Any], float]:
    def parse(option: str, value: Any) -> float:
        number = parse_number(option, value)
        if not low < number < high:
            raise InputError(
                f"{phrasing.capital(option)} must be above {low:g} and below {high:g}, "
                f"not {phrasing.exact(number)}."
            )
        return number

    return parse


def up_to_one(option: str, value: Any) -> float:
    return 1.0 if parse_number(option, value) == 1 else between(0, 1)(option, value)


def one_of(*allowed: str) -> Callable[[str, Any], str]:
    def parse(option: str, value: Any) -> str:
        if str(value).lower() not in allowed:
            choices = phrasing.listed(allowed, joint="or")
            raise OptionError(option, f"takes {choices}, not {phrasing.quoted(value)}.")
        return str(value).lower()

    return parse


def score_kinds(option: str, value: Any) -> tuple[str, ...]:
    """Logits of labels that don't compete are `log_odds`, and `raw` scores are never converted."""
    kind = one_of("probability", "percent", "decision", "logits", "votes", "log_odds", "raw")
    given = [f"{k}={v}" for k, v in value.items()] if isinstance(value, Mapping) else value
    pairs = (text.rpartition("=") for text in texts(option, given))
    return tuple(column + sign + kind(option, name) for column, sign, name in pairs)


def price(option: str, value: Any) -> float:
    number = parse_number(option, value)
    if not 0 <= number < 1e50:
        raise InputError(f"A cost must be 0 or more, and finite, not {phrasing.quoted(value)}.")
    return number


def cost(option: str, value: Any) -> Cost:
    try:
        parse_number(option, value)
    except InputError:
        return str(value)
    return price(option, value)


def whole(option: str, value: Any) -> int:
    if not str(value).isdecimal() or len(str(value)) > 18:
        raise OptionError(
            option, f"takes a whole number of up to 18 digits, not {phrasing.quoted(value)}."
        )
    return int(value)


def separator_mark(option: str, value: Any) -> str:
    separator = SEPARATORS.get(str(value).lower(), "\t" if value == "\\t" else str(value))
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError(f"The separator is one character or one of {', '.join(SEPARATORS)}.")
    return separator


def decimal_mark(option: str, value: Any) -> str:
    mark = {"point": ".", "comma": ","}.get(str(value).lower(), str(value))
    if mark not in (".", ","):
        raise InputError(f"The decimal mark is point or comma, not {phrasing.quoted(value)}.")
    return mark


def day(option: str, value: Any) -> str:
    """Only year first, which no reader can take another way."""
    parts = re.fullmatch(
        r"(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?(?:[ T]00:00:00)?", str(value).strip()
    )
    with suppress(ValueError):
        if parts:
            return datetime.date(*(int(part or 1) for part in parts.groups())).isoformat()
    raise OptionError(option, f"takes a date such as 2026-05-01, not {phrasing.quoted(value)}.")


def split_rule(option: str, text: str) -> tuple[str, str, str]:
    """A column, a comparison and a value."""
    spelled = text.replace("≤", "<=").replace("≥", ">=").replace("≠", "!=")
    found = re.fullmatch(r"\s*(\S.*?)\s*(<=|>=|!=|==|=|<|>)\s*(\S.*?)\s*", spelled)
    if not found:
        raise OptionError(
            option, f"takes a rule such as age>=18 or region=north, not {phrasing.quoted(text)}."
        )
    return found[1], found[2].replace("==", "="), found[3].strip("'\"")


def row_rules(option: str, value: Any) -> tuple[str, ...]:
    return tuple("".join(split_rule(option, text)) for text in texts(option, value))
