"""A threshold for each group: how often the verdict on its gain cries wolf."""

from typing import Any

import numpy as np
from scipy.special import expit, logit

from benchmarks.measuring import Rows
from evalcore.evaluation.comparison.group_gain import group_gain
from evalcore.loading.entry import open_evaluation

DRAWS = 200
GOALS: dict[str, dict[str, Any]] = {
    "Best F1": {"optimize": "f1"},
    "Recall, at most 10% flagged": {"optimize": "recall", "subject_to": "flagged<=10%"},
    "Precision, recall at least 0.8": {"optimize": "precision", "subject_to": "recall>=0.8"},
    "Specificity, recall at least 0.8 in each": {
        "optimize": "specificity",
        "subject_to": "recall[country=*]>=0.8",
    },
    "Cost, at most 10% flagged": {
        "optimize": "cost",
        "subject_to": "flagged<=10%",
        "cost_fp": 10,
        "cost_fn": "loss",
    },
}


def lender(rows: int, groups: int, seed: int, alike: bool) -> dict[str, Any]:
    """Synthetic. Unless they are alike, the groups' base rates and losses differ."""
    random = np.random.default_rng(seed)
    group = random.integers(groups, size=rows)
    shift = 0 if alike else np.linspace(-1.5, 1.5, groups)[group]
    actual = random.random(rows) < expit(logit(0.1) + shift)
    return {
        "y_true": actual * 1,
        "score": expit(logit(0.1) + 1.5 * (random.normal(size=rows) + 1.5 * actual - 0.75)),
        "country": np.char.add("c", group.astype(str)),
        "loss": random.lognormal(4 + shift / 2, 0.5, rows).round(),
    }


def gains() -> Rows:
    """The share of draws with "a clear gain"."""
    for goal, options in GOALS.items():
        line = {"Goal": goal}
        for alike, tested in ((True, False), (True, True), (False, False)):
            found = []
            for seed in range(DRAWS if alike else DRAWS // 4):
                table, test = (lender(3000, 5, 2 * seed + i, alike) for i in (0, 1))
                given = options | {"score": "score", "threshold_by": "country", "seed": seed}
                gain = group_gain(
                    open_evaluation(table, test if tested else None, None, given), "score"
                )
                found.append(gain is not None and gain.outcome > 0)
            how = "test rows" if tested else "cross-fitted"
            line[f"{'Alike' if alike else 'Unlike'}, {how}"] = f"{np.mean(found):.1%}"
        yield line
