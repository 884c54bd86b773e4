"""Named data, and the choice of its columns and classes."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from derive.errors import InputError
from numeric.solves import Samples

_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
MISSING = frozenset({"", "na", "n/a", "<na>", "nan", "nat", "null", "?", "-"} | _SPREADSHEET_ERRORS)
_MOST_LISTED = 40

Place = Callable[[int], str]  # of a row
Coding = Callable[[Sequence[str], np.ndarray, Place], tuple[np.ndarray, tuple[str, ...]]]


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


def coded_classes(labels: Sequence[str], codes: np.ndarray, place: Place) -> tuple[np.ndarray, tuple[str, ...]]:
    """Row i has the label labels[codes[i]]. Number the classes from 0, in scikit-learn's sorted order."""
    keys = [_class_key(label) for label in labels]
    if missing := [code for code, label in enumerate(labels) if folded(label) in MISSING]:
        raise InputError(f"{place(int(np.isin(codes, missing).argmax()))}: the class is missing")
    names = dict(zip(reversed(keys), reversed([label.strip() for label in labels]), strict=True))
    ranks = {key: rank for rank, key in enumerate(sorted(names))}
    return np.array([ranks[key] for key in keys], dtype=float)[codes], tuple(names[key] for key in ranks)


def two_classes(labels: Sequence[str], codes: np.ndarray, place: Place) -> tuple[np.ndarray, tuple[str, ...]]:
    classes, names = coded_classes(labels, codes, place)
    if len(names) != 2:
        row = int((classes == np.bincount(classes.astype(int)).argmin()).argmax())
        raise InputError(
            f"{place(row)}: logistic regression needs two classes, and the target has {len(names)}: {listed(names)}"
        )
    return classes, names


def _class_key(label: str) -> tuple[float, str]:
    try:
        return float(label.replace(",", ".").replace("−", "-")), ""
    except ValueError:
        return np.inf, folded(label)
