"""`functools.lru_cache` for each first argument, so that results die with the data they are of."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def cached(most: int = 48) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        slot = f"{function.__module__}.{function.__qualname__}"

        @functools.wraps(function)
        def call(owner: Any, *arguments: Any) -> Any:
            if slot not in vars(owner):
                weak = weakref.ref(owner)  # a cycle would keep a replaced file in memory
                vars(owner)[slot] = functools.lru_cache(most)(lambda *a: function(weak(), *a))
            return vars(owner)[slot](*arguments)

        return cast(Function, call)

    return decorate
