"""A progress bar on standard error, shown only in a terminal."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def tracked(items: Sequence[Item], action: str, label: Callable[[Item], str] = str) -> Iterator[Item]:
    """Yield the items, while a bar names the current one. The bar is gone when the loop ends."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = TextColumn(action), BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("", total=len(items))
        for item in items:
            progress.update(task, description=label(item), refresh=True)
            yield item
            progress.advance(task)
