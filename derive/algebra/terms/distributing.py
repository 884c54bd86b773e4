"""Multiply terms out."""

import itertools
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from derive.algebra.terms.arithmetic import add, collected, inner, merged, multiply, power, times
from derive.algebra.terms.atoms import ONE, Atom, Hadamard, Inner, Rational, Term, Total
from derive.algebra.terms.rebuilding import remade
from derive.errors import LimitError


@dataclass(frozen=True)
class Distributor:
    """Opens the sums that are not `whole`, and if `deep` those inside them, up to `most` terms."""

    most: int
    deep: bool = True
    whole: Callable[[Atom], bool] = lambda atom: False
    group: Callable[[Term], Hashable] = id  # terms of one group stay together, and group None comes first

    def __call__(self, term: Term) -> list[Term]:
        if not term.number:
            return []
        options = [self.powers(atom, exponent) for atom, exponent in term.scalars]
        options += [self.pieces(atom) for atom in term.chain] or [[term.array]]
        found = [Term(term.number)]
        for pieces in options:
            found = self.crossed(found, pieces, times)
        return found

    def crossed(self, lefts: list[Term], rights: list[Term], join: Callable[[Term, Term], Term]) -> list[Term]:
        if len(lefts) * len(rights) > self.most:
            raise LimitError(f"multiplying out gives more than {self.most} terms")
        return merged(join(left, right) for left in lefts for right in rights)

    def powers(self, atom: Atom, exponent: Rational) -> list[Term]:
        pieces = self.pieces(atom) if exponent > 0 and exponent.denominator == 1 else [atom.term]
        if len(pieces) == 1 or exponent == 1:
            return [power(piece, exponent) for piece in pieces]
        if exponent * len(pieces) > self.most**0.5 * 4:
            raise LimitError(f"the power {exponent} of a sum is too high to multiply out")
        found = pieces
        for _ in range(int(exponent) - 1):
            found = self.crossed(found, pieces, multiply)
        return found

    def pieces(self, atom: Atom) -> list[Term]:
        if self.whole(atom):
            return [atom.term]
        if isinstance(atom, Total):
            found = collected(p for part in atom.contents for p in self(part)) if self.deep else list(atom.contents)
            return self.regrouped(found)
        if isinstance(atom, Hadamard):
            found = [ONE]
            for part, exponent in zip(atom.contents, atom.exponents, strict=True):
                found = self.crossed(found, self.powers(part.chain[0], exponent), multiply)
            return found
        if not atom.MULTILINEAR:
            return [atom.term]
        options = [self.regrouped(self(part)) for part in atom.parts]
        if all(
            len(pieces) == 1 and pieces[0].key == part.key for pieces, part in zip(options, atom.parts, strict=True)
        ):
            return [atom.term]
        if isinstance(atom, Inner):
            return self.crossed(options[0], options[1], lambda left, right: inner(left, right, atom.spelling))
        return [remade(atom, parts) for parts in itertools.product(*options)]

    def regrouped(self, pieces: list[Term]) -> list[Term]:
        groups: dict[Hashable, list[Term]] = {None: []}
        for piece in pieces:
            groups.setdefault(self.group(piece), []).append(piece)
        return [add(group) for group in groups.values() if group]
