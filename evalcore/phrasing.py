"""One way to write each kind of number and list, for every page and report."""

import math
from collections.abc import Callable, Iterable

UNDEFINED = "undefined"


def number(value: float) -> str:
    """Three decimals, and more where three would pass for exactly 0 or exactly 1."""
    if math.isnan(value):
        return UNDEFINED
    if value == math.inf:
        return "infinite"
    gap = min(abs(value), 1 - value)
    if 1e-12 < gap < 0.000995:
        return f"{value:.{min(1 - math.floor(math.log10(gap)), 9)}f}"
    return f"{value:z,.3f}"


def amount(value: float) -> str:
    """A count, a sum of weights or a cost."""
    if math.isnan(value):
        return UNDEFINED
    if abs(value) >= 100 or value % 1 == 0:
        return f"{value:z,.0f}"
    return f"{value:.3g}" if abs(value) < 1 else f"{value:.2f}".rstrip("0").rstrip(".")


def about(count: float) -> str:
    """An estimated count."""
    return UNDEFINED if math.isnan(count) else f"≈{count:z,.0f}"


def roughly(count: float) -> str:
    return f"{float(f'{max(math.ceil(count), 1):.2g}'):,.0f}"


def percent(share: float) -> str:
    if math.isnan(share):
        return UNDEFINED
    if 0 < share < 0.01:
        return f"{100 * share:.2g}%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def exact(value: float) -> str:
    """The shortest text that reads back as the same float."""
    return repr(float(value) + 0.0).removesuffix(".0")


def threshold(value: float) -> str:
    """A threshold for reading. One that had to be shortened says so."""
    if math.isnan(value):
        return "flag nobody"
    text = exact(value)
    return text if len(text) <= 9 else f"≈{value:.6g}"


def span(low: float, high: float, write: Callable[[float], str]) -> str:
    """In a wide interval of counts, decimals are noise. A narrow interval needs more of them."""
    if 1e-7 < high - low < 0.001 and write(low) == write(high):
        return " to ".join(
            f"{end:.{1 - math.floor(math.log10(high - low))}f}" for end in (low, high)
        )
    writes_counts = write(20) == "20"
    if high - low > 20 and writes_counts:
        low, high = math.floor(low), math.ceil(high)
    return f"{write(low)} to {write(high)}"


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def counted(count: float, noun: str, plural: str | None = None) -> str:
    return f"{amount(count)} {noun if count == 1 else plural or noun + 's'}"


def shortened(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def quoted(text: object) -> str:
    """Never more than a line."""
    first, *more = str(text)[:200].splitlines() or [""]
    return f'"{shortened(first + "…" if more else first)}"'


def listed(items: Iterable[str], most: int = 8, joint: str = "and") -> str:
    parts = list(items)
    if len(parts) > most:
        parts = [*parts[:most], f"{len(parts) - most:,} more"]
    return (
        f" {joint} ".join([", ".join(parts[:-1]), parts[-1]]) if len(parts) > 1 else "".join(parts)
    )


def names(items: Iterable[object], most: int = 8) -> str:
    return listed(map(quoted, items), most)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)
