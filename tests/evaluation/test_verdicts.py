"""Verdicts as data, on data whose answer is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from evalcore.evaluation.comparison.model_verdict import model_verdict
from evalcore.topics.calibration import calibration_verdict
from tests.helpers import binary, opened

FRAME = binary(2000)
NOISE = np.random.default_rng(1).normal(size=2000)


@pytest.mark.parametrize(
    ("rival", "outcome"),
    [(FRAME.score + NOISE, "ahead"), (FRAME.score * 3, "level"), (-FRAME.score, "backwards")],
)
def test_which_model_is_better(rival, outcome):
    evaluation = opened(FRAME.assign(rival=rival), score=["score", "rival"])
    assert model_verdict(evaluation, evaluation.reported).outcome == outcome


@pytest.mark.parametrize(
    ("shift", "stretch", "fault"),
    [
        (1, 1, "high"),
        (-1, 1, "low"),
        (0, 2, "overconfident"),
        (0, 0.5, "underconfident"),
        (0, -1, "backwards"),
    ],
)
def test_which_way_the_probabilities_err(shift, stretch, fault):
    actual = np.random.default_rng(2).random(2000) < expit(NOISE)
    frame = pd.DataFrame({"y_true": actual, "score": expit(stretch * NOISE + shift)})
    assert fault in calibration_verdict(opened(frame).reported.analyses["score"]).faults
