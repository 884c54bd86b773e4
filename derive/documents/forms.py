"""What the form of a formula says about its role, before it is read."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from derive.old_reading import syntax as s
from derive.old_reading.heads import head_of, listing_of
from derive.old_reading.references import INDEX_LETTERS, index_name, plain_reference, reference_of
from derive.old_reading.vocabulary import CONSTANT_WORDS

Letter = tuple[str, tuple[str, ...]]  # a stem with its accents, whatever its font and scripts
ORDERS = ("<", "<=", ">", ">=")
_STEP_WORDS = {"new", "old", "next", "prev"}


class Head(NamedTuple):
    """What an equation would define. Equations with one `identity` replace each other."""

    letters: frozenset[Letter]
    identity: tuple
    parameters: frozenset[Letter] | None  # None unless it is a function
    bold: bool
    text: str

    @property
    def name(self) -> str:
        return self.identity[0]

    @property
    def is_function(self) -> bool:
        return self.parameters is not None

    @property
    def is_listing(self) -> bool:
        return not self.name


def equation(left: s.Syntax, right: s.Syntax, relation: str = "=") -> s.Chain:
    return s.Chain(left.span.to(right.span), (left, right), (relation,))


def names(item: s.Syntax) -> Iterator[s.Name]:
    """The names that stand for values: not labels, indices, or the T of a transpose."""
    match item:
        case s.Name(stem="E" | "V", font="bb" | "upright"):
            return
        case s.Name():
            yield item
        case s.Sub(base=base) if s.operator_of(item) != "nabla":
            yield from names(base)
        case s.Sup(base=base, script=script) if s.is_transpose(script) or s.operator_of(item) or plain_reference(item):
            yield from names(base)
        case _:
            for child in item.children:
                yield from names(child)


@lru_cache(maxsize=8192)
def letters(item: s.Syntax) -> frozenset[Letter]:
    return frozenset((name.stem, name.accents) for name in names(item))


@lru_cache(maxsize=8192)
def mentions(item: s.Syntax) -> frozenset[tuple[str, bool]]:
    """The plain names in it, with and without their subscripts, each with whether a bracket follows."""
    found: set[tuple[str, bool]] = set()
    items = s.factors_of(item)
    for factor, following in zip(items, [*items[1:], None], strict=True):
        bracket = s.core_of(following) if following else None
        if reference := reference_of(factor):
            own = reference[0]
            divisions = own.divisions(lambda place: bool(index_name(place)) or isinstance(place, s.Numeral))
            labelled = len(own.slots) == 1 and isinstance(own.slots[0].item, s.Name) and len(own.slots[0].item.stem) > 1
            found |= {(each.name, isinstance(bracket, s.Group)) for each in ([own] if labelled else divisions)}
            found.update(*map(mentions, reference[1]))
        else:
            found.update(*map(mentions, factor.children))
    return frozenset(found)


def is_bold(name: s.Name) -> bool:
    return name.font in ("bold", "vec")


def head(left: s.Syntax, right: s.Syntax) -> Head | None:
    chain = equation(left, right)
    if listing := listing_of(chain):
        parent = next(names(listing.parent))
        return Head(letters(chain), ("", parent.stem, parent.accents), None, is_bold(parent), left.span.text)
    found = head_of(chain if not isinstance(right, s.Unread) else equation(left, left), INDEX_LETTERS.__contains__)
    if found is None or is_moment(left):
        return None
    letter = found.reference.letter
    called = found.parameters is not None
    return Head(
        frozenset({(letter.stem, letter.accents)}),
        (found.reference.name, letter.font == "cal", found.reference.form, found.signature if called else None),
        frozenset((each.letter.stem, each.letter.accents) for each in found.parameters or ()) if called else None,
        is_bold(letter),
        found.reference.text,
    )


def solved(left: s.Syntax, right: s.Syntax) -> tuple[s.Syntax, s.Syntax]:
    """σ² = … defines σ, and so on for the other letters that are known by their squares."""
    match left:
        case s.Sup(base=base, script=s.Numeral(digits="2")) if plain_reference(base):
            if s.core_of(base).stem in ("sigma", "s", "S", "R", "tau"):  # type: ignore[attr-defined]
                return base, s.Root(right.span, right)
    return left, right


def unlogged(left: s.Syntax, right: s.Syntax) -> tuple[s.Syntax, s.Syntax] | None:
    """log L(θ) = … and −ℓ(θ) = … say what L and ℓ are, whatever is known of the densities in it."""
    if isinstance(left, s.Terms) and left.signs == ("-",):
        negated = left.items[0], s.Terms(right.span, (s.Group(right.span, "(", (right,), (), ")"),), ("-",))
        return unlogged(*negated) or (negated if len(s.factors_of(left.items[0])) == 2 else None)
    first, *rest = s.factors_of(left)
    if not (isinstance(first, s.Operator) and first.name == "log" and rest):
        return None
    power = s.Factors(right.span, (s.Operator(right.span, "exp"), s.Group(right.span, "(", (right,), (), ")")))
    return s.unbracketed(s.row_of(tuple(rest))), power


def spells_out(left: s.Syntax, right: s.Syntax) -> bool:
    """Whether the right lists the parts of the name on the left, as in θ = (θ₀, θ₁)ᵀ or X = (1, x)."""
    listed, turned = s.untransposed(right)
    if not is_symbol(left) or listing_of(equation(left, right)):
        return False
    is_tuple = isinstance(listed, s.Group) and listed.opening in ("(", "[", "{") and len(listed.items) > 1
    own = not letters(left).isdisjoint(letters(right))
    return (is_tuple and (own or not turned)) or (isinstance(listed, s.Table) and own)


def sandwiched(item: s.Syntax) -> Iterator[str]:
    """The capitals that stand between a transpose and another factor, as the A of xᵀAx. They are matrices."""
    for part in item.walk():
        factors = part.items if isinstance(part, s.Factors) else ()
        for before, middle, after in zip(factors, factors[1:], factors[2:], strict=False):
            is_capital = isinstance(middle, s.Name) and middle.stem[0].isupper() and middle.stem not in "NEV"
            if is_capital and s.untransposed(before)[1] and not s.untransposed(after)[1] and plain_reference(middle):
                yield plain_reference(middle).text  # type: ignore[union-attr]


def is_zero(item: s.Syntax) -> bool:
    core = s.core_of(s.unbracketed(item))
    return isinstance(core, s.Numeral) and not core.digits.strip("0.")


def is_number(item: s.Syntax) -> bool:
    return not isinstance(item, s.Unread) and not letters(item)


def is_rounded(item: s.Syntax) -> bool:
    return any(isinstance(part, s.Numeral) and len(part.digits.partition(".")[2]) > 0 for part in item.walk())


def is_symbol(item: s.Syntax) -> bool:
    return plain_reference(s.untransposed(item)[0]) is not None


@lru_cache(maxsize=8192)
def variables(item: s.Syntax) -> frozenset[Letter] | None:
    """The letters by which the item differentiates; None if it has no derivative."""
    found: set[Letter] | None = None
    for part in item.walk():
        if isinstance(part, s.Fraction) and _is_differential(s.factors_of(part.top)[0], part.bottom):
            found = (found or set()) | letters(part.bottom) - {("d", ())}
        elif s.operator_of(part) in ("nabla", "partial"):
            found = (found or set()) | letters(part)
        elif isinstance(part, s.Factors) and any(map(_is_primed_call, part.items, part.items[1:])):
            found = found or set()
    return None if found is None else frozenset(found)


def _is_differential(first: s.Syntax, bottom: s.Syntax) -> bool:
    ordinary = s.is_letter(s.core_of(first), "d") and s.is_letter(s.factors_of(bottom)[0], "d")
    return ordinary or s.operator_of(first) == "partial"


def _is_primed_call(item: s.Syntax, following: s.Syntax) -> bool:
    primed = isinstance(item, s.Sup) and s.is_mark(item.script, "'") and isinstance(following, s.Group)
    return primed and s.is_letter(s.core_of(item), "f", "g", "h", "sigma", "phi", "ell")


def is_moment(item: s.Syntax) -> bool:
    """Whether it is one expectation, variance or covariance. E(w) may be a loss, so it needs a font or a [."""
    first, *rest = s.factors_of(item)
    core = s.core_of(first)
    if len(rest) != 1 or not isinstance(rest[0], s.Group):
        return False
    marked = isinstance(core, s.Name) and (core.font in ("bb", "upright") or rest[0].opening == "[")
    return s.operator_of(first) in ("var", "cov") or (marked and s.is_letter(core, "E", "V"))


@lru_cache(maxsize=8192)
def has_moment(item: s.Syntax) -> bool:
    return any(
        s.operator_of(part) in ("var", "cov") or (s.is_letter(part, "E") and part.font != "cal")  # type: ignore[attr-defined]
        for part in item.walk()
    )


def is_update(left: s.Syntax, right: s.Syntax) -> bool:
    """w = w − …, or the same with a count of steps, as in w^{(t+1)} = w^{(t)} − …."""
    reference = plain_reference(left)
    if reference is None:
        return False
    counted = any(isinstance(slot.item, s.Terms) or s.is_letter(slot.item, *_STEP_WORDS) for slot in reference.slots)
    if counted:
        return letters(left) <= letters(right)
    terms = right.items if isinstance(right, s.Terms) else (right,)
    return any(factor == left for term in terms for factor in s.factors_of(term)[-1:]) and len(terms) > 1


def without_constant(item: s.Syntax, other: s.Syntax) -> s.Syntax:
    """The item without its "+ const", or its "+ C" if the other side has no C."""
    if not isinstance(item, s.Terms) or len(item.items) < 2:
        return item
    last = s.core_of(item.items[-1])
    if not isinstance(last, s.Name):
        return item
    rest = s.Terms(item.span, item.items[:-1], item.signs[:-1])
    unused = letters(last).isdisjoint(letters(rest)) and (letters(last).isdisjoint(letters(other)))
    if last.stem.lower() in CONSTANT_WORDS or (s.is_letter(last, "C") and unused):
        return rest.items[0] if rest.signs == ("+",) else rest
    return item


def gaussian_parameters(item: s.Syntax) -> tuple[s.Syntax, ...] | None:
    match s.factors_of(item):
        case (law, s.Group(items=(_, _) as parameters, given=())) if s.is_letter(s.core_of(law), "N"):
            return parameters
    return None


def _optimum(item: s.Syntax) -> s.Name | None:
    """The plain letter of a name such as ŵ, w* or ŵ_OLS."""
    found = reference_of(item)
    if found is None or found[1]:
        return None
    reference, letter = found[0], found[0].letter
    labelled = any(isinstance(slot.item, s.Name) and not index_name(slot.item) for slot in reference.slots)
    if "hat" in letter.accents or reference.marks or labelled:
        return s.Name(letter.span, letter.stem, letter.font)
    return None


def at_optimum(item: s.Syntax, stems: frozenset[str]) -> s.Syntax:
    """With ŵ, w* and ŵ_OLS written w, for these stems: authors add the mark on the way to a solution."""
    if (plain := _optimum(item)) and plain.stem in stems:
        places = tuple(
            slot.item
            for slot in reference_of(item)[0].slots  # type: ignore[index]
            if slot.position == "_" and (isinstance(slot.item, s.Numeral) or index_name(slot.item))
        )
        return s.Sub(item.span, plain, places) if places else plain
    return item if isinstance(item, s.Unread) else item.map_children(lambda child: at_optimum(child, stems))


def marked_stems(item: s.Syntax) -> frozenset[str]:
    """The stems that the item has only with the mark of an optimum."""
    marked, plain, pending = set(), set(), [item]
    while pending:
        part = pending.pop()
        if name := _optimum(part):
            marked.add(name.stem)
        elif isinstance(part, s.Name) and not part.accents:
            plain.add(part.stem)
        else:
            pending += [part.top] if isinstance(part, s.Fraction) and variables(part) else part.children
    return frozenset(marked - plain)
