"""Work through files on all cores, with a progress bar."""

import gc
import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import TypeVar

from chalkproof.progress import tracked

Done = TypeVar("Done")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def for_each(
    work: Callable[[Path], Done], paths: Sequence[Path], action: str, lost: Callable[[Path], Done]
) -> list[Done]:
    """The results in order. `lost` gives that of a file whose process died, as for want of memory."""
    results: dict[Path, Done] = {}
    pending = sorted(paths, key=_size, reverse=True)  # so that no large file is left for the end
    with _Pool(min(cores(), len(paths))) as pool:
        futures = {path: pool.submit(work, path) for path in pending}
        for path in tracked(pending, action):
            results[path] = _result(futures[path], work, path, lost)
    return [results[path] for path in paths]


def _result(future: Future[Done], work: Callable[[Path], Done], path: Path, lost: Callable[[Path], Done]) -> Done:
    try:
        return future.result()
    except BrokenProcessPool:
        # One death fails every file that was waiting, so each gets a process of its own.
        with _Pool(1) as alone:
            again = alone.submit(work, path)
            return lost(path) if isinstance(again.exception(), BrokenProcessPool) else again.result()


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def _start_worker(*thresholds: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # on Ctrl-C it ends at once, with no traceback
    gc.set_threshold(*thresholds)  # only a forked one has them already


class _Pool(ProcessPoolExecutor):
    def __init__(self, size: int) -> None:
        super().__init__(max(1, size), initializer=_start_worker, initargs=gc.get_threshold())

    def __exit__(self, *ending: object) -> None:
        self.shutdown(cancel_futures=True)
