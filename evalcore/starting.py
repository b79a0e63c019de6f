"""What keeps the command's start short."""

import importlib.abc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class _NoPandas(importlib.abc.MetaPathFinder):
    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name, name=name)


_BAR = _NoPandas()


@contextmanager
def without_pandas() -> Iterator[None]:
    """Arrow imports pandas, if it can, at its first array. That takes longer than a small
    report."""
    sys.meta_path.insert(0, _BAR)
    try:
        yield
    finally:
        allow_pandas()


def allow_pandas() -> None:
    """For the few readers that need it."""
    if _BAR in sys.meta_path:
        sys.meta_path.remove(_BAR)
