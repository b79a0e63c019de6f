"""Judge a classifier and choose its threshold. Only the names in `__all__` are public."""

from evalcore.api import evaluate, evaluate_model
from evalcore.errors import InputError
from evalcore.version import __version__

__all__ = ["InputError", "__version__", "evaluate", "evaluate_model"]
