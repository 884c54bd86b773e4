"""Take a letter with its scripts apart: which belong to its name, which are indices, and which are operations."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from derive.binding import customs
from derive.caching import cached_property, kept
from derive.expressions.names import LETTERS
from derive.tex import syntax as s

_SPOKEN = {
    "=": "is", ":=": "is", "=:": "is", "!=": "not", "<": "lt", "<=": "le", ">": "gt", ">=": "ge", "~": "sim",
    "*": "star", "'": "prime", "+": "plus", "-": "minus", "±": "pm", "∞": "inf", "⊤": "T", "·": "dot", ".": "dot",
    "/": "over", "×": "by", ":": "colon", "|": "given", ";": "with", ",": "and", "…": "etc",
}  # fmt: skip
_WRITTEN = {"∞": r"\infty", "⊤": r"\top", "·": r"\cdot", "†": r"\dagger", "×": r"\times ", "|": r"\mid "}


class Slot(NamedTuple):
    """One subscript, or one superscript of the kind (i), [l] or {new}."""

    position: str  # "_", "^", or "(" for the bracket of P(y = 1 | x)
    item: s.Syntax
    brackets: str = ""


def _sign(sign: str) -> str:
    return _SPOKEN.get(sign) or "".join(
        each if each.isascii() and each.isalnum() else f"U{ord(each):x}" for each in sign
    )


def spoken(item: s.Syntax) -> str:
    """Letters and digits that stand for a part of a name. Parts that differ get different ones."""
    match item:
        case s.Name(stem=stem, accents=accents):
            return stem + "".join(accents)
        case s.Numeral(digits=digits):
            return digits.replace(".", "p").replace("-", "m")
        case s.Mark(sign=sign):
            return _sign(sign)
        case s.Operator(name=name):
            return name.replace("_", "")
        case s.Terms(items=items, signs=signs):
            words = (_sign(sign) + spoken(term) for term, sign in zip(items, signs, strict=True))
            return "".join(words).removeprefix("plus")
        case s.Chain(members=(first, *others), relations=relations):
            return spoken(first) + "".join(
                _sign(sign) + spoken(other) for sign, other in zip(relations, others, strict=True)
            )
        case s.Group(sections=sections, opening=opening):
            inner = "".join(_sign(sign) + "and".join(map(spoken, part)) for sign, part in sections)
            is_plain = opening in ("", "(") and not any(isinstance(child, s.Terms) for child in item.children)
            return inner if is_plain else f"{_sign(opening)}{inner}end"
        case s.Factors() | s.Sub():
            return "".join(map(spoken, item.children))
    return type(item).__name__ + _sign(getattr(item, "sign", "")) + "of".join(map(spoken, item.children))


def _written(item: s.Syntax) -> str:
    """LaTeX for a part of a name, made of known tokens only."""
    match item:
        case s.Name(words=words) if words and all(each.isalnum() or each in " +-.," for each in words):
            return rf"\text{{{words}}}"
        case s.Name(stem=stem, font=font, accents=accents):
            text = f"\\{stem}" if stem in LETTERS else stem
            bold = "boldsymbol" if stem in LETTERS else "mathbf"
            command = {"bold": bold, "vec": "vec", "cal": "mathcal", "bb": "mathbb", "frak": "mathfrak"}.get(font)
            if len(stem) > 1 and stem not in LETTERS:
                command = "mathrm"
            for wrapper in filter(None, (command, *accents)):
                text = f"\\{wrapper}{{{text}}}"
            return text
        case s.Numeral(digits=digits):
            return digits
        case s.Mark(sign=sign):
            return _WRITTEN.get(sign, sign)
        case s.Terms(items=items, signs=signs):
            return "".join(sign + _written(term) for term, sign in zip(items, signs, strict=True)).removeprefix("+")
        case s.Sub(base=base, items=items):
            return f"{_written(base)}_{{{_joined(map(_written, items))}}}"
        case s.Sup(base=base, script=script):
            return f"{{{_written(base)}}}^{{{_written(script)}}}"
        case s.Group(opening="(" | "[" | "", sections=sections):
            inner = "".join(_WRITTEN.get(sign, sign) + ",".join(map(_written, part)) for sign, part in sections)
            return f"({inner})" if item.opening else inner
        case s.Chain(members=members, relations=("=",)):
            return "=".join(map(_written, members))
        case s.Factors(items=items):
            return _joined(map(_written, items))
    return rf"\mathrm{{{spoken(item)}}}"


def _joined(parts: Iterable[str]) -> str:
    texts = list(parts)
    if any(len(text) > 1 and text[0] not in "\\#" for text in texts):
        return ",".join(texts)
    return "".join(f"{text} " if re.search(r"\\[A-Za-z]+$", text) else text for text in texts).strip()


@dataclass(frozen=True)
class Placeholder(s.Name):
    """An index that the reader brings in, whose name no author can write."""


@kept
def index_name(item: s.Syntax) -> str:
    """The name of what could be an index: a small letter, perhaps primed; else ""."""
    match item:
        case Placeholder(stem=stem):
            return stem
        case s.Name(stem=stem, font="", accents=()) if (len(stem) == 1 or stem in LETTERS) and stem.islower():
            return stem
        case s.Sup(base=base, script=s.Mark(sign="'")) if name := index_name(base):
            return f"{name}_prime"
    return ""


@dataclass(frozen=True)
class Reference:
    """A letter with the scripts that say which thing it is."""

    letter: s.Name
    slots: tuple[Slot, ...] = ()  # raised ones first
    marks: str = ""  # stars and primes that are part of the name
    taken: tuple[bool, ...] = ()  # for each slot, whether it is a place, and not part of the name

    def placing(self, taken: Iterable[bool]) -> "Reference":
        if (places := tuple(taken)) == self.taken:
            return self
        if places not in self._variants:
            self._variants[places] = Reference(self.letter, self.slots, self.marks, places)
        return self._variants[places]

    @cached_property
    def _variants(self) -> dict[tuple[bool, ...] | str, "Reference"]:
        """Kept, with the names worked out for them, since a formula is read many times over."""
        return {}

    @property
    def whole(self) -> "Reference":
        """With every script in the name."""
        return self.placing((False,) * len(self.slots)) if self.slots else self

    @cached_property
    def places(self) -> s.Items:
        return tuple(slot.item for slot, taken in zip(self.slots, self.taken, strict=True) if taken)

    @cached_property
    def form(self) -> str:
        """The position of each place, as in "^_" for x^{(i)}_j."""
        return "".join(slot.position for slot, taken in zip(self.slots, self.taken, strict=True) if taken)

    @cached_property
    def is_raised(self) -> bool:
        """Whether a superscript is part of its name, and it has no places."""
        return not self.places and any(slot.position == "^" for slot in self.slots)

    @cached_property
    def name(self) -> str:
        if not (self.slots or self.marks or self.letter.accents):
            return self.letter.stem
        fixed = [slot for slot, taken in zip(self.slots, self.taken, strict=True) if not taken]
        lower, upper = ([spoken(slot.item) for slot in fixed if slot.position in side] for side in ("_", "^("))
        lower = ["".join(lower)] if all(len(word) == 1 for word in lower) else lower
        if self.form and "dot" in lower:
            lower.append(str(self.taken.index(True)))
        parts = (self.letter.stem, *self.letter.accents, *(_SPOKEN[mark] for mark in self.marks), *lower, *upper)
        return "_".join(filter(None, parts))

    @cached_property
    def label(self) -> str:
        """LaTeX, with #1, #2 for the places."""
        numbers = iter(range(1, len(self.slots) + 1))
        upper, lower, after = list(self.marks), list[str](), list[str]()
        for slot, taken in zip(self.slots, self.taken, strict=True):
            text = f"#{next(numbers)}" if taken else _written(slot.item)
            {"_": lower, "^": upper, "(": after}[slot.position].append(slot.brackets[:1] + text + slot.brackets[1:])
        raised = "".join(upper)
        raised = raised if not raised.strip("'") else "^{" + raised.replace("'", r"\prime ") + "}"
        return _written(self.letter) + (f"_{{{_joined(lower)}}}" if lower else "") + raised + "".join(after)

    @property
    def bare(self) -> "Reference":
        """Without its places."""
        return self.shortened(0)

    def shortened(self, kept: int) -> "Reference":
        """With only its first few places."""
        return self._shorter[kept] if kept < len(self.places) else self

    @cached_property
    def _shorter(self) -> list["Reference"]:
        return list(map(self._shortened, range(len(self.places))))

    def _shortened(self, kept: int) -> "Reference":
        slots, taken = [], list[bool]()
        for slot, is_place in zip(self.slots, self.taken, strict=True):
            if not is_place or sum(taken) < kept:
                slots.append(slot)
                taken.append(is_place)
        return Reference(self.letter, tuple(slots), self.marks, tuple(taken))

    def with_places(self, form: str, letters: str) -> "Reference":
        span = self.letter.span
        added = [
            Slot(side, s.Name(span, letter), "()" * (side == "^")) for side, letter in zip(form, letters, strict=False)
        ]
        return Reference(self.letter, (*self.slots, *added), self.marks, self.taken + (True,) * len(added))

    def with_stem(self, stem: str) -> "Reference":
        if stem not in self._variants:
            self._variants[stem] = Reference(replace(self.letter, stem=stem), self.slots, self.marks, self.taken)
        return self._variants[stem]

    @property
    def syntax(self) -> s.Syntax:
        item: s.Syntax = self.letter
        span = item.span
        if lower := tuple(slot.item for slot in self.slots if slot.position == "_"):
            item = s.Sub(span, item, lower)
        for mark in self.marks:
            item = s.Sup(span, item, s.Mark(span, mark))
        for slot in self.slots:
            if slot.position == "^":
                item = s.Sup(span, item, s.Group(span, slot.brackets[0], (slot.item,)) if slot.brackets else slot.item)
        return item

    @property
    def is_mean(self) -> bool:
        """In ȳ_{i·} the dot says which mean this is, and picks no row."""
        return "bar" in self.letter.accents

    @property
    def text(self) -> str:
        """LaTeX as it was written, for messages."""
        return self.whole.label

    def split(self, is_index: Callable[[str], bool]) -> "Reference":
        """The usual division: indices are places, and so is whatever follows one on the same level."""
        if not self.slots:
            return self
        taken, started = [], ""
        worded = len(self.slots) > 2 and not all(
            is_index(index_name(slot.item)) or not isinstance(slot.item, s.Name) for slot in self.slots
        )
        for slot in self.slots:
            fixed = isinstance(slot.item, s.Numeral) or (s.is_mark(slot.item, ":·.") and not self.is_mean)
            indexed = is_index(index_name(slot.item)) and not (worded and slot.position == "_" and self._spells_word())
            taken.append(indexed or (fixed and bool(started)) or (s.is_mark(slot.item, ":") and len(self.slots) == 2))
            started += slot.position * indexed
        return self.placing(taken)

    def _spells_word(self) -> bool:
        lower = [slot.item for slot in self.slots if slot.position == "_"]
        adjacent = all(first.span.end == second.span.start for first, second in pairwise(lower))
        return len(lower) > 2 and adjacent and all(isinstance(item, s.Name) for item in lower)

    def divisions(self, can_place: Callable[[s.Syntax], bool]) -> Iterator["Reference"]:
        """Each way to divide the scripts, from the longest name to the shortest."""
        yield self.whole
        if not self.slots:
            return
        possible = [
            can_place(slot.item) and not (self.is_mean and isinstance(slot.item, s.Mark)) for slot in self.slots
        ]
        for first in reversed(range(len(self.slots))):
            if possible[first]:
                yield self.placing(able and place >= first for place, able in enumerate(possible))
        if len(self.slots) > 1 and possible[0] and self.slots[0].position == "^":
            yield self.placing(place == 0 for place in range(len(possible)))


def _raised_slot(script: s.Syntax, letter: s.Name) -> Slot | None:
    if isinstance(script, s.Group) and script.opening in ("(", "[", "⟨") and len(script.items) == 1:
        item = script.items[0]
        shifted = isinstance(item, s.Terms) and (
            index_name(item.items[0]) in customs.INDICES
            or s.is_letter(item.items[0], *customs.LAST_LAYER, *customs.COUNTS)
        )
        simple = isinstance(item, s.Numeral | s.Name) or index_name(item) or shifted
        if simple and letter.stem != customs.EULER and len(item.children) <= 2:
            return Slot("^", item, "[]" if script.opening == "[" else "()")
    if isinstance(script, s.Name) and letter.stem in customs.RAISED_LABELS.get(script.stem, ()):
        return Slot("^", script)
    if isinstance(script, s.Name) and len(script.stem) > 1 and script.stem not in LETTERS:
        return Slot("^", script)
    return None


def reference_of(item: s.Syntax, primes: bool = False) -> tuple[Reference, s.Items] | None:
    """The reference that an item starts from, and the superscripts that then apply to it.

    With `primes`, those next to the letter belong to its name.
    """
    return _with_primes(item) if primes else _without_primes(item)


@kept
def _without_primes(item: s.Syntax) -> tuple[Reference, s.Items] | None:
    return _reference_of(item, primes=False)


@kept
def _with_primes(item: s.Syntax) -> tuple[Reference, s.Items] | None:
    found = _without_primes(item)
    return _reference_of(item, primes=True) if found and found[1] else found


def _reference_of(item: s.Syntax, primes: bool) -> tuple[Reference, s.Items] | None:
    uppers: list[s.Syntax] = []
    lower: s.Items = ()
    while isinstance(item, s.Sub | s.Sup):
        if isinstance(item, s.Sup):
            uppers.insert(0, item.script)
        else:
            lower = item.items + lower
        item = item.base
    if not isinstance(item, s.Name):
        return None
    slots, marks = [], ""
    while uppers:
        if s.is_mark(uppers[0], "*'" if primes else "*"):
            marks += uppers[0].sign  # type: ignore[attr-defined]
        elif slot := _raised_slot(uppers[0], item):
            slots.append(slot)
        else:
            break
        del uppers[0]
    match lower:
        case [s.Terms(items=(left_out,), signs=("-",))] if index_name(left_out):
            lower = (s.Mark(left_out.span, "-"), left_out)
    slots += [Slot("_", part) for part in lower]
    return Reference(item, tuple(slots), marks, (False,) * len(slots)), tuple(uppers)


def plain_reference(item: s.Syntax) -> Reference | None:
    """The reference that the item is, with no operation on it."""
    found = reference_of(item, primes=True)
    return found[0] if found and not found[1] else None


def references_in(item: s.Syntax) -> Iterator[s.Syntax]:
    """The outermost letters, each with its scripts."""
    if isinstance(s.core_of(item), s.Name):
        yield item
    else:
        for child in (item.base,) if isinstance(item, s.Sub | s.Sup) else item.children:
            yield from references_in(child)


def letters_of(member: s.Syntax) -> list[Reference]:
    return [found[0] for part in references_in(member) if (found := reference_of(part))]
