"""Lower probabilities and means to joint densities, and sums over them."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from derive import expressions as e
from derive.errors import ShapeError
from derive.expressions.building import times, transpose
from derive.expressions.forms import bare
from derive.expressions.randomness import Mean, is_variable, measure_of, outside_means, variables_in
from derive.expressions.ranges import infinite_side
from derive.proof.indexform.arrays import Array
from derive.proof.indexform.atoms import NON_NEGATIVE, NoProofError
from derive.proof.indexform.ring import Poly
from derive.proof.indexform.signs import learn
from derive.proof.lowering import Lowering
from derive.proof.partitions import Parting
from derive.proof.probability.marginals import Key, Marginals, key_of
from derive.proof.probability.model import Model, has_chance

_MODEL = e.Probability(())


def _is_takes(part: e.Expression) -> bool:
    return isinstance(part.body if isinstance(part, e.Product) else part, e.Takes)


class Chances:
    """The rules that `Lowering` asks first. Without `splits`, independence is not used."""

    def __init__(self, model: Model, splits: bool, lower: Lowering) -> None:
        self.model, self.lower = model, lower
        self.marginals = Marginals(lower, model, splits)
        self.random = lower.laws.random
        self._has_learnt = False

    def __call__(self, item: e.Expression, parting: Parting) -> Array | None:
        self._learn_means()
        match item:
            case e.Probability(outcomes, given):
                whole = self._weighted(None, item, (*outcomes, *given), parting)
                return self._ratio(whole, item, given, parting)
            case e.Expectation(operand) | e.ConditionalMean(operand):
                given = getattr(item, "given", ())
                if not self.random:
                    raise NoProofError
                return self._ratio(self._weighted(operand, _MODEL, given, parting), _MODEL, given, parting)
            case e.Covariance(left, right) | e.ConditionalCovariance(left, right):
                given, right = getattr(item, "given", ()), transpose(right)
                first, second, both = (e.ConditionalMean(x, given) for x in (left, right, times(left, right)))
                return self.lower(both - times(first, second), parting)
            case e.Average(body, weight) if isinstance(bare(weight), e.Probability):
                return self._summed(times(weight, body), item.bound, parting)
            case e.Integral(body, variable, lower, upper) | e.Series(body, variable, lower, upper) if has_chance(body):
                if (lower, upper) == (None, None) or (infinite_side(lower), infinite_side(upper)) == (-1, 1):
                    return self._summed(body, (variable,), parting)
                raise NoProofError
            case e.Sum(body, index, ()) if self._runs_over_all_values(body, index):
                value = e.Symbol(f"{index.name} as a value")
                with contextlib.suppress(ShapeError):  # it is a subscript too
                    return self._summed(e.substitute(body, {index: value}), (value,), parting)
        return None

    def _learn_means(self) -> None:
        if self._has_learnt:
            return
        self._has_learnt = True
        for fact in self.model.facts:
            match fact:
                case e.Relation(e.ConditionalMean(operand, given), "=", value) if not fact.free_indices:
                    takes = [x for x in given if isinstance(x, e.Takes) and isinstance(x.value, e.Symbol)]
                    is_general = all(x.value == x.variable or x.value in value.symbols for x in takes)
                    if len(takes) == len(given) and is_general:
                        with contextlib.suppress(NoProofError):
                            sums = self._weighted(operand, _MODEL, given, {})
                            values = self.lower(times(e.Probability(given), value))
                            symbols = {key_of(x.variable): x.value for x in takes}
                            self.marginals.known_sums += [(*pair, symbols) for pair in zip(sums, values, strict=True)]

    def _runs_over_all_values(self, body: e.Expression, index: e.Index) -> bool:
        ranges = {
            (x.variable, x.index.size, x.index.start) for x in self.model.facts if isinstance(x, e.Valued) and x.index
        }
        takes = [x for x in body.walk() if isinstance(x, e.Takes) and x.value == index]
        return bool(takes) and all((x.variable, index.size, index.start) in ranges for x in takes)

    def _ratio(self, whole: Array, law: e.Probability, given: Sequence[e.Expression], parting: Parting) -> Array:
        if not given:
            return whole
        inverse = self._weighted(None, law, given, parting).poly ** -1
        return whole.map(lambda cell: cell * inverse)

    def _weighted(
        self, operand: e.Expression | None, law: e.Probability, parts: Sequence[e.Expression], parting: Parting
    ) -> Array:
        """The sum, over the random variables that have no value, of the operand, the events and the joint density."""
        takes = tuple(dict.fromkeys(filter(_is_takes, parts)))
        factors = [*(x for x in parts if not _is_takes(x)), *([operand] if operand is not None else [])]
        if not factors:
            return Array.of(self._joint(replace(law, outcomes=takes, given=()), parting))
        product, marginals = reduce(times, factors), self.marginals
        fixed = {x.variable: x.value for x in takes if isinstance(x, e.Takes) and isinstance(x.variable, e.Symbol)}
        if (variables_in(*takes) - fixed.keys()) & product.symbols:
            raise NoProofError
        array = self.lower(product, parting)
        # The copies keep a variable apart from the value that its symbol has in a condition.
        copies = {
            x: marginals.copy_of(x, Key(x)) for x in sorted(product.symbols & (self.random | fixed.keys()), key=str)
        }

        def of_term(term: Poly) -> Poly:
            present = {symbol: copy for symbol, copy in copies.items() if symbol in term.symbols}
            for symbol, copy in present.items():
                term = marginals.renamed(term, symbol, copy)
            for symbol in present.keys() & fixed.keys():
                term = self.lower.with_value(term, present.pop(symbol), fixed[symbol], parting)
            outcomes = (*takes, *(e.Takes(symbol, copy) for symbol, copy in present.items()))
            return marginals.over(
                term * self._joint(replace(law, outcomes=outcomes, given=()), parting), present.values()
            )

        return array.map(lambda cell: self.lower.ring.total(map(of_term, cell.summands)))

    def _joint(self, joint: e.Probability, parting: Parting) -> Poly:
        marginals, ring = self.marginals, self.lower.ring
        if not joint.outcomes:
            return ring.one
        if (expanded := self.model.expanded(joint)) is not None:
            value = self.lower(expanded, parting).poly
            if isinstance(expanded, e.Add):
                learn(value, NON_NEGATIVE)
            return value
        settings = enumerate((*joint.parameters, *self.model.hidden))
        arguments: dict[Key | None, Poly] = {
            None: ring.total(marginals.packed((None, n), x, parting) for n, x in settings)
        }
        for part in sorted(joint.outcomes, key=str):
            variable, value, indices = _variable_and_value(part)
            key = variable._replace(repeat=sum(other is not None and other[:2] == variable[:2] for other in arguments))
            places = (marginals.packed((key, "place", n), index, parting) for n, index in enumerate(indices))
            arguments[key] = marginals.packed((key, "value"), value, parting) + ring.total(places)
        return marginals.joint(measure_of(joint), arguments)

    def _summed(self, body: e.Expression, bound: Sequence[e.Symbol], parting: Parting) -> Array:
        marginals, copies = self.marginals, []
        inside = frozenset[e.Symbol]().union(*(_bound_within(part) for part in body.walk()))
        for symbol in bound:
            parts = [x for x in body.walk() if _is_takes(x) and symbol in x.symbols]
            runs = {x.body for x in parts if isinstance(x, e.Product)}
            keys = {key for key, value, _ in map(_variable_and_value, set(parts) - runs) if value == symbol}
            if len(keys) != 1 or symbol in inside & self.random:
                raise NoProofError
            copies.append(marginals.copy_of(symbol, keys.pop()))
        array = self.lower(e.substitute(body, dict(zip(bound, copies, strict=True))), parting)
        return array.map(lambda cell: marginals.over(cell, copies))


def _bound_within(part: e.Node) -> frozenset[e.Symbol]:
    """The symbols that a mean or an event takes as variables, and not as values."""
    if isinstance(part, Mean):
        return outside_means(*(x for x in part.args if not _is_takes(x)))
    events = (
        (x for x in part.args if not _is_takes(x) and x not in part.parameters)
        if isinstance(part, e.Probability)
        else ()
    )
    return outside_means(*events)


def _variable_and_value(part: e.Expression) -> tuple[Key, e.Expression, list[e.Expression]]:
    """Also the indices that say which part of its symbol the variable is."""
    match part:
        case e.Takes(variable, value):
            return key_of(variable), value, [x for x in variable.walk() if isinstance(x, e.Index)]
        case e.Product(e.Takes(variable, value), index, ()) if is_variable(value) and variable.free_indices == {index}:
            whole, values = e.base_symbol(variable), e.base_symbol(value)
            if e.substitute(variable, {whole: values}) == value and len(variable.args) == 2:
                return Key(whole), values, []
    raise NoProofError
