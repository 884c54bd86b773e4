"""What the way a letter is written says about it, before any shape is known."""

import re
from collections.abc import Iterator
from functools import lru_cache

from derive.old_reading import syntax as s
from derive.old_reading.references import INDEX_LETTERS, index_name, reference_of

# Facts are pairs such as ("array", "x"). The kinds:
#   alone      written without a bracket after it      called    written with one
#   array      bold, transposed or inside a norm       matrix    under tr, det or rank, or a capital inverted
#   summed     the index of a sum                      limit     in the upper limit of one
#   shifted    in a subscript such as t + 1            divisor   in a denominator
#   compared   in an inequality                        variable  after ∂, or subtracted from 1
#   random     on the left of ∼                       averaged  under 𝔼 or Var
#   index      compared with i, j or k                lettered, numbered  declared as z^L or W^1
#   form:_     written with these indices              font:cal  written in this font
#   entry:0    written with this number as a script
Usage = frozenset[tuple[str, str]]
SIZE_LETTERS = ("n", "N", "m", "M", "K")
_BIG = ("sum", "prod", "max", "min", "argmin", "argmax")


def limits_of(item: s.Syntax) -> tuple[s.Items, s.Syntax | None]:
    """The subscripts and the superscript of an operator."""
    lower, uppers = s.scripts_of(item)
    match lower:
        case [s.Group(opening="{", items=letters, given=conditions)] if conditions:  # {i : y_i = k}
            lower = letters + conditions
    return lower, uppers[0] if uppers else None


def bound_letters(item: s.Syntax) -> list[str]:
    """The indices that the subscript of a sum introduces; the j of `i ≠ j` may or may not be one of them."""
    found = []
    for part in limits_of(item)[0]:
        members = part.members if isinstance(part, s.Chain) else (part,)
        found += [name for name in map(index_name, members[:2]) if name][:1]
        if isinstance(part, s.Chain) and len(members) > 3:
            found += filter(None, map(index_name, members[2:-1]))
    return list(dict.fromkeys(found))


def free_letters(item: s.Syntax) -> list[str]:
    """The small letters that no sum within the item binds, in order."""
    if "free" not in item.__dict__:
        item.__dict__["free"] = _free_letters(item)
    return item.__dict__["free"]


def _free_letters(item: s.Syntax) -> list[str]:
    if name := index_name(item):
        return [name]
    if isinstance(item, s.Run):
        return [name for name in free_letters(item.template) if name != item.index.stem]
    found: list[str] = []
    bound: set[str] = set()
    for child in item.children:
        if s.operator_of(child) in _BIG and isinstance(item, s.Factors):
            if not limits_of(child)[0]:
                bound |= INDEX_LETTERS
            bound.update(bound_letters(child))
        found += [name for name in free_letters(child) if name not in bound]
    return list(dict.fromkeys(found))


def _keys(item: s.Syntax) -> Iterator[str]:
    """The name, and the name with the form of its likely indices."""
    if found := reference_of(item):
        reference = found[0].split(INDEX_LETTERS.__contains__)
        yield reference.name + " " * bool(reference.form) + reference.form
        if reference.form:
            yield found[0].name


@lru_cache(maxsize=4096)
def names_in(item: s.Syntax) -> frozenset[str]:
    """The plain names that are mentioned, each with and without its subscripts."""
    found = set()
    for part in item.walk():
        for primes in (False, True):
            if reference := reference_of(part, primes):
                found |= {reference[0].name, reference[0].split(INDEX_LETTERS.__contains__).name}
    return frozenset(found)


def _marked(fact: str, item: s.Syntax | None) -> Iterator[tuple[str, str]]:
    for part in _outermost(item) if item else ():
        yield from ((fact, key) for key in _keys(part))


def _outermost(item: s.Syntax) -> Iterator[s.Syntax]:
    """The letters with their scripts."""
    if isinstance(s.core_of(item), s.Name):
        yield item
    else:
        for child in (item.base,) if isinstance(item, s.Sub | s.Sup) else item.children:
            yield from _outermost(child)


def _arrays(item: s.Syntax, fact: str = "array") -> Iterator[tuple[str, str]]:
    """In something that is an array: the last factor of each term, and the capitals."""
    item = s.unbracketed(item)
    if isinstance(item, s.Terms):
        for term in item.items:
            yield from _arrays(term, fact)
        return
    factors = s.factors_of(item)
    for factor in factors:
        core = s.core_of(factor)
        if isinstance(core, s.Group) and core.opening in ("(", "[", "") and not any(map(s.operator_of, factors)):
            yield from _arrays(core.items[0], fact) if len(core.items) == 1 else ()
        elif isinstance(core, s.Name):
            capital = core.stem[0].isupper() and core.stem not in SIZE_LETTERS
            last = factor is factors[-1] and not any(s.is_mark(other, "/") for other in factors)
            if capital or (fact == "array" and last) or (len(factors) == 1 and fact != "inverted"):
                yield from _marked("matrix" if fact == "inverted" else fact, factor)


def _of_factors(items: s.Items) -> Iterator[tuple[str, str]]:
    for place, item in enumerate(items):
        following = items[place + 1] if place + 1 < len(items) else None
        before = s.operator_of(items[place - 1]) if place else ""
        bracket = s.core_of(following) if following else None
        called = isinstance(bracket, s.Group) and bracket.opening in ("(", "[")
        if isinstance(s.core_of(item), s.Name):
            if before in ("partial", "nabla") and not called:
                yield from _marked("variable", item)
            else:
                yield from _marked("called" if called else "alone", item)
            if called and isinstance(item, s.Sup) and isinstance(item.script, s.Numeral):
                yield from _marked("powered", item)
        if following and (s.operator_of(item) in ("var", "cov") or (called and s.is_letter(s.core_of(item), "E"))):
            yield "moment", ""
            yield from _marked("averaged", bracket)
            if bracket and isinstance(s.unbracketed(bracket), s.Name):
                yield from _marked("averaged alone", bracket)
        if following and s.is_letter(item, "d") and not place and len(items) == 2 and not called:
            yield from _marked("variable", following)
        if following and s.operator_of(item) in ("trace", "det", "rank"):
            yield from _arrays(bracket if called else following, "matrix")  # type: ignore[arg-type]
        if (
            isinstance(following, s.Name)
            and isinstance(item, s.Sup)
            and s.is_transpose(item.script)
            and following.stem.islower()
        ):
            yield from _marked("array", following)
        if following and s.is_mark(item, "/"):
            yield from _marked("divisor", following)
        if (
            following
            and isinstance(item, s.Sup)
            and s.is_mark(item.script, "'")
            and (not called or isinstance(item.base, s.Group))
        ):
            yield from _arrays(item.base)


def _facts(item: s.Syntax, scripted: bool = False) -> Iterator[tuple[str, str]]:
    core = s.core_of(item)
    if not scripted and (found := reference_of(item)):
        reference = found[0].split(INDEX_LETTERS.__contains__)
        yield f"form:{reference.form}", reference.name
        yield f"font:{'cal' if reference.letter.font in ('cal', 'bb') else ''}", reference.letter.stem
        if reference.letter.font in ("bold", "vec"):
            yield from _marked("array", item)
        for slot in reference.slots:
            yield "script", index_name(slot.item)
            if isinstance(slot.item, s.Numeral):
                yield f"entry:{slot.item.digits}", reference.letter.stem
            if isinstance(slot.item, s.Terms):
                yield "shifted", index_name(slot.item.items[0])
    match item:
        case s.Sup(base=base, script=script) if not isinstance(core, s.Operator):
            if s.is_transpose(script):
                yield from _arrays(base)
            elif isinstance(script, s.Terms) and script.signs == ("-",) and isinstance(script.items[0], s.Numeral):
                yield from _arrays(base, "inverted")
                yield from _marked("divisor", base)
        case s.Group(opening="‖" | "⟨", items=items):
            for part in items:
                yield from _arrays(part)
        case s.Group(opening="|", items=(part,)) if s.is_letter(part, "Sigma", "Lambda", "Omega", "A", "B", "V", "S"):
            yield from _marked("matrix", part)
        case s.Sub(base=base, items=items) if isinstance(base, s.Numeral) or s.is_letter(base, "I"):
            for part in items if len(items) == 1 or any(s.is_mark(other, "×") for other in items) else ():
                yield from _marked("limit", part if isinstance(part, s.Name | s.Terms) else None)
        case s.Fraction(bottom=bottom):
            yield from _marked("divisor", bottom)
        case s.Terms(items=(s.Numeral(digits="1"), other), signs=("+", "-")) if isinstance(other, s.Name):
            yield from _marked("variable", other)
        case s.Property(subjects=subjects, words=said) if re.search("symm|defin|ps?d|invert|sing|diag|idem|rank", said):
            for subject in subjects:
                yield from _arrays(subject, "inverted")
        case s.Run(index=index, last=last):
            yield "summed", index.stem
            yield from _marked("limit", last)
        case s.Chain(members=members, relations=relations) if relations:
            yield from _of_chain(members, set(relations))
    if isinstance(core, s.Operator) and core.name in ("sum", "prod") and not scripted:
        yield from (("summed", name) for name in bound_letters(item))
        lower, upper = limits_of(item)
        for part in lower:
            if isinstance(part, s.Chain) and part.relations == ("=",) and isinstance(part.members[1], s.Terms):
                yield from (*_marked("compared", part.members[1]), *_marked("compared", upper))  # from M + 1 to D
        ends = [part.members[-1] for part in lower if isinstance(part, s.Chain) and len(part.members) > 2]
        for end in filter(None, (upper, *ends)):
            yield from (fact for fact in _marked("limit", end) if fact[1] not in ("i", "j"))
    elif isinstance(item, s.Factors):
        yield from _of_factors(item.items)
    for child in item.children:
        is_base = isinstance(item, s.Sub | s.Sup) and child is item.base
        if isinstance(item, s.Sub) and not is_base and isinstance(core, s.Name):
            continue
        if not is_base and not isinstance(item, s.Factors):
            yield from _of_factors((child,))
        yield from _facts(child, is_base)


def _of_chain(members: s.Items, relations: set[str]) -> Iterator[tuple[str, str]]:
    letters = set(map(index_name, members))
    if relations <= {"=", "!="} and letters & set("ijk") and "" not in letters:
        yield from (("index", letter) for letter in letters)
    head = members[0]
    if isinstance(head, s.Sup) and isinstance(s.core_of(head), s.Name) and not s.is_transpose(head.script):
        is_array = relations == {"in"} and isinstance(members[-1], s.Sup) and not s.is_mark(members[-1].script, "+")
        is_next = isinstance(head.script, s.Terms) and bool(index_name(head.script.items[0]))
        if isinstance(head.script, s.Numeral) and is_array:
            yield "numbered", s.stem_of(head)
        elif is_next or (isinstance(head.script, s.Name) and relations == {"in"}):
            yield "lettered", s.stem_of(head)
            yield "label", getattr(head.script, "stem", "")
        elif isinstance(head.script, s.Name) and relations <= {"=", ":="}:
            yield f"equated with {head.script.stem}", s.stem_of(head)
    for member in members:
        if relations & {"succ", "succeq", "prec", "preceq"}:
            yield from _arrays(member, "inverted")
        elif relations & {"<", "<=", ">", ">="} and all(len(other.children) < 3 for other in members):
            yield from _marked("compared", member)
        if relations & {"~", "iid", "ind"} and member is members[0]:
            yield from _marked("random", member)


@lru_cache(maxsize=4096)
def usage_of(item: s.Syntax) -> Usage:
    return frozenset((*_facts(item), *_of_factors((item,))))


def with_labels(item: s.Syntax, usage: Usage) -> s.Syntax:
    """Put brackets round the superscripts of letters that are declared with one, so that z^L is read as z^{(L)}."""
    item = item.map_children(lambda child: with_labels(child, usage))
    if isinstance(item, s.Sup) and isinstance(core := s.core_of(item), s.Name) and not isinstance(item.base, s.Sup):
        first = (
            item.script.items[0] if isinstance(item.script, s.Terms) and item.script.signs[0] == "+" else item.script
        )
        kind = "numbered" if isinstance(first, s.Numeral) else "lettered" if isinstance(first, s.Name) else ""
        is_word = isinstance(first, s.Name) and len(first.stem) > 1 and first.stem != "ell"
        letter = getattr(first, "stem", "?")
        is_like_others = ("label", letter) in usage and (f"equated with {letter}", core.stem) in usage
        if ((kind, core.stem) in usage or is_like_others) and not (s.is_transpose(first) or is_word):
            return s.Sup(item.span, item.base, s.Group(item.script.span, "(", (item.script,)))
    return item
