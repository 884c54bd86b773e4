"""Run a pass over blocks of rows on several threads, each with a single-threaded BLAS."""

import contextvars
import itertools
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import threadpoolctl

if TYPE_CHECKING:
    from numeric.compiler.blocking import Pass

# In entries of a block's widest array. The last bounds the blocks that all threads hold at once.
SMALLEST_BLOCK, LARGEST_BLOCK, ALL_BLOCKS = 1 << 15, 3 << 17, 1 << 22


class BlasGuard:
    """Holds BLAS at one thread while anyone is inside, and gives the number of threads that it had before.

    The limit is the whole process's, so only the first to enter may note it, and only the last to leave restore it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._before: list[tuple[Any, int]] = []

    def __enter__(self) -> int:
        with self._lock:
            if not self._inside:
                self._before = [(library, library.get_num_threads()) for library in _blas_libraries()]
                for library, _ in self._before:
                    library.set_num_threads(1)
            self._inside += 1
            return min((threads for _, threads in self._before), default=1)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._restore()

    def _restore(self) -> None:
        for library, threads in self._before:
            library.set_num_threads(threads)

    def after_fork(self) -> None:
        """A child process has none of the threads that were inside."""
        if self._inside:
            self._restore()
        self._lock, self._inside = threading.Lock(), 0


@cache
def _blas_libraries() -> list[Any]:
    return threadpoolctl.ThreadpoolController().select(user_api="blas").lib_controllers


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="chalkproof")


def _submitted(function: Callable[..., Any], *arguments: Any) -> Future:
    """Offer work to the pool. The caller cancels what has not started by the time it is free, and does that itself."""
    try:
        # The context carries NumPy's handling of floating-point errors.
        return _pool().submit(contextvars.copy_context().run, partial(function, *arguments))
    except RuntimeError:  # the pool takes no work once the main thread has ended
        return Future()


single_threaded_blas = BlasGuard()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
    os.register_at_fork(after_in_child=single_threaded_blas.after_fork)


@dataclass(frozen=True)
class OverRows:
    """Calls a function on each block, and combines what it returns.

    Each thread takes a fixed run of blocks, so the rounding of a result does not depend on timing.
    """

    function: Callable[..., list[Any]]
    work: "Pass"

    def __call__(self, *arrays: Any) -> list[Any]:
        length = next(array.shape[axis] for array, axis in zip(arrays, self.work.axes, strict=True) if axis is not None)
        with single_threaded_blas as available:
            first, *runs = self._runs(length, available)
            futures = [_submitted(self._run, arrays, run) for run in runs]
            totals = self._run(arrays, first)
            for future, run in zip(futures, runs, strict=True):
                self._combine(totals, self._run(arrays, run) if future.cancel() else future.result())
        return [
            np.concatenate(total, how) if isinstance(how, int) else total
            for total, how in zip(totals, self.work.combine, strict=True)
        ]

    def _runs(self, length: int, threads: int) -> list[list[int]]:
        """The edges of each thread's blocks. Few and large is best, since each call hands over Python's lock."""
        smallest = max(self.work.least_rows, SMALLEST_BLOCK // self.work.width)
        threads = max(1, min(threads, length // smallest))
        largest = max(smallest, min(LARGEST_BLOCK, ALL_BLOCKS // threads) // self.work.width)
        each = -(-length // (threads * largest))
        edges = [length * block // (threads * each) for block in range(threads * each + 1)]
        return [edges[thread * each : (thread + 1) * each + 1] for thread in range(threads)]

    def _run(self, arrays: Sequence[Any], edges: list[int]) -> list[Any]:
        totals: list[Any] = []
        for start, stop in itertools.pairwise(edges):
            if start < stop:
                cut = [_block(array, axis, start, stop) for array, axis in zip(arrays, self.work.axes, strict=True)]
                parts = zip(self.function(*cut), self.work.combine, strict=True)
                self._combine(totals, [[part] if isinstance(how, int) else part for part, how in parts])
        return totals

    def _combine(self, totals: list[Any], parts: list[Any]) -> None:
        if not (totals and parts):
            totals += parts
            return
        for number, how in enumerate(self.work.combine):
            if isinstance(how, int):
                totals[number] += parts[number]
            else:
                totals[number] = getattr(np, how)(totals[number], parts[number])


def _block(array: Any, axis: int | None, start: int, stop: int) -> Any:
    """Some rows, in one piece of memory. Arguments of other types become floats only here, a block at a time."""
    if axis is None:
        return array
    block = array[(slice(None),) * axis + (slice(start, stop),)]
    return block if block.flags.forc and block.dtype == np.float64 else block.astype(np.float64)
