"""Identities between the factors of one term. They keep results short, and finite wherever the input is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from derive.algebra.terms.arithmetic import add, diagonal, factors, from_factors, matmul, multiply, power, times, trace
from derive.algebra.terms.atoms import (
    ONE,
    Atom,
    Block,
    Call,
    Diagonal,
    Extremum,
    Group,
    Hadamard,
    Indicator,
    Inner,
    Ones,
    Power,
    Powers,
    Rational,
    Term,
    Total,
    Unit,
    chained,
    ones,
    summands,
)
from derive.algebra.terms.blocks import block_product
from derive.algebra.terms.operations import call, raised, softmax, with_atom
from derive.algebra.terms.rebuilding import entry, rewritten

_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
# A product of powers, and what it equals.
Identity = tuple[Sequence[tuple[Term, Rational]], Term]


def one_minus(term: Term) -> Term:
    return add([ones(term.axes), -term])


def _sigmoid_named(atom: Atom, exponent: Rational) -> Iterator[Identity]:
    if isinstance(atom, Total) and exponent < 0 and len(atom.parts) == 2:
        for one, other in (atom.contents, atom.contents[::-1]):
            if one.is_constant and one.number == other.number == 1 and (other.is_scalar or not other.scalars):
                match factors(other):
                    case ((growth, rate),) if growth.is_call("exp"):
                        yield [(atom.term, -1)], call("sigmoid", growth.contents[0].scaled(-rate))


def _complement(atom: Atom, exponent: Rational) -> Iterator[Identity]:
    if isinstance(atom, Total) and len(atom.parts) == 2 and exponent > 0:
        step = atom.contents[1].only
        if isinstance(step, Indicator) and step.operator in _NEGATED and one_minus(step.term).key == atom.term.key:
            yield [(atom.term, 1)], replace(step, operator=_NEGATED[step.operator]).term


def _odds(atom: Atom, exponent: Rational) -> Iterator[Identity]:
    if atom.is_call("sigmoid"):
        sign = 1 if exponent > 0 else -1
        yield [(atom.term, sign), (one_minus(atom.term), -sign)], call("exp", atom.contents[0].scaled(sign))


def _exponents_added(powers: Powers) -> Iterator[Identity]:
    growths = [(atom, exponent) for atom, exponent in powers if atom.is_call("exp")]
    if len(growths) > 1:
        total = add([atom.contents[0].scaled(exponent) for atom, exponent in growths])
        yield [(atom.term, exponent) for atom, exponent in growths], call("exp", total)


def _of_calls(atom: Atom, exponent: Rational) -> Iterator[Identity]:
    if isinstance(atom, Power) and exponent == 1:
        base, raised_to = atom.contents
        yield [(atom.term, 1), (base, 1)], raised(base, add([raised_to, ONE]))
    if not isinstance(atom, Call):
        return
    value, operand = atom.term, atom.contents[0]
    match atom.function:
        case "sigmoid":
            yield [(value, 1), (call("exp", -operand), 1)], call("sigmoid", -operand)
            yield [(value, 1), (call("exp", operand), -1)], call("sigmoid", -operand)
            yield [(one_minus(value), 1), (call("exp", operand), 1)], value
        case "sinh":
            yield [(value, 1), (call("cosh", operand), -1)], call("tanh", operand)
        case "abs":
            if exponent % 2 == 0:
                yield [(value, exponent)], power(operand, exponent)
            yield [(value, exponent), (call("sign", operand), 2)], power(value, exponent)
            if exponent == 1:
                yield [(value, 1), (call("sign", operand), 1)], operand
        case "sign":
            yield [(value, 1), (operand, 1)], call("abs", operand)


def _of_indicators(powers: Powers) -> Iterator[Identity]:
    """A ramp vanishes by itself where its operand is not positive."""
    for step, _ in powers:
        if isinstance(step, Indicator) and step.operator == ">" and not step.parts[1].number:
            for ramp, _ in powers:
                sides = [part for part in ramp.contents if part.number]
                is_ramp = ramp.is_call("relu") or (isinstance(ramp, Extremum) and ramp.which == "max")
                if is_ramp and [side.key for side in sides] == [step.contents[0].key]:
                    yield [(ramp.term, 1), (step.term, 1)], ramp.term


def _exchanged(term: Term, identity: Identity) -> Term | None:
    """The term with one use of the identity, if it has all the factors of the left side."""
    exponents = {atom.key: exponent for atom, exponent in factors(term)}
    for base, exponent in identity[0]:
        if base.number != 1 or (base.scalars and not base.is_scalar) or not factors(base):
            return None
        for atom, inner in factors(base):
            if exponents.get(atom.key, 0) / (inner * exponent) < 1:
                return None
            exponents[atom.key] -= inner * exponent
    return multiply(from_factors([(atom, exponents[atom.key]) for atom, _ in factors(term)], term.axes), identity[1])


def _entrywise(term: Term, name_functions: bool) -> Term | None:
    """For a scalar, or an array without a coefficient."""
    powers = factors(term)
    rules: list[Callable[[Atom, Rational], Iterator[Identity]]] = [
        _sigmoid_named if name_functions else _odds,
        _complement,
    ]
    if len(powers) > 1 or any(exponent != 1 for _, exponent in powers):
        rules.append(_of_calls)
    merging = () if name_functions else _exponents_added(powers)
    for identities in (*(rule(*pair) for pair in powers for rule in rules), _of_indicators(powers), merging):
        for identity in identities:
            if found := _exchanged(term, identity):
                return found.scaled(term.number)
    for at, (atom, exponent) in enumerate(powers):
        if isinstance(atom, Unit) and exponent > 0 and len(powers) > 1 and not atom.flipped:
            return multiply(entry(from_factors(powers[:at] + powers[at + 1 :], term.axes), atom.place, None), atom.term)
    return None


def _exponentials(total: Atom) -> Atom | None:
    """The exp(z) of 𝟏ᵀexp(z), or the exp(Z) of exp(Z)𝟏."""
    links = total.links if isinstance(total, Inner) else total.contents[0].chain if isinstance(total, Group) else ()
    if len(links) == 2 and isinstance(links[0], Ones) and isinstance(total, Inner):
        return links[1] if links[1].is_call("exp") else None
    if len(links) == 2 and isinstance(links[1], Ones) and links[0].is_call("exp") and links[1].axes[1] is None:
        return links[0].T if isinstance(total, Inner) else links[0]
    return None


def _softmax_named(term: Term) -> Term | None:
    for total, exponent in term.scalars:
        if exponent < 0 and (growth := _exponentials(total)):
            shares = multiply(softmax(growth.contents[0]), total.term)
            for at, atom in enumerate(term.atoms):
                above = at >= len(term.scalars) or term.scalars[at][1] > 0
                if above and (new := _with_shares(atom, growth, shares)):
                    return with_atom(term, at, new)
    for way in (term, term.T):
        for at, (scale, atom) in enumerate(zip(way.chain, way.chain[1:], strict=False)):
            for total, exponent in factors(scale.parts[0]) if isinstance(scale, Diagonal) else ():
                if exponent < 0 and (growth := _exponentials(total)):
                    shares = matmul(diagonal(total.contents[0]), softmax(growth.contents[0]))
                    if new := _with_shares(atom, growth, shares):
                        found = with_atom(way, len(way.scalars) + at + 1, new)
                        return found if way is term else found.T
    return None


def _with_shares(atom: Atom, growth: Atom, shares: Term) -> Term | None:
    """The atom with `shares` for its factor `growth`, or for an entry of that."""
    if atom.is_call("exp") and atom.term.is_scalar and growth.axes[1] is None:
        for index in atom.indices - growth.indices:
            if index.size == growth.axes[0] and entry(growth.term, index, None).key == atom.term.key:
                return entry(shares, index, None)
    if isinstance(atom, Inner) and _exponentials(atom) is None:
        for at, link in enumerate(atom.links):
            if new := _with_shares(link, growth, shares):
                before, after = chained(atom.links[:at], new.rows), chained(atom.links[at + 1 :], new.cols)
                return trace(times(before, new, after))
    if isinstance(atom, Diagonal):
        inner = _with_shares(atom.parts[0].chain[0], growth, shares) if len(atom.parts[0].chain) == 1 else None
        return diagonal(inner) if inner else None
    for wanted, value in ((growth, shares), (growth.T, shares.T)):
        if atom.axes == wanted.axes:
            identity = [(wanted.term, 1)], value
            if found := _exchanged(atom.term, identity):
                return found
    return None


def _picked(term: Term) -> Term | None:
    """A unit vector picks an entry of its neighbour."""
    for at, (atom, _) in enumerate(term.scalars):
        if isinstance(atom, Inner) and atom.parts[0].cols is None:
            if isinstance(atom.links[0], Unit):
                return with_atom(term, at, entry(chained(atom.links[1:], None), atom.links[0].place, None))
            if isinstance(atom.links[-1], Unit):
                return with_atom(term, at, entry(chained(atom.links[:-1], None), None, atom.links[-1].place))
    for way in (term, term.T):
        for at, (left, right) in enumerate(zip(way.chain, way.chain[1:], strict=False)):
            if isinstance(right, Unit) and not right.flipped:
                before, after = chained(way.chain[:at], way.rows), chained(way.chain[at + 2 :], way.cols)
                found = times(way.coefficient, before, entry(left.term, None, right.place), after)
                return found if way is term else found.T
    return None


def _step(term: Term, name_functions: bool) -> Term | None:
    if term.scalars and (scale := _entrywise(term.coefficient, name_functions)):
        return multiply(scale, term.array)
    for at, atom in enumerate(term.chain):
        if isinstance(atom, Hadamard | Total) and (new := _entrywise(atom.term, name_functions)):
            return with_atom(term, len(term.scalars) + at, new)
    if any(isinstance(atom, Block) for atom in term.chain) and (new := block_product(term)) is not term:
        return new
    return (name_functions and _softmax_named(term)) or _picked(term)


def with_identities(term: Term, name_functions: bool) -> Term:
    """With `name_functions`, 1/(1 + exp(−z)) becomes σ(z), and exp(z)/𝟏ᵀexp(z) becomes softmax(z)."""
    while new := _step(term, name_functions):
        term = new
    return term


def with_one_sigmoid(terms: Sequence[Term]) -> list[Term]:
    """Where both σ(z) and σ(−z) occur, write the second as 1 − σ(z)."""
    present = {atom.key for term in terms for atom in term.walk() if atom.is_call("sigmoid")}

    def change(atom: Atom) -> Term | None:
        if atom.is_call("sigmoid") and next(iter(summands(atom.parts[0])), atom.parts[0]).number < 0:
            other = replace(atom, parts=(-atom.parts[0],))
            return one_minus(other.term) if other.key in present else None
        return None

    return [rewritten(term, change) for term in terms] if len(present) > 1 else list(terms)
