"""Equations as rules, each of which replaces its largest term, with bounded completion where rules overlap.

A polynomial only ever changes by a multiple of an instance of an equation, and nothing is divided by unless it is
known not to be zero. So the order of terms and the choice of overlaps decide what is found, never what is true.
"""

import heapq
import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from derive.proof.indexform.atoms import Factor, Head, Monomial, Rational, Role, Slot, Slots, is_natural, movable_slots
from derive.proof.indexform.factoring import without_denominators
from derive.proof.indexform.ring import Poly, Ring, factors_within
from derive.proof.indexform.signs import signs
from derive.proof.tactics.atom_equations import laws_of_factor
from derive.proof.tactics.matching import Network, matches, overlaps

MOMENT_WEIGHT = 20  # so that a moment is replaced by what the hypotheses say it is


@dataclass(frozen=True, eq=False)
class Rule:
    equation: Poly
    lead: Monomial
    pattern: Network
    heads: frozenset[Head]


def _is_coefficient(factor: Factor) -> bool:
    head, slots, exponent = factor
    return not slots and head.kind != "moment" and not (head.kind == "sum" and is_natural(exponent))


def _weight(head: Head) -> int:
    return MOMENT_WEIGHT * len(head.name) ** 2 if head.kind == "moment" else 1


class Rewriter:
    def __init__(self, ring: Ring, equations: Iterable[Poly] = ()) -> None:
        self.ring = ring
        self.rules: list[Rule] = []
        self._admitted: set[tuple[Head, bool]] = set()
        self._networks: dict[Monomial, tuple[Network, tuple]] = {}
        self._reduced: dict[Monomial, Poly] = {}
        self._paired: set[Rule] = set()
        self._overlaps: list[tuple[tuple, int, Monomial, Rule, Rule]] = []
        self._ties = itertools.count()
        for equation in equations:
            self.add(equation)

    @property
    def equations(self) -> list[Poly]:
        return list(dict.fromkeys(rule.equation for rule in self.rules))

    def network(self, monomial: Monomial) -> tuple[Network, tuple]:
        """The monomial written out, and its rank in the order of terms."""
        if monomial not in self._networks:
            network = Network.of(self.ring, monomial)
            rank: list = []
            for scalar in (False, True):
                powers: dict[Head, Rational] = {}
                for factor in network.factors:
                    head, _, power = factor
                    if _is_coefficient(factor) == scalar and head.kind != "delta":
                        powers[head] = powers.get(head, 0) + max(power, -power) * _weight(head)
                rank += [sum(powers.values()), tuple(sorted(powers.items(), reverse=True))]
            self._networks[monomial] = network, (*rank, monomial)
        return self._networks[monomial]

    def _rank(self, monomial: Monomial) -> tuple:
        return self.network(monomial)[1]

    def add(self, equation: Poly) -> None:
        pending = [equation]
        while pending:
            equation = self.reduce(without_denominators(self.reduce(pending.pop()), _is_coefficient))
            if not equation:
                continue
            new = self._rules(equation, pending)
            stale = {rule.equation for rule in self.rules if any(self._applies(other, rule.lead) for other in new)}
            self.rules = [rule for rule in self.rules if rule.equation not in stale] + new
            self._reduced.clear()
            pending += stale

    def _applies(self, rule: Rule, monomial: Monomial) -> bool:
        network = self.network(monomial)[0]
        return any(self._instance(rule, monomial)) or any(
            rule.heads <= {inner for inner, _, _ in factors_within(head.body)} and self._changes(rule, head.body)
            for head, _, _ in network.factors
            if head.body is not None
        )

    def _changes(self, rule: Rule, body: Poly) -> bool:
        return any(self._applies(rule, monomial) for monomial in body.terms)

    def _rules(self, equation: Poly, pending: list[Poly]) -> list[Rule]:
        equation = self._monic(equation)
        lead = max(equation.terms, key=self._rank)
        if loose := equation.slots - movable_slots(lead):
            # The equation holds for every value of an index that its largest term lacks, so fix one.
            fixed = equation.renamed({slot: Slot(Role.PLACE, 1, slot.axis) for slot in loose})
            pending += [equation - fixed, fixed]
            return []
        leads = [monomial for monomial in equation.terms if self._rank(monomial)[:-1] == self._rank(lead)[:-1]]
        patterns = [
            (monomial, self.network(monomial)[0]) for monomial in leads if movable_slots(monomial) == equation.slots
        ]
        return [
            Rule(equation, monomial, pattern, frozenset(f[0] for f in pattern.factors))
            for monomial, pattern in patterns
            if monomial
        ]

    def _monic(self, equation: Poly) -> Poly:
        """Divide by the scalars in front of the largest term, if they cannot vanish."""

        def split(monomial: Monomial) -> tuple[Monomial, Monomial]:
            return tuple(filter(_is_coefficient, monomial)), tuple(itertools.filterfalse(_is_coefficient, monomial))

        core = split(max(equation.terms, key=self._rank))[1]
        leading = {monomial: value for monomial, value in equation.terms.items() if split(monomial)[1] == core}
        scale = Poly(self.ring, {split(monomial)[0]: value for monomial, value in leading.items()})
        if not core or 0 in signs(scale):
            return equation
        return Poly(self.ring, {core: 1}) + (equation - Poly(self.ring, leading)) * scale**-1

    def _instance(self, rule: Rule, monomial: Monomial) -> Iterable[Poly]:
        """Instances of the rule's equation in which `monomial` is the largest term."""
        self.ring.spend(1)
        network = self.network(monomial)[0]
        if rule.heads <= {head for head, _, _ in network.factors}:
            for match in matches(self.ring, rule.pattern, network):
                instance = match.around(rule.equation)
                if instance and max(instance.terms, key=self._rank) == monomial:
                    yield instance * (1 / Fraction(instance.terms[monomial]))

    def admit(self, poly: Poly) -> bool:
        """Add the laws of the atoms in a polynomial, and say whether any were new."""
        laws = []
        for factor in factors_within(poly):
            if (key := (factor[0], factor[2] < 0)) not in self._admitted:
                self._admitted.add(key)
                laws += laws_of_factor(self.ring, factor)
        for law in laws:
            self.add(law)
        return bool(laws)

    def reduce(self, poly: Poly) -> Poly:
        self.admit(poly)
        while self.rules:
            poly = poly.map_terms(self._reduce_monomial)
            if not self.admit(poly):
                break
        return poly

    def _reduce_monomial(self, monomial: Monomial) -> Poly:
        if monomial not in self._reduced:
            # Entered first, so that rebuilding an atom can never lead round in a circle.
            term = self._reduced[monomial] = Poly(self.ring, {monomial: 1})
            changed = self._reduce_factors(monomial)
            if changed == term:
                instances = (instance for rule in self.rules for instance in self._instance(rule, monomial))
                changed = term - next(instances, self.ring.zero)
            if changed != term:
                self._reduced[monomial] = changed.map_terms(self._reduce_monomial)
        return self._reduced[monomial]

    def _reduce_factors(self, monomial: Monomial) -> Poly:
        # A rule cannot reach into a sum under a root or a fraction bar from outside.
        closed = {(head, slots) for head, slots, power in monomial if head.kind == "sum" and not is_natural(power)}

        def change(head: Head, slots: Slots) -> Poly | None:
            if (head, slots) not in closed:
                return self._reduce_inside(head, slots)
            reduced = self._reduce_monomial(((head, slots, 1),))
            return None if reduced.atom == (head, slots) else reduced

        return Poly(self.ring, {monomial: 1}).map_atoms(change)

    def _reduce_inside(self, head: Head, slots: Slots) -> Poly | None:
        if head.body is None:
            return None
        body = head.body
        inside = body.map_terms(self._reduce_factors if head.kind == "sum" else self._reduce_monomial)
        if inside == body:
            return None
        return head.remake(*self.ring.opened(head, slots, inside))

    def remainder(self, poly: Poly) -> Poly:
        """What is left of an equation after the rules and without denominators; zero if it follows."""
        poly = self.reduce(poly)
        while (cleared := without_denominators(poly)) != poly:
            previous, poly = poly, self.reduce(cleared)
            if len(poly.terms) >= len(previous.terms) and without_denominators(poly) != poly:
                break
        return poly

    def complete(self) -> bool:
        """Find one more equation, from the smallest overlap that two rules resolve differently."""
        for rule in self.rules:
            if rule not in self._paired:
                self._paired.add(rule)
                for other in (other for other in self.rules if other in self._paired):
                    self._queue_overlaps(rule, other)
        while self._overlaps:
            *_, monomial, first, second = heapq.heappop(self._overlaps)
            if first in self.rules and second in self.rules:
                network = self.network(monomial)[0]
                found = [
                    m.around(rule.equation)
                    for rule in dict.fromkeys((first, second))
                    for m in matches(self.ring, rule.pattern, network)
                ]
                if new := [left for instance in found if (left := self.remainder(instance))]:
                    for equation in new:
                        self.add(equation)
                    return True
        return False

    def _queue_overlaps(self, first: Rule, second: Rule) -> None:
        names = {slot: self.ring.fresh(slot.axis) for slot in movable_slots(second.lead)}
        for apart in self.ring.renamed(second.lead, names).terms:
            unions = {
                union
                for poly in overlaps(self.ring, first.pattern, Network.of(self.ring, apart))
                for union in poly.terms
            }
            for union in sorted(unions):
                heapq.heappush(self._overlaps, (self._rank(union)[:1], next(self._ties), union, first, second))
