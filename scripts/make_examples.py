"""Train the models behind the bundled examples, and write their held-out predictions.

payments.csv and audit.csv are synthetic. digits.csv predicts the UCI handwritten digits
(E. Alpaydin and C. Kaynak, CC BY 4.0), which ship with scikit-learn.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.datasets import load_digits, make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

FOLDER = Path(__file__).resolve().parent.parent / "evalcore" / "examples"
DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def payments() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    features, fraud = make_classification(
        20_000, 12, n_informative=6, weights=[0.95], flip_y=0.01, class_sep=0.9, random_state=3
    )
    channel = rng.choice(["web", "app", "shop", "phone"], len(fraud), p=[0.45, 0.33, 0.2, 0.02])
    features[channel == "shop"] += rng.normal(0, 1.2, features[channel == "shop"].shape)
    train, held = slice(0, 14_000), slice(14_000, None)
    models = {
        "boosted": HistGradientBoostingClassifier(max_iter=60, max_depth=4, random_state=0),
        "linear": LogisticRegression(class_weight="balanced"),
    }
    frame = pd.DataFrame(
        {
            "split": np.repeat(["validation", "test"], 3000),
            "channel": channel[held],
            "amount": rng.lognormal(3.8 + 0.7 * fraud[held], 0.9).round(2),
            "fraud": fraud[held],
        }
    )
    for name, model in models.items():
        frame[name] = (
            model.fit(features[train], fraud[train]).predict_proba(features[held])[:, 1].round(4)
        )
    return frame


def audit() -> pd.DataFrame:
    """Every alert has a label, and one in twenty of the other rows."""
    rng, rows = np.random.default_rng(1), 5000
    fraud = rng.random(rows) < 0.08
    score = expit(logit(0.08) + 2.2 * (rng.normal(size=rows) + 2.2 * fraud - 1.1)).round(3)
    labelled = (score >= 0.5) | (rng.random(rows) < 0.05)
    return pd.DataFrame(
        {
            "order_id": 10_000 + np.arange(rows),
            "amount": rng.lognormal(3.8 + 0.7 * fraud, 0.9).round(2),
            "score": score,
            "fraud": pd.Series(fraud, dtype="Int8").where(labelled),
        }
    )


def digits() -> pd.DataFrame:
    pixels, digit = load_digits(return_X_y=True)
    # Only the top half of each picture, so that there are mistakes to look at.
    train_x, test_x, train_y, test_y = train_test_split(
        pixels[:, :32] / 16, np.array(DIGITS)[digit], test_size=0.5, random_state=0
    )
    model = LogisticRegression(max_iter=1000).fit(train_x, train_y)
    frame = pd.DataFrame(model.predict_proba(test_x).round(4), columns=model.classes_).add_prefix(
        "prob_"
    )
    frame.insert(0, "actual", test_y)
    return frame


if __name__ == "__main__":
    payments().to_csv(FOLDER / "payments.csv", index=False, lineterminator="\n")
    audit().to_csv(FOLDER / "audit.csv", index=False, lineterminator="\n")
    digits().to_csv(FOLDER / "digits.csv", index=False, lineterminator="\n")
