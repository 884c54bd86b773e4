"""Find what a refuted claim probably meant. A repair is offered only after it has itself been checked."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import sympy

from derive import algebra, calculus
from derive import expressions as e
from derive.errors import InputError
from derive.expressions.building import count, filled, number, relation
from numeric.checking.deciding import decide
from numeric.checking.edits import Site, reshapings, scaled, sites, substitutions, unsigned
from numeric.checking.results import Repair
from numeric.oracle import Counterexample, Probe, examine

_SITES, _CHECKS = 60, 8  # the most places edited, and the most candidates of one sort that are checked in full
_LARGEST = 400  # nodes in a claim; a larger one gets no repairs
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_RELAXED = {"<": "<=", ">": ">=", "succ": "succeq"}
_MULTIPLES = {sympy.Rational(1, 2): "half", sympy.Integer(2): "twice", sympy.Rational(1, 4): "a quarter of"}


def repairs_for(
    statement: e.Statement, hypotheses: Sequence[e.Statement], counterexample: Counterexample | None = None
) -> tuple[Repair, ...]:
    """At most one edit, or else the correct derivative, and one missing assumption."""
    counterexample = counterexample or examine(statement, hypotheses).counterexample
    if counterexample is None or not isinstance(statement, e.Relation) or sum(1 for _ in statement.walk()) > _LARGEST:
        return ()
    probe = Probe(counterexample)
    edit = _first_that_holds(_edits(statement, probe), hypotheses) or _first_that_holds(
        _worked_out(statement, hypotheses, probe), hypotheses
    )
    return tuple(filter(None, (edit, _first_that_holds(_assumptions(statement, hypotheses), hypotheses))))


def _first_that_holds(candidates: Iterable[Repair], hypotheses: Sequence[e.Statement]) -> Repair | None:
    for repair in itertools.islice(candidates, _CHECKS):
        if decide(repair.statement, (*hypotheses, *repair.assuming), cross_check=False)[0].ok:
            return repair
    return None


def _edits(claim: e.Relation, probe: Probe) -> Iterator[Repair]:
    for kind, words, edited in _candidates(claim, probe):
        if probe.exhausted:
            return
        # An edit that makes the two sides the same words, or brings in a new index, explains nothing.
        if edited and edited.left != edited.right and edited.free_indices <= claim.free_indices and probe.holds(edited):
            yield Repair(kind, words, edited)


def _candidates(claim: e.Relation, probe: Probe) -> Iterator[tuple[str, str, e.Relation | None]]:
    for changes, words in ((_RELAXED, "the sides can be equal"), (_REVERSED, "the inequality is reversed")):
        if claim.operator in changes:
            yield "direction", words, e.Relation(claim.left, changes[claim.operator], claim.right)  # type: ignore[arg-type]
    if claim.operator != "=":
        return
    places = list(itertools.islice(sites(claim), _SITES))
    units = _units(claim, probe)
    for site in places:
        if isinstance(site.parent, e.Relation | e.Add | e.Apply | e.Reduction | e.Inverse | e.Divide):
            yield from _rescalings(site, claim, probe, units)
    for edits in (reshapings, lambda site: substitutions(site, claim)):
        for site in places:
            for kind, words, build in edits(site):
                yield kind, f"on the {site.side}, {words.replace('{}', str(site.part))}", site.with_(build)


Unit = tuple[float, e.Expression | None, e.Expression | None]  # a value, as one expression over another


def _units(claim: e.Relation, probe: Probe) -> list[Unit]:
    """What a missing factor may be besides a small fraction, the simplest first."""
    sizes = [count(size) for size in sorted(e.size_symbols(claim), key=str)]
    scalars = sorted((symbol for symbol in claim.symbols if symbol.is_scalar and not symbol.family), key=str)
    atoms = [*sizes, *scalars][:6]
    fractions: list[tuple[e.Expression | None, e.Expression | None]] = [(None, None)]
    for atom in [*atoms, *(e.Power(atom, number(2)) for atom in atoms)]:
        fractions += [(atom, None), (None, atom)]
    for size in sizes:
        fractions += [(size - 1, size), (size, size - 1)]
    values = [[1.0 if part is None else probe.number(part) for part in fraction] for fraction in fractions]
    return [(top / bottom, *parts) for (top, bottom), parts in zip(values, fractions, strict=True) if top and bottom]


def _rescalings(
    site: Site, claim: e.Relation, probe: Probe, units: list[Unit]
) -> Iterator[tuple[str, str, e.Relation | None]]:
    term, shown = site.part, unsigned(site.part)
    other = "left" if site.side == "right" else "right"
    whole = isinstance(site.parent, e.Relation)
    without = site.with_(lambda: filled(0, term.axes))
    factor = probe.factor(without, claim) if without else None
    if factor is not None and abs(factor) < 1e-30:
        if isinstance(site.parent, e.Add):
            yield "term", f"the term {shown} on the {site.side} should not be there", _tidied(without)
        return
    found = list(_recognised(factor, units)) if factor else []
    if not found and not whole:  # inside a function, the gap is not linear in the term
        found = [(sympy.Rational(ratio), None, None) for ratio in ("-1", "2", "1/2")]
    for ratio, above, below in found:
        plain = above is None and below is None
        if plain and ratio == -1:
            words = "the sign is flipped" if whole else f"the sign of {shown} on the {site.side} is flipped"
        elif whole:
            multiple = _MULTIPLES.get(1 / ratio) if plain else None
            multiple = multiple or f"{scaled(number(1), 1 / ratio, below, above)} times"
            words = f"the {site.side} side is {multiple} the {other}"
        else:
            words = f"{shown} on the {site.side} lacks a factor of {scaled(number(1), ratio, above, below)}"
        edited = site.with_(lambda: scaled(term, ratio, above, below))  # noqa: B023 (it is called at once)
        yield "sign" if plain and ratio == -1 else "factor", words, edited


def _recognised(
    factor: float, units: list[Unit]
) -> list[tuple[sympy.Rational, e.Expression | None, e.Expression | None]]:
    found = []
    for value, above, below in units:
        if math.isfinite(factor / value):
            ratio = Fraction(factor / value).limit_denominator(12)
            if 0 < abs(ratio.numerator) <= 12 and math.isclose(ratio, factor / value, rel_tol=1e-9):
                found.append((sympy.Rational(ratio), above, below))
    return sorted(found, key=lambda item: abs(item[0].p) * item[0].q * (1 if item[1] is item[2] else 2.5))[:3]


def _tidied(node: e.Node | None) -> e.Relation | None:
    """Without the zero that stands for a dropped term."""

    def visit(part: e.Node) -> e.Node:
        if isinstance(part, e.Add):
            kept = tuple(visit(term) for term in part.terms if term != filled(0, term.axes))
            return e.Add(kept) if len(kept) > 1 else kept[0] if kept else part  # type: ignore[arg-type]
        return part if isinstance(part, e.Named) else part.map_children(visit)

    return node and visit(node)  # type: ignore[return-value]


def _worked_out(claim: e.Relation, hypotheses: Sequence[e.Statement], probe: Probe) -> Iterator[Repair]:
    """Let the algebra say what is missing, or the calculus what the derivative is."""
    if claim.operator != "=":
        return
    context = e.Context(hypotheses=tuple(hypotheses))
    try:
        worked = calculus.work_out(e.declared(claim, context))
        gap = algebra.simplify(algebra.expand(e.declared(worked.left - worked.right, context)))
        terms = gap.terms if isinstance(gap, e.Add) else (gap,)
        written = sum(len(side.terms) if isinstance(side, e.Add) else 1 for side in (claim.left, claim.right))
        if len(terms) == 1 and (written > 2 or worked == claim) and len(str(gap)) < len(str(claim)) / 2:
            completed = e.Relation(claim.left, "=", claim.right + gap)
            if unsigned(gap) != claim.right and probe.holds(completed):
                yield Repair("term", f"the term {gap} is missing on the right", completed)
        for side, value in ((claim.left, worked.left), (claim.right, worked.right)):
            if side != value and any(isinstance(part, e.Derivative) for part in side.walk()):
                yield Repair("derivative", "the correct derivative is", e.Relation(side, "=", value))
    except InputError:
        return


def _assumptions(claim: e.Relation, hypotheses: Sequence[e.Statement]) -> Iterator[Repair]:
    if claim.operator != "=":
        return
    symbols = sorted(claim.symbols - e.random_symbols(hypotheses), key=str)
    symbols = [symbol for symbol in symbols if not symbol.family]
    definite = {fact.left for fact in hypotheses if isinstance(fact, e.Relation) and fact.operator.startswith("succ")}
    square = [symbol for symbol in symbols if len(symbol.shape) == 2 and symbol.rows == symbol.cols]
    loose = [symbol for symbol in square if symbol not in definite]
    options: list[tuple[str, list[e.Relation]]] = [(f"{A} is symmetric", [relation(A.T, "=", A)]) for A in loose]
    for A, B in itertools.combinations(square, 2):
        if A.rows == B.rows and len(square) == 2:
            options.append((f"{A} and {B} commute", [relation(A @ B, "=", B @ A)]))
    if len(loose) > 1:
        options.append((f"{' and '.join(map(str, loose))} are symmetric", [relation(A.T, "=", A) for A in loose]))
    if any(isinstance(part, e.Apply) and part.function in ("abs", "sqrt", "sign", "relu") for part in claim.walk()):
        options += [(str(fact), [fact]) for fact in (relation(symbol, ">", 0) for symbol in symbols)]
    for first, second in itertools.combinations(sorted(e.size_symbols(claim), key=str), 2):
        if e.Count(first) in claim.walk() or e.Count(second) in claim.walk():
            options.append((f"{count(first)} = {count(second)}", [relation(count(first), "=", count(second))]))
    for words, facts in options:
        yield Repair("assumption", f"it holds if {words}", claim, tuple(facts))
