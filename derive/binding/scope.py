"""What has been declared, defined and assumed. A scope holds syntax, which is read anew with each formula."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, TypeGuard

import sympy

from derive.binding import customs
from derive.binding.heads import (
    Component,
    Definition,
    Listing,
    Range,
    components_of,
    head_of,
    is_dependence,
    listing_of,
    range_of,
)
from derive.binding.references import Reference, index_name, plain_reference
from derive.binding.sets import size_of, space_of
from derive.binding.spectra import as_spectrum
from derive.binding.spelling import bearing_on_spelling, spelt_out
from derive.binding.usage import Usage, free_letters, names_in, usage_of
from derive.caching import cached_property, kept
from derive.expressions import Context, Expression
from derive.expressions.sizes import SCALAR, Axes, Size, axis, size
from derive.tex import syntax as s

Key = tuple[str, str]  # a plain name, and the form of its indices
_PLAINER_FONTS = {"frak": ("", "bb", "cal"), "cal": ("", "bb"), "bb": ("",)}


@dataclass(frozen=True)
class Declaration:
    reference: Reference
    axes: Axes


@dataclass(frozen=True)
class Map:
    """A function that is known only by the shape of its values, and perhaps of its argument."""

    values: Axes
    argument: Axes | None = None
    is_family: bool = False  # declared through its values, as in φ(x_n) ∈ ℝᵐ


def _weight(font: str) -> str:
    return "bold" if font in ("bold", "vec") else "plain"


@dataclass(frozen=True)
class Scope:
    usage: Usage = frozenset()
    declarations: Mapping[Key, Declaration] = field(default_factory=dict)
    definitions: Mapping[Key, Definition | Listing | Component] = field(default_factory=dict)
    functions: Mapping[Key, tuple[Definition, ...]] = field(default_factory=dict)
    hypotheses: s.Items = ()
    sizes: frozenset[str] = frozenset()  # the letters declared as sizes
    equal_sizes: tuple[tuple[sympy.Symbol, Size], ...] = ()
    twins: frozenset[tuple[str, str]] = frozenset()  # the second of a bold and a plain letter that differ
    kinds: Mapping[Key, str] = field(default_factory=dict)  # likely shapes of undeclared names
    maps: Mapping[str, Map] = field(default_factory=dict)
    signatures: Mapping[str, s.Group] = field(default_factory=dict)  # the plain arguments that a letter was first given
    ranges: Mapping[str, Range] = field(default_factory=dict)  # of indices
    varying: s.Items = ()  # what ∝ and "+ const" are about, where the text says so
    apart: frozenset[str] = frozenset()  # names such as x_1 that are used to define x, and so are no entries of it
    built: Context = field(default_factory=Context)  # what was given as nodes
    built_names: Mapping[Key, Expression] = field(default_factory=dict)

    def changed(self, **fields: Any) -> Scope:
        return dataclasses.replace(self, **fields)

    def noting(self, items: Iterable[s.Syntax]) -> Scope:
        """Take note of how these formulas use their letters."""
        items = list(items)
        scope = self._using(items)
        spelt = list(map(scope.spelt_out, items))
        signatures = dict(reversed([found for item in spelt for found in _signatures(item)])) | dict(self.signatures)
        scope = scope._using(spelt)
        return scope if len(signatures) == len(self.signatures) else scope.changed(signatures=signatures)

    def _using(self, items: Iterable[s.Syntax]) -> Scope:
        new = [facts for facts in map(usage_of, items) if not facts <= self.usage]
        return self.changed(usage=self.usage.union(*new)) if new else self

    def spelt_out(self, item: s.Syntax) -> Any:
        return spelt_out(item, *self._spelling)

    @cached_property
    def _spelling(self) -> tuple[Usage, frozenset[str]]:
        return bearing_on_spelling(self.usage), frozenset(name for name, _ in self.declarations)

    def has(self, fact: str, name: str, form: str = "") -> bool:
        return (fact, f"{name} {form}" if form else name) in self.usage

    def is_size(self, name: str) -> bool:
        return name in self.sizes or (("limit", name) in self.usage and ("summed", name) not in self.usage)

    def is_index(self, name: str) -> bool:
        letter = name.removesuffix("_prime")
        if (
            letter in self.ranges
            or self.has("summed", letter)
            or (self.has("index", letter) and (letter, "") not in self.declarations)
        ):
            return True
        known = (letter, "") in self.declarations or (letter, "") in self.definitions
        return letter in customs.INDICES and not (self.is_size(letter) or self.has("shifted", letter) or known)

    def name_of(self, reference: Reference) -> str:
        """The plain name, with a suffix where two fonts of one letter mean different things."""
        letter = reference.letter
        for font in _PLAINER_FONTS.get(letter.font, ()):
            if self.has(f"font:{font}", letter.stem):
                return f"{reference.name}_{letter.font}"
        if reference.is_raised and self.has("lowered", reference.name):
            return f"{reference.name}_raised"  # x^{(1)} is not x_1
        if self.twins and (reference.name, weight := _weight(letter.font)) in self.twins:
            return f"{reference.name}_{weight}"
        return reference.name

    def key_of(self, reference: Reference) -> Key:
        return self.name_of(reference), reference.form

    @cached_property
    def forms(self) -> Mapping[str, list[str]]:
        """For each name that has a meaning, the forms that have one, longest first."""
        found: dict[str, list[str]] = {}
        for name, form in sorted(
            {*self.declarations, *self.definitions, *self.built_names}, key=lambda key: -len(key[1])
        ):
            found.setdefault(name, []).append(form)
        return found

    def is_defined(self, name: str) -> bool:
        return name in self._defined

    @cached_property
    def _defined(self) -> set[str]:
        return {name for name, _ in (*self.definitions, *self.functions)}

    def assume(self, clause: s.Syntax) -> Scope:
        # A π about which something is assumed is no longer the constant.
        is_about_pi = any(s.is_letter(member, customs.PI) for member in clause.children)
        scope = self.noting([clause])
        return scope.changed(
            hypotheses=(*self.hypotheses, clause),
            usage=scope.usage | {("variable", customs.PI)} if is_about_pi else scope.usage,
        )

    def add(self, clause: s.Syntax) -> Scope:
        """Take one clause as given: a declaration, a definition if it can be one, or else a hypothesis."""
        clause = as_spectrum(clause) or clause
        scope = self.noting([clause])
        clause = scope.spelt_out(clause)
        scope = scope.changed(usage=scope.usage | {("given", name) for name in names_in(clause)})
        if not isinstance(clause, s.Chain) or not clause.relations:
            return scope.assume(clause)
        if found := range_of(clause):
            names = list(map(index_name, found.subjects))
            if all(name and scope.has("script", name) for name in names):
                return scope.changed(ranges={**scope.ranges, **dict.fromkeys(names, found)})
            return scope.assume(clause)
        if clause.relations[-1] == "in":
            scope = scope.add(clause.between(0, len(clause.members) - 2)) if len(clause.members) > 2 else scope
            return scope._declaring(s.Chain(clause.span, (clause.members[0], clause.members[-1]), ("in",)))
        if clause.relations == ("to",) and (mapped := _mapped(clause)):
            return scope.changed(maps={**scope.maps, **mapped})
        if clause.relations[0] == "=:":
            return scope.add(
                s.Chain(
                    clause.span,
                    (clause.members[1], clause.members[0], *clause.members[2:]),
                    (":=", *clause.relations[1:]),
                )
            )
        if clause.relations[0] not in ("=", ":=") or clause.where:
            return scope.assume(clause)
        if (
            clause.relations == ("=", "=")
            and isinstance(clause.members[1], s.Name)
            and s.factors_of(clause.members[0])[1:]
        ):
            clause = dataclasses.replace(clause, members=clause.members[::2] + clause.members[1:2])  # f(x) = y = x²
        defined = scope._with_equal_sizes(*clause.members[:2]) or scope._defining(clause, again=False)
        if defined is None:
            return scope._defining_backwards(clause) or scope.assume(clause)
        if len(clause.members) == 2:
            return defined
        return defined.assume(s.Chain(clause.span, (clause.members[0], *clause.members[2:]), clause.relations[1:]))

    def definable(self, chain: s.Chain) -> str | None:
        definition = head_of(self.spelt_out(chain), self.is_index) if len(chain.members) > 1 else None
        return self.name_of(definition.reference) if definition and not self._circular(definition) else None

    def define(self, chain: s.Chain) -> Scope:
        """Let the first member mean the second from now on."""
        defined = (scope := self.noting([chain]))._defining(scope.spelt_out(chain), again=True)
        if defined is None:
            raise chain.span.error("this cannot be a definition", "Its left side must be a name that the right lacks.")
        return defined

    def _defining_backwards(self, clause: s.Chain) -> Scope | None:
        """1 − p = q defines q, if nothing else says what q is."""
        left, right = clause.members[:2]
        reference = plain_reference(right)
        if len(clause.members) > 2 or not reference or self.has("moment", "") or self.is_size(reference.name):
            return None
        is_new = reference.split(self.is_index).name not in self.forms and reference.letter.stem not in customs.IDENTITY
        is_arithmetic = not any(
            s.operator_of(part) or (isinstance(part, s.Group) and part.opening in "‖|") for part in left.walk()
        )
        if not (is_new and is_arithmetic and isinstance(left, s.Terms)):
            return None
        return self._defining(s.Chain(clause.span, (right, left), ("=",)), again=False)

    def _declaring(self, clause: s.Chain) -> Scope:
        space, scope = space_of(clause.members[1]), self
        is_hypothesis = bool(space.whole or space.bounds or space.values or space.symmetric or space.special)
        letters = {symbol.name for along in space.axes or () if along is not None for symbol in along.free_symbols}
        scope = scope.changed(sizes=scope.sizes | letters)
        for subject in s.listed(clause.members[0]):
            head, *rest = s.factors_of(subject.template if isinstance(subject, s.Run) else subject)
            plain = plain_reference(head)
            if isinstance(head, s.Numeral) and head.digits in ("0", "1"):
                plain = Reference(s.Name(head.span, "ones" if head.digits == "1" else "zeros"))
            is_call = len(rest) == 1 and isinstance(rest[0], s.Group) and rest[0].opening == "("
            if space.symmetric and s.stem_of(head).islower():
                raise clause.span.error(
                    "this set could be a sphere, or the symmetric matrices", "State it as an equation."
                )
            if not plain or (rest and not is_call):
                is_hypothesis = True
            elif space.whole:
                continue  # it may be a size
            elif space.axes is not None and is_call:
                scope = scope.changed(maps={**scope.maps, plain.name: Map(space.axes, is_family=True)})
            elif space.axes is None and space.bounds and not (space.special or plain.slots or plain.letter.font):
                scope = scope.changed(kinds={**scope.kinds, scope.key_of(plain): "scalar"})
            elif space.axes is not None:
                scope = scope._with_declaration(Declaration(plain.split(scope.is_index), space.axes))
        return scope.assume(clause) if is_hypothesis else scope

    def _with_components(self, chain: s.Chain) -> Scope | None:
        found, parent = components_of(chain), plain_reference(chain.members[0])
        if not found or not parent or any(part.reference.name in self.forms for part in found[1]):
            return None
        axes = axis(size(found[0][0])), axis(size(found[0][1]))
        declarations = {self.key_of(parent): Declaration(parent, axes), **self.declarations}
        parts = {self.key_of(part.reference): part for part in found[1]}
        return self.changed(declarations=declarations, definitions={**self.definitions, **parts})

    def _with_declaration(self, new: Declaration) -> Scope:
        scope, old = self, self.declarations.get(self.key_of(new.reference))
        if old and _weight(old.reference.letter.font) != _weight(new.reference.letter.font):
            scope = self._twinned(new.reference)
        elif old and old.axes != new.axes:
            raise new.reference.letter.span.error(f"{new.reference.text} is declared twice, with different shapes")
        return scope.changed(declarations={**scope.declarations, scope.key_of(new.reference): new})

    def _twinned(self, reference: Reference) -> Scope:
        return self.changed(twins=self.twins | {(reference.name, _weight(reference.letter.font))})

    def _with_equal_sizes(self, left: s.Syntax, right: s.Syntax) -> Scope | None:
        """N = 6 or n = n_1 + n_2, where the left is a size."""
        reference = plain_reference(left)
        if not reference or not self.is_size(reference.name) or (reference.name, "") in self.declarations:
            return None
        parts = list(right.walk())
        if not all(isinstance(part, s.Terms | s.Factors | s.Name | s.Sub | s.Numeral) for part in parts):
            return None
        symbol, value = size(reference.name), size_of(right)
        taken = {old for old, _ in self.equal_sizes}
        if symbol in taken or value.free_symbols & {symbol, *taken} or value.is_positive is False:
            return None
        letters = {other.name for other in value.free_symbols}
        return self.changed(
            equal_sizes=(*self.equal_sizes, (symbol, value)), sizes=self.sizes | letters | {symbol.name}
        )

    def _defining(self, chain: s.Chain, again: bool) -> Scope | None:
        listing = listing_of(chain)
        if listing and self.key_of(listing.reference) not in self.definitions:
            return self.changed(definitions={**self.definitions, self.key_of(listing.reference): listing})
        if listed := self._with_components(chain):
            return listed
        new = head_of(chain, self.is_index)
        if new is None or self.key_of(new.reference) in self.built_names:
            return None
        scope = self._twinned(new.reference) if self._is_other_font(new) else self
        key = scope.key_of(new.reference)
        if scope._circular(new) or not (again or scope._is_first_meaning(new)):
            return None
        if new.parameters is not None:
            others = tuple(old for old in scope.functions.get(key, ()) if old.signature != new.signature)
            return scope.changed(functions={**scope.functions, key: (new, *others)})
        stem = new.reference.letter.stem.lower()
        parts = {part.name for part in new.mentions(scope.is_index) if part.slots and part.letter.stem.lower() == stem}
        apart = parts if isinstance(s.untransposed(new.body)[0], s.Table | s.Group) else set()
        return scope.changed(definitions={**scope.definitions, key: new}, apart=scope.apart | apart)

    def _is_first_meaning(self, new: Definition) -> bool:
        """Whether an equation defines its left side. If that has a meaning already, it constrains the right."""
        key = self.key_of(new.reference)
        declared = self.declarations.get(key)
        is_matrix = declared is not None and declared.axes[1] is not None
        if new.parameters is not None:
            return not is_matrix and all(old.signature != new.signature for old in self.functions.get(key, ()))
        entry = new.reference.placing(True for _ in new.reference.slots)
        parent = self.declarations.get((self.name_of(entry), ""))
        if parent and all(parent.axes) and entry.form == "__" and new.reference.form == "_":
            return False  # X_{1j} is an entry of X
        own = set(map(index_name, new.reference.places))
        loose = {
            name for name in free_letters(new.body) if self.is_index(name) and ("script", name) in usage_of(new.body)
        } - own
        # With a column of the identity it names one matrix for each i, as in Cramer's rule.
        loose -= {index_name(part.items[0]) for part in new.body.walk() if _is_unit_vector(part)}
        restated = key in self.definitions or (own and (key[0], "") in self.definitions)
        return not (restated or (loose and not _sums_reach(new.body)) or (is_matrix and isinstance(new.body, s.Root)))

    def _is_other_font(self, new: Definition) -> bool:
        """Whether a definition such as s = 1ᵀ𝐬 sets a letter apart from the same one in another weight."""
        if new.parameters is not None:
            return False
        key = self.key_of(new.reference)
        others = [found for found in new.mentions(self.is_index) if (found.name, found.form) == key]
        others += [self.definitions[key].reference] if key in self.definitions else []
        return bool(others) and all(
            _weight(other.letter.font) != _weight(new.reference.letter.font) for other in others
        )

    def _circular(self, new: Definition) -> bool:
        key, seen = self.key_of(new.reference), set[Key]()
        pending = [] if is_dependence(new) else [new]
        while pending:
            definition = pending.pop()
            for reference in definition.mentions(self.is_index):
                name = self.name_of(reference)
                is_parameter = any(parameter.name == name for parameter in new.parameters or ())
                is_itself = new.parameters is None or self.has("called", name, reference.form)
                if key[1] and name == key[0] and not reference.slots and self.is_size(name):
                    continue  # the N that a sum runs to is not Nₖ
                if name == key[0] and is_itself and not is_parameter:
                    return True
                for other in {(name, reference.form), (name, ""), (name, "_")} - seen:
                    seen.add(other)
                    found = (self.definitions.get(other), *self.functions.get(other, ()))
                    pending += [item for item in found if isinstance(item, Definition) and not is_dependence(item)]
        return False


@kept
def _signatures(item: s.Syntax) -> list[tuple[str, s.Group]]:
    found: list[Any] = []
    for part in item.walk():
        for head, bracket in pairwise(s.factors_of(part)):
            is_plain = (
                isinstance(bracket, s.Group) and bracket.opening == "(" and all(map(plain_reference, bracket.children))
            )
            if is_plain and (reference := plain_reference(head)):
                found.append((reference.name, bracket))
    return found


def _is_unit_vector(item: s.Syntax) -> TypeGuard[s.Sub]:
    return (
        isinstance(item, s.Sub) and s.is_letter(item.base, customs.EULER) and getattr(item.base, "font", "") == "bold"
    )


def _sums_reach(body: s.Syntax) -> bool:
    """Whether an index that looks free may belong to a sum that takes in the next terms."""
    return isinstance(body, s.Terms) and any(s.operator_of(part) == "sum" for part in body.walk())


def _mapped(clause: s.Chain) -> dict[str, Map]:
    """f, g: ℝᵈ → ℝᵐ"""
    head = clause.members[0]
    if not (isinstance(head, s.Group) and head.separators[:1] == (":",)):
        return {}
    values, names = space_of(clause.members[1]), list(map(plain_reference, head.items))
    if values.bounds or values.values or not all(names):
        raise clause.span.error("only a function into real numbers or arrays can be declared", "State its range apart.")
    is_space = len(head.given) == 1 and s.stem_of(head.given[0]) == "R"
    found = Map(values.axes or SCALAR, space_of(head.given[0]).axes if is_space else None)
    return {name.name: found for name in names if name}
