"""Infer the shapes of a document's undeclared letters from all of its formulas together."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import count

from derive.errors import InputError
from derive.old_reading import syntax as s
from derive.old_reading.choices import Choice, Choices, Failure, search
from derive.old_reading.guesses import KINDS, kind_of
from derive.old_reading.readings import Pass, one_reading
from derive.old_reading.references import plain_reference
from derive.old_reading.scope import Key, Scope
from derive.old_reading.splitting import clauses


def _key(scope: Scope, latex: str) -> Key:
    found = clauses(latex)
    reference = plain_reference(found[0].members[0]) if found and isinstance(found[0], s.Chain) else None
    if reference is None:
        raise InputError(f"{latex!r} is not a name")
    return scope.key_of(reference.split(scope.is_index))


def _best(item: s.Syntax, scope: Scope) -> Pass | None:
    effort = count()

    def attempt(choices: Choices) -> tuple[Pass, list[Choice]] | Failure:
        built = one_reading((item,), scope, choices, effort, settle=False)
        return built if isinstance(built, Failure) else (built, [])

    try:
        return next(iter(search(attempt, {}, 1, tries=24)[0]), None)
    except InputError:
        return None


def _pieces(item: s.Syntax) -> list[s.Syntax]:
    """The links of a chain, so that one bad member hides no more than two."""
    if not isinstance(item, s.Chain):
        return []
    links = [item.between(place, place + 1) for place in range(len(item.relations))]
    return [link for link in links if not any(isinstance(member, s.Unread) for member in link.members)] or list(
        item.members
    )


def surveyed(scope: Scope, items: s.Items, hints: Mapping[str, str]) -> Scope:
    scope = scope.noting(items)
    hinted = {_key(scope, latex): kind for latex, kind in hints.items() if kind in KINDS}
    pieces = list(dict.fromkeys(piece for item in items for piece in _pieces(item)))
    bare = scope.changed(kinds={**scope.kinds, **hinted}, hypotheses=())
    # A shape that a formula forces outweighs one that it merely allows.
    votes: dict[Key, Counter[str]] = defaultdict(Counter)
    for built in filter(None, (_best(piece, bare) for piece in pieces)):
        arrays = any(not value.is_scalar for _, value in built.at.guessed.values())
        for key, (_, value) in built.at.guessed.items():
            forced = built.at.choices.get(("shape", *key), 0) > 0 and not value.is_scalar
            votes[key][kind_of(value.axes)] += 3 if forced else 1 if arrays else 0.1  # type: ignore[assignment]
    kinds = {key: tally.most_common(1)[0][0] for key, tally in votes.items()}
    return scope.changed(kinds={**scope.kinds, **kinds, **hinted})
