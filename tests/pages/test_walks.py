"""A quick share of the random walks. `walks.py` says how to run many."""

import pytest

from tests.pages.walks import walk


@pytest.mark.parametrize(
    ("seed", "scene"),
    [*((seed, None) for seed in range(28)), (728, 8), (747, 7), (1688, 8), (1834, 4)],
)
def test_any_actions_give_the_commands_result(seed, scene):
    walk(seed, scene)
