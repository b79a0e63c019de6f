"""Synthetic scores, a stopwatch and Markdown tables."""

import itertools
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from evalcore.predictions import Array

Rows = Iterator[dict[str, str]]
CONDITIONS = list(itertools.product((0.05, 0.5), (False, True)))  # prevalence, and ties


def scores(rows: int, prevalence: float, tied: bool, seed: int = 0) -> tuple[Array, Array]:
    """Tied scores have two decimals, so about a hundred distinct values."""
    random = np.random.default_rng(seed)
    actual = random.random(rows) < prevalence
    probability = 1 / (1 + np.exp(1 - random.normal(size=rows) - 1.5 * actual))
    return actual, probability.round(2) if tied else probability


def write_csv(path: Path, rows: int, prevalence: float, tied: bool, seed: int = 0) -> Path:
    actual, score = scores(rows, prevalence, tied, seed)
    pyarrow.csv.write_csv(pa.table({"y_true": actual.view(np.int8), "score": score}), path)
    return path


def condition(prevalence: float, tied: bool) -> dict[str, str]:
    return {"Positives": f"{prevalence:.0%}", "Scores": "tied" if tied else "distinct"}


def fastest(works: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Rivals take turns, so that a slow moment of the machine falls on all of them."""
    best = dict.fromkeys(works, np.inf)
    for _, (name, work) in itertools.product(range(rounds), works.items()):
        start = time.perf_counter()
        work()
        best[name] = min(best[name], time.perf_counter() - start)
    return best


def print_table(rows: Rows) -> None:
    for number, row in enumerate(rows):
        if not number:
            print(f"| {' | '.join(row)} |\n|{'---|' * len(row)}")
        print(f"| {' | '.join(row.values())} |", flush=True)


def features(rows: int, columns: int, random: np.random.Generator) -> dict[str, Array]:
    """Numbers and six categories in turn, which say nothing of anything."""
    return {
        f"x{i}": random.normal(size=rows).round(3) if i % 2 else random.choice(list("abcdef"), rows)
        for i in range(columns)
    }
