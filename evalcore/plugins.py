"""Formats, policies and sections are found by being in their folder, so a new one is one file."""

import functools
import importlib
import pkgutil
from types import ModuleType


@functools.cache
def modules_in(package: ModuleType) -> list[ModuleType]:
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    return [importlib.import_module(name) for name in sorted(module.name for module in found)]
