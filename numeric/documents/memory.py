"""What one check of a document has worked out, for the next check of a like text. By default nothing is kept."""

import gc
import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from derive import expressions as e
from derive.printing import latex

_CHECKS_BETWEEN_SWEEPS = 20
Value = TypeVar("Value")
Given = ParamSpec("Given")
_in_use: ContextVar["Memory | None"] = ContextVar("memory", default=None)


@dataclass
class Memory:
    earlier: dict[Hashable, Any] = field(default_factory=dict)
    recent: dict[Hashable, Any] = field(default_factory=dict)
    checks: int = 0

    @contextmanager
    def in_use(self, forgets: bool = True) -> Iterator[None]:
        """A check that runs to its end forgets what it did not need, so memory does not grow with the edits."""
        self.earlier |= self.recent
        self.recent = {}
        token = _in_use.set(self)
        try:
            yield
        finally:
            _in_use.reset(token)
        if forgets:
            self.earlier = {}
            self.checks += 1
            if self.checks % _CHECKS_BETWEEN_SWEEPS == 0:
                _sweep()


def _sweep() -> None:
    """Empty the bounded caches of the reader and the engine, whose keys keep old versions of the text alive."""
    for name, module in list(sys.modules.items()):
        for function in vars(module).values() if name.startswith(("derive.", "numeric.")) else ():
            if hasattr(type(function), "cache_clear") and function.cache_info().maxsize:
                function.cache_clear()
    gc.collect()


def recalled(question: Callable[[], Hashable], work: Callable[[], Value]) -> Value:
    if (memory := _in_use.get()) is None:
        return work()
    key = question()
    if (found := memory.recent.get(key) or memory.earlier.get(key)) is None:
        found = (work(),)
    memory.recent[key] = found
    return found[0]


def _key(value: Any) -> Hashable:
    if isinstance(value, e.Node):
        return value, latex(value)  # equality ignores how letters are spelt
    if isinstance(value, tuple | list):
        return tuple(map(_key, value))
    return value if isinstance(value, str | int) else id(value)


def remembered(function: Callable[Given, Value]) -> Callable[Given, Value]:
    """A pure function of nodes, and of objects that are themselves remembered."""

    @wraps(function)
    def remembering(*values: Given.args, **options: Given.kwargs) -> Value:
        # The arguments stay with the answer, so that no other object can get the identity of one.
        return recalled(
            lambda: (function, _key(values), _key([*options.items()])), lambda: (function(*values, **options), values)
        )[0]

    return remembering
