"""Search for the shortest way to write a term."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress

from derive.algebra.terms.arithmetic import add, collected, factors, from_factors, matmul, multiply
from derive.algebra.terms.atoms import (
    ONE,
    Atom,
    Diagonal,
    Expectation,
    Group,
    Hadamard,
    Inner,
    Leaf,
    Rational,
    Sum,
    Term,
    Total,
    ones,
    summands,
    zero,
)
from derive.algebra.terms.blocks import block_total
from derive.algebra.terms.distributing import Distributor
from derive.algebra.terms.factoring import Feature, Shared, factorings, features, with_common_scale
from derive.algebra.terms.identities import with_identities, with_one_sigmoid
from derive.algebra.terms.operations import mapped
from derive.algebra.terms.orienting import as_written
from derive.algebra.terms.rebuilding import bottom_up, inside
from derive.algebra.terms.replacing import Rule, replaced
from derive.errors import LimitError

_LONGEST = 100_000  # in the units of `size`: about two for each symbol
_LONGEST_SEARCHED = 1500
_BUDGET = 60_000  # the lengths of the sums that are searched, added up: not seconds, so that results are reproducible
_FACTOR_HOLDERS = (Hadamard, Group, Inner, Diagonal, Sum, Expectation)
_DEEPEST = 12


def limited(term: Term) -> Term:
    if term.size > _LONGEST:
        raise LimitError(f"the result would have more than {_LONGEST // 2:,} symbols; split the formula")
    return term


def _length(terms: Sequence[Term]) -> int:
    return sum(term.size for term in terms)


class Tidier:
    """A form replaces another only if it is strictly shorter, so what is short already stays as written."""

    def __init__(self, rules: Sequence[Rule] = (), name_functions: bool = True) -> None:
        self.rules, self.name_functions = list(rules), name_functions
        self.written: set[Hashable] = set()  # sums that are left as they are, unless opening them gains much
        # Ways to multiply out, each with the share of the length that its result must stay under.
        self._trials: Sequence[tuple[Callable[[Term], list[Term]], float]] = (
            (Distributor(most=24, deep=False, whole=self.is_residual), 0.9),
            (Distributor(most=24, whole=self.is_residual), 0.9),
            (self._opened, 0.7),
        )
        self._depth = self._spent = 0
        self._atoms: dict[Hashable, Term] = {}
        self._totals: dict[Hashable, Term] = {}

    def __call__(self, term: Term) -> Term:
        new = mapped(limited(term), self.atom)
        if (shorter := self.local(new)) is not new:
            new = self.local(mapped(shorter, self.atom))
        if len(summands(new)) == 1 and any(_is_bracket(atom) for atom in new.atoms):
            return self.total([mapped(new, content_outside)])
        return new

    def keep(self, term: Term) -> None:
        """Note the sums that the author wrote. Those whose entries add up to 0, as x − x̄𝟏 does, give a rule."""
        self.written |= as_written(term)
        for atom in term.walk():
            for way in (atom.term, atom.term.T) if self.is_residual(atom) and not atom.is_scalar else ():
                sums = matmul(ones((None, way.rows)), way)
                with suppress(LimitError):
                    if way.rows and not collected(Distributor(most=24)(sums)):
                        self.rules.append((sums, zero(sums.axes)))

    def factor(self, term: Term) -> Term:
        return mapped(self(term), content_outside)

    def local(self, term: Term) -> Term:
        new = replaced(with_identities(term, self.name_functions), self.rules)
        return term if new is term else with_identities(new, self.name_functions)

    def atom(self, atom: Atom) -> Term:
        if not atom.parts or (isinstance(atom, Total) and atom.key in self.written):
            return atom.term
        if atom.key not in self._atoms:
            if not isinstance(atom, Total):
                new = inside(atom, self.factor if isinstance(atom, _FACTOR_HOLDERS) else self)
            else:
                new = self.total([self(part) for part in atom.parts])
                new = new.T if atom.flipped else new
            self._atoms[atom.key] = atom.term if new.key == atom.term.key else new
        new = self._atoms[atom.key]
        return atom.term if new.key == atom.term.key else new

    def total(self, parts: Sequence[Term]) -> Term:
        terms = collected(map(self.local, parts))
        if not terms:
            return zero(parts[0].axes)
        key = frozenset(term.key for term in terms)
        if key not in self._totals:
            self._totals[key] = add(terms)
            if _length(terms) <= _LONGEST_SEARCHED and self._spent < _BUDGET and self._depth < _DEEPEST:
                self._spent += _length(terms)
                self._depth += 1
                self._totals[key] = self.shortest(terms)
                self._depth -= 1
        return self._totals[key]

    def shortest(self, terms: list[Term]) -> Term:
        if len(terms) > 1 and (merged := block_total(terms)):
            return self(merged)
        if cancelled := self.cancelled(terms):
            return cancelled
        best, seen = self.grouped(terms), {frozenset(term.key for term in terms)}
        if not any(_is_bracket(atom) or atom.is_call("sigmoid") for term in terms for atom in term.atoms):
            return add(best, terms[0].axes)
        uniform = with_one_sigmoid(terms)
        for distribute, share in self._trials:
            try:
                pieces = [self.local(piece) for term in uniform for piece in distribute(term)]
            except LimitError:
                break
            opened = collected(pieces)
            key = frozenset(term.key for term in opened)
            if key not in seen and (len(opened) < len(pieces) or _length(opened) <= 1.5 * _length(best)):
                seen.add(key)
                candidate = self.grouped(opened)
                best = candidate if _length(candidate) < share * _length(best) else best
        return add(best, terms[0].axes)

    def is_residual(self, atom: Atom) -> bool:
        """A sum of the author's, such as y − Xw, but not one such as 1 − y."""
        is_written = isinstance(atom, Total) and atom.key in self.written
        return is_written and not any(part.is_constant and part.magnitude <= 1 for part in atom.parts)

    def _opened(self, term: Term) -> list[Term]:
        """A product of residuals stays whole: ‖x‖² − nx̄² loses twice the digits that x − x̄𝟏 does."""
        return Distributor(most=24, whole=self.is_residual if self._residuals(term) > 1 else lambda _: False)(term)

    def _residuals(self, term: Term) -> Rational:
        """The most residuals that meet in one product when the term is multiplied out."""

        def within(atom: Atom) -> Rational:
            if isinstance(atom, Total):
                return max(self.is_residual(atom), *map(self._residuals, atom.parts))
            if isinstance(atom, Hadamard):
                return self._residuals(Term(1, factors(atom.term)))
            return sum(map(self._residuals, atom.parts)) if atom.MULTILINEAR else 0

        return sum(within(atom) * n for atom, n in term.scalars if n > 0) + sum(map(within, term.chain))

    def cancelled(self, terms: list[Term]) -> Term | None:
        """Open brackets of fractions where a denominator then cancels, whatever the length: it might have been zero."""
        if not any(_has_fractions(atom) for term in terms for atom in term.walk()):
            return None
        try:
            pieces = [self.local(piece) for term in terms for piece in _FRACTIONS(term)]
        except LimitError:
            return None
        return self.total(pieces) if pieces and _denominators(pieces) < _denominators(terms) else None

    def grouped(self, terms: list[Term]) -> list[Term]:
        sharing: dict[Feature, list[int]] = defaultdict(list)
        for at, term in enumerate(terms if len(terms) > 1 else ()):
            for feature in dict.fromkeys(features(term)):
                sharing[feature].append(at)
        for feature, places in sorted(sharing.items(), key=lambda pair: -len(pair[1])):
            group = [terms[at] for at in places]
            ways = map(self.local, factorings(group, feature, self.total)) if len(group) > 1 else ()
            new = min(ways, key=lambda way: way.size + 2 * _brackets(way), default=None)
            slack = 2 * (feature[0] in (Shared.ENTRYWISE, Shared.SCALAR))  # σ(1 − σ), not σ − σ²
            if new is not None and new.size < _length(group) + slack:
                rest = [term for at, term in enumerate(terms) if at not in places]
                fewer = collected([*rest[: places[0]], new, *rest[places[0] :]])
                if _length(fewer) + 2 * len(fewer) < _length(terms) + 2 * len(terms):
                    return self.grouped(fewer)
        return terms


def _brackets(term: Term) -> int:
    return sum(isinstance(atom, Total) for atom in term.walk())


def _denominators(terms: Sequence[Term]) -> set[Hashable]:
    """What is divided by anywhere inside."""
    inner = [part for term in terms for atom in term.walk() for part in atom.parts]
    powers = [pair for term in (*terms, *inner) for pair in term.scalars]
    powers += [
        pair for term in terms for atom in term.walk() if isinstance(atom, Hadamard) for pair in factors(atom.term)
    ]
    return {frozenset(atom.keys) for atom, exponent in powers if exponent < 0}


def _has_fractions(atom: Atom) -> bool:
    return isinstance(atom, Total) and any(
        exponent < 0 and not isinstance(factor, Leaf) for part in atom.parts for factor, exponent in factors(part)
    )


_FRACTIONS = Distributor(most=24, deep=False, whole=lambda atom: isinstance(atom, Total) and not _has_fractions(atom))


def content_outside(atom: Atom) -> Term:
    """A bracket without the scalars that all its terms share."""
    if not isinstance(atom, Total):
        return atom.term
    scale, rests = with_common_scale(atom.contents)
    new = multiply(scale, add(rests))
    return new if new.size <= atom.size and scale.key != ONE.key else atom.term


def _is_bracket(atom: Atom) -> bool:
    """Whether multiplying out might change it."""
    if isinstance(atom, _FACTOR_HOLDERS):
        return any(_is_bracket(inner) or inner.is_call("sigmoid") for part in atom.parts for inner in part.atoms)
    return isinstance(atom, Total)


def over_one_denominator(term: Term) -> Term:
    """Each sum of scalar or entrywise fractions as one fraction."""

    def join(atom: Atom) -> Term:
        lowest: dict[Hashable, tuple[Atom, Rational]] = {}
        for part in atom.contents if isinstance(atom, Total) else ():
            for factor, exponent in factors(part):
                if exponent < lowest.get(factor.key, (factor, 0))[1] and not factor.is_call("exp"):
                    lowest[factor.key] = factor, exponent
        if not lowest:
            return atom.term
        above = from_factors([(factor, -exponent) for factor, exponent in lowest.values()], atom.axes)
        numerator = add([multiply(part, above) for part in atom.contents])
        return multiply(numerator, from_factors(lowest.values(), atom.axes))

    return bottom_up(term, lambda part: mapped(part, join))
