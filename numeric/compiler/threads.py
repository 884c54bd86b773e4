"""Run a pass over blocks of rows on several threads, each with a single-threaded BLAS."""

import contextvars
import itertools
import operator
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import threadpoolctl

if TYPE_CHECKING:
    from numeric.compiler.blocking import Pass

# In entries of a block's widest array. The last bounds the blocks that all threads hold at once.
SMALLEST_BLOCK, CACHED_BLOCK, LARGEST_BLOCK, ALL_BLOCKS = 1 << 15, 5 << 14, 3 << 17, 1 << 22
_BEYOND_CACHES = 1 << 23  # entries, which then come from memory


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


class OverRows:
    """Calls a function on each block, and combines what it returns.

    Each thread takes a fixed run of blocks, so the rounding of a result does not depend on timing.
    """

    def __init__(self, function: Callable[..., list[Any]], work: "Pass") -> None:
        self.function, self.work = function, work
        self._cut = [(position, axis) for position, axis in enumerate(work.axes) if axis is not None]
        self._merges = [operator.iadd if isinstance(how, int) else getattr(np, how) for how in work.combine]
        self._joined = [(number, how) for number, how in enumerate(work.combine) if isinstance(how, int)]
        self._runs = lru_cache(64)(self._planned_runs)

    def __call__(self, *arrays: Any) -> list[Any]:
        position, axis = self._cut[0]
        with single_threaded_blas as available:
            first, *runs = self._runs(arrays[position].shape[axis], available)
            futures = [_submitted(self._run, arrays, run) for run in runs]
            totals = self._run(arrays, first)
            for future, run in zip(futures, runs, strict=True):
                totals = self._merged(totals, self._run(arrays, run) if future.cancel() else future.result())
        for number, axis in self._joined:
            totals[number] = np.concatenate(totals[number], axis)
        return totals

    def _planned_runs(self, length: int, threads: int) -> list[list[slice]]:
        """Each thread's blocks. It is best that a block stays in the core's own cache for its second use, unless the
        shared cache serves nearly as well and there are other threads, to which each call hands Python's lock."""
        width, least_rows = self.work.width, self.work.least_rows
        smallest = max(least_rows, max(SMALLEST_BLOCK, self.work.least_share) // width)
        threads = max(1, min(threads, length // smallest))
        if threads == 1 or length * width >= _BEYOND_CACHES:
            largest = max(least_rows, CACHED_BLOCK // width)
        else:
            largest = max(smallest, min(LARGEST_BLOCK, ALL_BLOCKS // threads) // width)
        each = -(-length // (threads * largest))
        edges = [length * block // (threads * each) for block in range(threads * each + 1)]
        runs = (itertools.pairwise(edges[thread * each : (thread + 1) * each + 1]) for thread in range(threads))
        return [[slice(start, stop) for start, stop in run if start < stop] for run in runs]

    def _run(self, arrays: Sequence[Any], blocks: list[slice]) -> list[Any]:
        cut, totals = list(arrays), list[Any]()
        # Rows of such an array are in one piece of memory as they are.
        ready = {
            at for at, axis in self._cut if not axis and arrays[at].flags.c_contiguous and arrays[at].dtype == float
        }
        for rows in blocks:
            for position, axis in self._cut:
                cut[position] = arrays[position][rows] if position in ready else _block(arrays[position], axis, rows)
            parts = self.function(*cut)
            for number, _ in self._joined:
                parts[number] = [parts[number]]
            totals = self._merged(totals, parts) if totals else parts
        return totals

    def _merged(self, totals: list[Any], parts: list[Any]) -> list[Any]:
        return list(map(operator.call, self._merges, totals, parts))


def _block(array: Any, axis: int, rows: slice) -> Any:
    """Some rows, in one piece of memory. Arguments of other types become floats only here, a block at a time."""
    block = array[(slice(None),) * axis + (rows,)]
    return block if block.flags.forc and block.dtype == np.float64 else block.astype(np.float64)
