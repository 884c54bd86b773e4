"""Reading the LaTeX of a lesson, in which a letter keeps the meaning that it was given."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import derive
from derive.derivations.verbatim import Maths, check_braces, check_raw
from derive.derivations.wording import Prose
from derive.errors import InputError, ShapeError
from derive.expressions import Context, Expression, Member, Named, Node, Statement, Symbol, context_of
from derive.printing import latex


@dataclass(frozen=True, repr=False)
class Awaited:
    """A part of a derivation whose LaTeX is not read yet. It may stand wherever LaTeX may."""

    find: Callable[["Scope"], Any]

    def __repr__(self) -> str:
        return "<a line that waits for its lesson; to have it now, call .read(given) on its derivation>"


class Scope:
    """The symbols and definitions that a lesson declares, and those that its lines have used so far."""

    def __init__(self) -> None:
        self.assumptions: tuple[Statement, ...] = ()
        self.derivations: dict[int, Any] = {}  # each as it was read, by the identity of what was written
        self._declared: list[Node] = []
        self._used: list[Node] = []

    def learn(self, *items: Node) -> None:
        self._used += items

    def declare(self, item: Symbol | Named | str) -> Symbol | Named:
        """A symbol, as in `X \\in \\mathbb{R}^{N \\times p}`, or a definition, as in `r := Xw - y`."""
        found: Any = item
        if isinstance(item, str):
            head, *rest = re.split(r"\\in\b|∈|:?=|\\coloneqq", check_raw(item), maxsplit=1)
            found = derive.parse(head, given=[self._context(), *[item] * len(rest)])
            # A letter with nothing said of it is a scalar. It must not bring along all that was given.
            found = dataclasses.replace(found.symbol if isinstance(found, Member) else found)
        if not isinstance(found, Symbol | Named):
            raise InputError(rf"{item} is neither a declaration such as w \in \mathbb{{R}}^p nor a definition")
        self._declared.append(found)
        return found

    def facts(self, entries: Iterable[Any]) -> tuple[Statement, ...]:
        """The hypotheses among these. LaTeX may also declare or define."""
        found: list[Statement] = []
        for entry in entries:
            if isinstance(entry, str):
                context = context_of(derive.parse("0", given=[self._context(), check_raw(entry)]))
                self.learn(*context.symbols, *context.definitions)
                found += context.hypotheses
            else:
                found.append(self.formula(entry))
                self.learn(found[-1])
        return tuple(found)

    def formula(self, item: Any, hypotheses: Sequence[Statement] = ()) -> Any:
        if isinstance(item, Awaited):
            return item.find(self)
        if isinstance(item, str):
            item = derive.parse(check_raw(item), given=[self._context(hypotheses)])
            self.learn(item)
        return item

    def line(self, item: Any, hypotheses: Sequence[Statement]) -> Any:
        """As `formula`, but LaTeX that cannot be read is kept to be shown."""
        if not isinstance(item, str):
            return self.formula(item)
        check_braces(check_raw(item))
        try:
            return self.formula(item, hypotheses)
        except ShapeError:
            raise
        except InputError as error:
            return Maths(" ".join(item.split()), str(error).splitlines()[0])

    def side(self, item: Any, left: Any, hypotheses: Sequence[Statement]) -> Any:
        """As `line`, for the right side of a link: an I or a 1 takes its size from the left."""
        found = self.line(item, hypotheses)
        is_constant = isinstance(item, str) and isinstance(found, Expression) and not found.symbols
        if is_constant and isinstance(left, Expression) and left.shape and found.axes != left.axes:
            return derive.parse(rf"\Upsilon = {item}", given=[Symbol("Upsilon", *left.axes)]).right
        return found

    def prose(self, sentence: Prose) -> Prose:
        """With each $formula$ of known symbols as a node, so that it looks as it does in the derivations."""
        return Prose(tuple(self._inline(part) if isinstance(part, Maths) else part for part in sentence.parts))

    def _inline(self, maths: Maths) -> Node:
        context = self._context()
        try:
            found = derive.parse(maths.source, given=[context])
        except InputError:
            return maths
        # Nothing checks prose, so the author's own signs must stay: p(y) may not become p y, nor |x| become ‖x‖.
        if found.symbols <= {*context.symbols} and _signs(maths.source) == _signs(latex(found)):
            return found
        return maths

    def _context(self, hypotheses: Sequence[Statement] = ()) -> Context:
        meanings: dict[tuple[str, int], Symbol | Named] = {}
        for item in (*self._declared, *reversed(self._used)):
            for part in item.walk():
                if isinstance(part, Symbol):
                    meanings.setdefault((part.name, len(part.family)), part)
                elif isinstance(part, Named) and is_general(part):
                    meanings.setdefault((part.name, len(part.arguments)), part)
        symbols = tuple(item for item in meanings.values() if isinstance(item, Symbol))
        definitions = tuple(item for item in meanings.values() if isinstance(item, Named))
        return Context(symbols, tuple(hypotheses), definitions)


def is_general(named: Named) -> bool:
    """Whether a use of a definition shows it for all arguments, as E(θ) does and E(θ + v) does not."""
    return all(not argument.args and (argument.symbols or argument.free_indices) for argument in named.arguments)


def _signs(source: str) -> list[str]:
    """All but fonts, groups and spaces, in any order, since that of a subscript and a superscript is free."""
    bare = re.sub(r"\\(mathbf|boldsymbol|bm|left|right)\b|\\[,;! ]|[{}\s]", " ", source).replace(r"\top", "T")
    return sorted(re.findall(r"\\[A-Za-z]+|\\.|\S", bare))
