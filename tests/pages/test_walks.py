"""A quick share of the random walks. `walks.py` says how to run many."""

import pytest

from tests.pages.walks import walk


@pytest.mark.parametrize("seed", [*range(20), 728, 747])
def test_any_actions_give_the_commands_result(seed):
    walk(seed)
