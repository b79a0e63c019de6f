"""Judge a classifier and choose its threshold. Only the names in `__all__` are public."""

from typing import TYPE_CHECKING, Any

from evalcore.errors import InputError
from evalcore.version import __version__

if TYPE_CHECKING:
    from evalcore.api import evaluate, evaluate_model, sample

__all__ = ["InputError", "__version__", "evaluate", "evaluate_model", "sample"]


def __getattr__(name: str) -> Any:
    """The rest is imported at its first use, so that the command can start before NumPy does."""
    if name not in __all__:
        raise AttributeError(f"module 'evalcore' has no attribute {name!r}")
    from evalcore import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
