"""Which values a variable has: whether it is discrete, and whether those that are written are all."""

from dataclasses import replace
from typing import Any

from derive import expressions as e
from derive.elaboration.choices import Others
from derive.elaboration.probability.formula import Formula, listed, symbols_of, within
from derive.expressions.building import number


def _continuous(formula: Formula) -> frozenset[e.Symbol]:
    laws = [law for law in formula.laws if isinstance(law, e.Gaussian) or not law.law.family.discrete]
    integrated = {part.variable for part in formula.parts(e.Integral)}
    found = [takes.variable for takes in formula.parts(e.Takes) if takes.value.symbols & integrated]
    found += [fact.variable for fact in formula.facts(e.Valued) if not fact.discrete]
    return e.random_symbols(laws) | symbols_of(*found)


def tell_masses_from_densities(formula: Formula) -> None:
    """A capital P and an H are of discrete variables, unless something shows that they are not."""
    continuous, masses = _continuous(formula), formula.at.chance.masses
    # P(X = x) is 0 for a continuous X, unlike its density.
    points = {
        takes: e.Indicator(e.Relation(takes.variable, "=", takes.value))
        for takes in masses
        if takes.value != takes.variable
        and takes.variable.is_scalar
        and takes.variable.symbols & continuous & formula.with_laws
    }

    def change(part: Any) -> Any:
        return (
            replace(part, outcomes=tuple(points.get(x, x) for x in part.outcomes))
            if isinstance(part, e.Probability)
            else part
        )

    if points:
        formula.rewrite(change)
    is_bounded = any(isinstance(link, e.Relation) and link.operator != "=" for link in formula.claimed)
    written = {(takes.label, takes.value) for takes in masses if is_bounded or takes.value != takes.variable}
    found = [takes for takes in formula.parts(e.Takes) if (takes.label, takes.value) in written]
    found += within(e.Takes, *(outcome for part in formula.parts(e.Entropy) for outcome in part.law.outcomes))
    known = continuous | formula.with_laws
    formula.hypotheses += [e.Valued(takes.variable, True) for takes in found if not takes.variable.symbols & known]


def close_ranges(formula: Formula) -> None:
    """A sum over k of p(z = k) runs over all values of z. Those of p(y = 0) and p(y = 1) may be all."""
    at, values = formula.at, dict[e.Expression, list[e.Expression]]()
    stated = [*formula.facts(e.InSet | e.HasProperty), *(x for x in formula.facts(e.Valued) if x.index is not None)]
    known = _continuous(formula) | formula.with_laws | symbols_of(*stated) | formula.compared
    for takes in formula.parts(e.Takes):
        if takes.variable.is_scalar and not takes.variable.symbols & known:
            values.setdefault(takes.variable, []).append(takes.value)
    summed = [part.index for part in formula.parts(e.Sum) if not part.conditions]
    for variable, found in values.items():
        indices = [index for index in summed if index in found]
        numbers = tuple(value for value in found if not value.symbols and not value.free_indices)
        if len({(index.size, index.start) for index in indices}) == 1:
            formula.hypotheses.append(e.Valued(variable, True, indices[0]))
            at.note(f"{variable} has no other values than those of {indices[0]}")
        elif len(numbers) > 1 and _are_all(formula, variable, numbers):
            formula.hypotheses.append(e.InSet(variable, numbers))
            at.note(f"{variable} has no other values than {listed(numbers)}")


def _are_all(formula: Formula, variable: e.Expression, numbers: tuple[e.Expression, ...]) -> bool:
    is_covering = formula.at.chance.classes.get(variable)
    is_binary = set(numbers) == {number(0), number(1)}
    if is_binary and formula.at.choose(("binary", str(variable)), False, True, others=Others.USUAL | Others.SLOPPY):
        return True
    others = Others.UNUSUAL if is_covering is None else Others.USUAL
    return is_covering or formula.at.choose(("all values", str(variable)), False, True, others=others)
