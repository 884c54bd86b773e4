"""Read the laws of random symbols from the hypotheses."""

from collections.abc import Callable, Sequence

from derive import expressions as e
from derive.expressions.forms import constant_value
from derive.expressions.randomness import outside_means, tied_to
from derive.expressions.sizes import Size
from derive.proof.indexform.moments import Laws


def _indexed_at(variable: e.Expression) -> tuple[e.Symbol, tuple[int, ...]] | None:
    """The symbol and the positions of the indices, if the variable is all of a symbol or any one of its members."""
    match variable:
        case e.Symbol(family=()):
            return variable, ()
        case e.Notation(body=inner) | e.Transpose(inner):
            return _indexed_at(inner)
        case e.Member(symbol, places):
            chosen: list[e.Place | None] = list(places)
        case e.Entry(e.Symbol(family=()) as symbol, row, col):
            chosen = [place for place, size in zip((row, col), symbol.axes, strict=True) if size is not None]
        case _:
            return None
    given = [place for place in chosen if place is not None]
    if len({place for place in given if isinstance(place, e.Index)}) < len(given):
        return None
    return symbol, tuple(position for position, place in enumerate(chosen) if place is not None)


def laws_of(hypotheses: Sequence[e.Statement], is_cut: Callable[[Size], bool]) -> Laws:
    def plain(variable: e.Expression) -> tuple[e.Symbol, tuple[int, ...]] | None:
        # In an axis that is cut into parts, members are no longer told apart by their indices alone.
        found = _indexed_at(variable)
        return None if found and found[1] and any(map(is_cut, found[0].family + found[0].shape)) else found

    random = tied_to(e.random_symbols(hypotheses), hypotheses)
    across: dict[e.Symbol, tuple[int, ...]] = {}
    identical: set[e.Symbol] = set()
    gaussian, sets, binary = {}, [], set()
    conditional = False
    for fact in hypotheses:
        match fact:
            case e.Gaussian(variable, mean, covariance):
                conditional |= bool(random & (outside_means(mean) | outside_means(covariance)))
                if found := plain(variable):
                    gaussian[found[0]] = found[1]
            case e.Independent(variables, same_law):
                known = [found for variable in variables if (found := plain(variable))]
                across.update(pair for pair in known if pair[1])
                identical.update(symbol for symbol, places in known if places and same_law)
                sets.append(frozenset(symbol for symbol, _ in known))
            case e.InSet(element, values) if (found := _indexed_at(element)) and set(map(constant_value, values)) == {
                0,
                1,
            }:
                binary.add(found[0])
    return Laws(random, gaussian, across, frozenset(identical), tuple(sets), frozenset(binary), conditional)


def stated_of_laws(hypotheses: Sequence[e.Statement], random: frozenset) -> frozenset[e.Symbol]:
    """The symbols on which a law may depend."""
    return frozenset().union(*(fact.symbols for fact in hypotheses if fact.symbols & random))
