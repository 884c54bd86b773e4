"""Keep what was worked out about an immutable object on the object itself, so that both go together."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """Without the lock of Python 3.11's, which costs more than most of these values do."""

        def __get__(self, item: Any, owner: type | None = None) -> Any:
            if item is None:
                return self
            value = item.__dict__[self.attrname] = self.func(item)
            return value


def kept(function: Callable[[Item], Value]) -> Callable[[Item], Value]:
    """As `cached_property`, for a function outside the class. It goes by identity, so spans and spelling count."""
    key = f"{function.__module__}.{function.__qualname__}"

    @functools.wraps(function)
    def keeping(item: Item) -> Value:
        known = item.__dict__
        if key not in known:
            known[key] = function(item)
        return known[key]

    return keeping
