"""Named data, and the choice of its columns and classes."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from derive.errors import InputError
from numeric.solves import Samples

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "?", "-"})
_MOST_LISTED = 40


@dataclass(frozen=True, eq=False)
class Dataset:
    samples: Samples
    features: tuple[str, ...]
    target: str
    classes: tuple[str, ...] = ()  # the labels coded 0 and 1
    notes: tuple[str, ...] = ()  # what was left out in reading


def folded(name: str) -> str:
    """The name, without the differences that people do not see or mean."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:_MOST_LISTED])
    return shown + (f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else "")


def choose_columns(names: Sequence[str], target: str, features: Sequence[str] | None) -> list[int]:
    """The positions of the features, then of the target. By default every other named column is a feature."""
    exact: dict[str, list[int]] = {}
    loose: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        if name:
            exact.setdefault(name, []).append(position)
            loose.setdefault(folded(name), []).append(position)

    def find(name: str) -> int:
        matches = exact.get(name) or loose.get(folded(name))
        if not matches:
            close = difflib.get_close_matches(folded(name), loose, n=1)
            hint = f" Did you mean {names[loose[close[0]][0]]!r}?" if close else ""
            raise InputError(f"there is no column {name!r}. The columns are {listed(list(exact))}.{hint}")
        if len(matches) > 1:
            raise InputError(f"columns {matches[0] + 1} and {matches[1] + 1} are both called {name!r}; rename one")
        return matches[0]

    last = find(target)
    if features is None:
        features = [name for position, name in enumerate(names) if name and position != last]
    chosen = [find(name) for name in features]
    if last in chosen:
        raise InputError(f"{names[last]!r} is the target, so it cannot also be a feature")
    if repeated := [position for position, count in Counter(chosen).items() if count > 1]:
        raise InputError(f"the feature {names[repeated[0]]!r} is named twice")
    return [*chosen, last]


def two_classes(
    labels: Sequence[str], codes: np.ndarray, place: Callable[[int], str]
) -> tuple[np.ndarray, tuple[str, str]]:
    """Row i has the label labels[codes[i]]. Code the later label, in scikit-learn's sorted order, as 1."""
    keys = [_class_key(label) for label in labels]
    if missing := [code for code, label in enumerate(labels) if folded(label) in MISSING]:
        raise InputError(f"{place(int(np.isin(codes, missing).argmax()))}: the class is missing")
    names = dict(zip(reversed(keys), reversed([label.strip() for label in labels]), strict=True))
    order = sorted(names)
    ranks = {key: rank for rank, key in enumerate(order)}
    classes = np.array([ranks[key] for key in keys])[codes]
    if len(order) != 2:
        row = int((classes == np.bincount(classes).argmin()).argmax())
        found = listed([names[key] for key in order])
        raise InputError(
            f"{place(row)}: logistic regression needs two classes, and the target has {len(order)}: {found}"
        )
    return classes.astype(float), (names[order[0]], names[order[1]])


def _class_key(label: str) -> tuple[float, str]:
    try:
        return float(label.replace(",", ".").replace("−", "-")), ""
    except ValueError:
        return np.inf, folded(label)
