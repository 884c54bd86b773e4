"""How a document usually writes things, against which one formula may stand out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from derive.binding import customs
from derive.binding.references import index_name, letters_of, plain_reference
from derive.binding.usage import bound_letters
from derive.documents.statements import Entry, Mention, Statement
from derive.tex import syntax as s

_NEAR = 12  # formulas


class Factor(NamedTuple):
    letter: s.Syntax
    marks: frozenset[str]  # ⊤, * and ⁻¹


class Product(NamedTuple):
    factors: tuple[Factor, ...]
    span: s.Span
    block: int


def _factor(item: s.Syntax) -> Factor | None:
    item, marks = s.unbracketed(item), set[str]()
    while isinstance(item, s.Sup):
        scripts = s.factors_of(s.unbracketed(item.script))
        found = ["⊤" if s.is_transpose(x) else "⁻¹" if s.is_inverse(x) else "*" * s.is_mark(x, "*") for x in scripts]
        if not all(found):
            break
        item, marks = s.unbracketed(item.base), marks | set(found)
    return Factor(item, frozenset(marks)) if s.stem_of(item) else None


def products_in(item: s.Syntax, block: int) -> Iterator[Product]:
    """The runs of letters that are multiplied, if one of them is a capital."""
    for row in (part for part in item.walk() if isinstance(part, s.Factors)):
        for is_run, items in groupby(row.items, lambda each: _factor(each) is not None):
            run = list(items)
            if is_run and len(run) > 1 and any(s.stem_of(s.untransposed(each)[0])[:1].isupper() for each in run):
                yield Product(tuple(filter(None, map(_factor, run))), run[0].span.to(run[-1].span), block)


def _sum_limits(item: s.Syntax) -> Iterator[tuple[str, s.Syntax]]:
    """Each index of a sum, with its upper limit."""
    for part in item.walk():
        if isinstance(part, s.Sup) and s.operator_of(part) in ("sum", "prod"):
            yield from ((letter, part.script) for letter in bound_letters(part))
        elif isinstance(part, s.Chain) and isinstance(run := s.unbracketed(part.members[-1]), s.Run):
            yield index_name(part.members[0]), run.last


@dataclass
class Habits:
    limits: dict[str, set[s.Syntax]] = field(default_factory=dict)  # the upper limits that each index has
    counts: Counter[str] = field(default_factory=Counter)  # of each letter, with its scripts
    products: dict[tuple[s.Syntax, ...], list[Product]] = field(default_factory=dict)  # by their letters
    values: dict[str, list[Statement]] = field(default_factory=dict)  # the equations that have each name as left side
    shapes: dict[tuple[int, str], set[s.Syntax]] = field(default_factory=dict)  # that a name has in a section

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Habits":
        habits, statements = cls(), [entry for entry in entries if isinstance(entry, Statement)]
        for statement in statements:
            left = plain_reference(statement.clause.children[0])
            if left and getattr(statement.clause, "relations", ())[:1] in (("=",), (":=",)):
                habits.values.setdefault(left.split(customs.INDICES.__contains__).name, []).append(statement)
            if left and getattr(statement.clause, "relations", ()) == ("in",):
                habits.shapes.setdefault((statement.region.section, left.name), set()).add(statement.clause.children[1])
            for letter, last in _sum_limits(statement.clause):
                habits.limits.setdefault(letter, set()).add(last)
            for member in statement.clause.children[statement.continued :]:
                for product in products_in(member, statement.region.block):
                    habits.products.setdefault(tuple(each.letter for each in product.factors), []).append(product)
        written = [item for entry in entries if isinstance(entry, Mention) for item in entry.subjects]
        parts = (part for item in (*written, *(each.clause for each in statements)) for part in item.walk())
        habits.counts.update(found.name for part in parts if (found := plain_reference(part)))
        return habits

    def is_singular(self, item: s.Syntax) -> bool:
        """Whether it is a letter that stands nowhere else in the document, as a mistyped one does."""
        found = plain_reference(item)
        is_indexed = found is not None and any(index_name(slot.item) for slot in found.slots)
        return found is not None and self.counts[found.name] == 1 and not (is_indexed or found.name == customs.PI)

    def ties(self, names: set[str], before: int) -> Iterator[Statement]:
        """The earlier equations that give one of these letters by the others alone."""
        for name in sorted(names):
            for statement in self.values.get(name, ()):
                others = {
                    each.split(customs.INDICES.__contains__).name for each in letters_of(statement.clause.children[1])
                }
                if statement.region.block < before and others and others <= names - {name}:
                    yield statement

    def usual_form(self, product: Product) -> Product | None:
        """The product that stands twice nearby, if this one stands nowhere else and lacks one of its marks."""
        alike = self.products.get(tuple(each.letter for each in product.factors), [])
        counts = Counter(each.factors for each in alike)
        is_particular = len(product.factors) > 2 or not any(isinstance(each.letter, s.Name) for each in product.factors)
        for other in alike if counts[product.factors] == 1 and is_particular else ():
            changed = [pair for pair in zip(product.factors, other.factors, strict=True) if pair[0] != pair[1]]
            is_dropped = len(changed) == 1 and len(changed[0][1].marks ^ changed[0][0].marks) == 1
            is_dropped = is_dropped and changed[0][0].marks < changed[0][1].marks
            if is_dropped and counts[other.factors] > 1 and abs(other.block - product.block) <= _NEAR:
                return other
        return None
