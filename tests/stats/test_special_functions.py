"""Against printed tables and SciPy's own tests."""

import math

import pytest
from scipy.stats import fisher_exact

from evalcore.design.variance import Spread, critical
from evalcore.stats.contrasts import p_between
from evalcore.stats.intervals import wilson


@pytest.mark.parametrize(("freedom", "printed"), [(3, 3.182), (10, 2.228), (math.inf, 1.960)])
def test_students_t_is_that_of_the_tables(freedom, printed):
    assert critical(freedom) == pytest.approx(printed, abs=5e-4)
    assert Spread(1.0, freedom).p_value(printed) == pytest.approx(0.05, abs=1e-4)


@pytest.mark.parametrize(
    "table",
    [
        [[3, 9], [14, 2]],
        [[0, 30], [4, 16]],
        [[510, 90], [700, 200]],
        [[0, 5], [0, 9]],
        [[7, 0], [1, 0]],
        [[50_000, 50_000], [451_900, 448_100]],
        [[12, 99_988], [300, 899_700]],
    ],
)
def test_two_rates_get_fishers_smaller_tail_doubled(table):
    tails = [fisher_exact(table, alternative=side).pvalue for side in ("less", "greater")]
    rates = [wilson(hits / (hits + misses), hits + misses) for hits, misses in table]
    assert p_between(*rates) == pytest.approx(min(2 * min(tails), 1))
