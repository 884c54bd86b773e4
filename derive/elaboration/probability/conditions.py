"""Conditions that authors leave out, or write only to say that something is fixed."""

from dataclasses import replace
from typing import Any

from derive import expressions as e
from derive.elaboration.choices import Others
from derive.elaboration.probability.formula import Formula, listed, symbols_of, within
from derive.expressions.randomness import MEANS, conditions_of, outside_means, variables_in, without_conditions

_CONDITIONAL = (*MEANS, e.Distributed, e.Gaussian)


def _has_any_value(condition: e.Expression) -> bool:
    found = within(e.Takes, condition)
    return bool(found) and all(takes.variable == takes.value for takes in found)


def hold_conditions(formula: Formula) -> None:
    """Where every mean in the claim is under the same conditions, and those are not random, they are constants."""
    conditions = [condition for part in formula.parts(_CONDITIONAL) for condition in getattr(part, "given", ())]
    held = variables_in(*conditions)
    is_alike = len(set(map(conditions_of, within(_CONDITIONAL, *formula.claimed)))) <= 1
    is_constant = not held & formula.random and not formula.parts(e.Probability)
    if held and is_alike and is_constant and all(map(_has_any_value, conditions)):
        formula.at.note(f"{listed(held)} is held fixed")
        formula.rewrite(without_conditions)


def average_over_conditions(formula: Formula) -> None:
    """𝔼[𝔼[X | Y = y]] would be the mean of a constant. It is taken over the values of Y."""

    def change(part: Any) -> Any:
        if not isinstance(part, e.Expectation) or outside_means(part.operand) & formula.random:
            return part
        given = [x for inner in within((*MEANS, e.Probability), part.operand) for x in getattr(inner, "given", ())]
        values = {x.value: x.variable for x in within(e.Takes, *given) if isinstance(x.value, e.Symbol)}
        if len(values) != 1 or any(x.name != str(y).lower() or x in formula.random for x, y in values.items()):
            return part
        formula.at.note(f"the outer mean is over {listed(values.values())}")
        return e.substitute(part, values)

    formula.rewrite(change)


def drop_axioms(formula: Formula) -> None:
    """P(∅) = 0 and P(Ω) = 1 are about no variable."""
    formula.hypotheses = [
        fact for fact in formula.hypotheses if fact.symbols or variables_in(fact) or not within(e.Probability, fact)
    ]


def tell_samples_apart(formula: Formula) -> None:
    """Cov(yᵢ, yⱼ) = c is said of two different samples. For i = j it would also fix the variance."""

    limits: list[e.Statement] = []

    def apart(fact: e.Statement) -> e.Statement:
        if not isinstance(fact, e.Relation) or fact.operator != "=" or len(fact.free_indices) != 2:
            return fact
        mean, value = sorted((fact.left, fact.right), key=lambda side: not side.free_indices)
        i, j = sorted(fact.free_indices, key=str)
        pair = [x for x in within(e.Entry | e.Member, mean) if x.free_indices]
        is_pair = len(symbols_of(*pair)) == 1 and {x.free_indices for x in pair} == {frozenset({i}), frozenset({j})}
        if value.free_indices or not isinstance(mean, MEANS) or not is_pair or i.size != j.size:
            return fact
        formula.at.note(f"{fact} holds for {i} ≠ {j}")
        differ = e.Indicator(e.Relation(i, "!=", j))
        if any({i, j} <= link.free_indices for link in formula.claimed):
            limits.append(differ.condition)
        return e.Relation(e.Multiply(differ, mean), "=", e.Multiply(differ, value))

    changed = {fact: new for fact in formula.hypotheses if (new := apart(fact)) is not fact}
    formula.at.sources |= {new: formula.at.sources[old] for old, new in changed.items() if old in formula.at.sources}
    formula.hypotheses = [changed.get(fact, fact) for fact in formula.hypotheses] + limits


def condition_samples(formula: Formula) -> None:
    """Samples are independent given the parameters of their law."""
    changed = {}
    for fact in formula.facts(e.Independent):
        if len(fact.variables) == 1 and fact.free_indices:
            laws = [law for law in formula.laws if law.variable == fact.variables[0]]
            laws += [x for x in formula.parts(e.Probability) if variables_in(*x.outcomes) == fact.symbols]
            given = [x.variable for law in laws for x in getattr(law, "given", ()) if isinstance(x, e.Takes)]
            given += sorted(symbols_of(*laws) & formula.random - symbols_of(*given), key=str)
            if given := [x for x in dict.fromkeys(given) if not x.symbols & fact.symbols]:
                changed[fact] = e.IndependentGiven((fact.variables,), tuple(given), fact.identical)
    if changed:
        formula.rewrite(lambda part: changed.get(part, part))


def allow_for_independence(formula: Formula) -> None:
    """A model that states p(y | X, w) and p(w) has fixed inputs X. Running text leaves more independence unsaid."""
    at, chances = formula.at, formula.parts(e.Probability)
    inputs = variables_in(*chances) - variables_in(*(x for part in chances for x in part.outcomes)) - formula.random
    stated = [
        x.left
        for x in formula.facts(e.Relation)
        if isinstance(x.left, e.Probability) and not within(e.Probability, x.right)
    ]
    ties = [
        x for x in formula.facts(e.Relation) if x in at.implied and x.operator == "=" and x.symbols & formula.random
    ]
    if tied := inputs & symbols_of(*ties):
        _without_inputs(formula, tied)
        return
    if {bool(inputs & variables_in(law)) for law in stated} == {True, False}:
        _without_inputs(formula, inputs)
        return
    names = [] if stated or formula.laws or _only_reverses(formula) else _variables(formula)
    ways = ["", *["inputs"] * bool(inputs), *["all"] * (len(names) > 1 or any(name.free_indices for name in names))]
    way = at.choose(("independence",), *ways, others=Others.UNUSUAL | Others.SLOPPY) if ways[1:] else ""
    if way == "inputs":
        _without_inputs(formula, inputs)
    elif way:
        at.note(f"{listed(names)} are independent")
        formula.hypotheses.append(e.Independent(tuple(names)))


def _only_reverses(formula: Formula) -> bool:
    """Bayes' rule for two variables. Independence would rescue any slip in it, by leaving it nothing to say."""
    chances = within(e.Probability, *formula.claimed)
    pairs = {(_names(*part.outcomes), _names(*part.given)) for part in chances}
    is_simple = all(len(part.outcomes) == 1 >= len(part.given) for part in chances)
    return is_simple and not within(e.Product, *formula.claimed) and any(pair[::-1] in pairs for pair in pairs)


def _names(*parts: e.Expression) -> frozenset[e.Symbol]:
    return variables_in(*parts) or symbols_of(*parts)


def _without_inputs(formula: Formula, inputs: frozenset[e.Symbol]) -> None:
    def change(part: Any) -> Any:
        if not isinstance(part, e.Probability | e.Distributed):
            return part
        return replace(part, given=tuple(x for x in part.given if not (variables_in(x) & inputs and _has_any_value(x))))

    formula.at.note(f"{listed(inputs)} is held fixed")
    formula.rewrite(change)


def _variables(formula: Formula) -> list[e.Expression]:
    """Those of the claim's probabilities. One member with an index stands for all parts of its symbol."""
    chances = within(e.Probability, *formula.claimed)
    found = [takes.variable for takes in within(e.Takes, *chances)]
    found += sorted(symbols_of(*chances) & formula.random - symbols_of(*found), key=str)
    runs = {name.symbols: name for name in found if name.free_indices}
    return list(dict.fromkeys(runs.get(name.symbols, name) for name in found))
