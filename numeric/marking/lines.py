"""What a document says each quantity comes to, and which of its lines speak of the same quantity."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from derive.binding.references import plain_reference
from derive.documents import forms
from derive.documents.statements import Entry, Statement
from derive.errors import InputError
from derive.scanning.document import Formula, Piece
from derive.tex import syntax as s
from derive.tex.clauses import clauses_of
from derive.tex.lexer import expansion
from derive.tex.source import Span

DERIVATIVE = "∇"
SAMENESS = ("=", ":=", "approx", "gets")
_TURNED = {">": "<", ">=": "<=", "<": ">", "<=": ">=", "succeq": "preceq", "preceq": "succeq"}


@dataclass(frozen=True, eq=False)
class Line:
    """The two ends of a chain. A formula that is only a value has no subject."""

    subject: s.Syntax | None
    relation: str
    value: s.Syntax
    statement: Statement | None = None

    @property
    def span(self) -> Span:
        return self.value.span.origin

    @property
    def latex(self) -> str:
        chain = self.statement.clause if self.statement else None
        is_plain = self.relation == "=" or not isinstance(chain, s.Chain)
        sign = "=" if is_plain else chain.signs[-1].text  # type: ignore[union-attr]
        left = f"{self.subject.span.text} {sign} " if self.subject else ""
        return " ".join((left + self.value.span.text).split())

    @property
    def is_about_a_quantity(self) -> bool:
        """Whether it gives the value of something, as ŵ = …, ∇J = … and Var(x) = … do. Else all of it is the answer."""
        if self.subject is None or self.relation == "~":
            return True
        head, *others = s.factors_of(self.subject)
        is_call = (
            len(others) == 1
            and s.bracket_of(others[0]) is others[0]
            and isinstance(s.core_of(head), s.Name | s.Operator)
        )
        is_quantity = is_name(self.subject) or is_call or forms.is_derivative(self.subject)
        return is_quantity and self.relation == "=" and not (forms.is_zero(self.value) and is_call)

    @property
    def whole(self) -> s.Syntax:
        """With > and ≥ turned round."""
        line = self.turned if self.relation in (">", ">=", "succeq") else self
        return s.Chain(line.value.span, (line.subject, line.value), (line.relation,)) if line.subject else line.value

    @property
    def turned(self) -> "Line":
        if self.subject is None or self.relation not in ("=", *_TURNED):
            return self
        return replace(self, subject=self.value, value=self.subject, relation=_TURNED.get(self.relation, "="))


def lines_of(entries: Sequence[Entry]) -> list[Line]:
    lines: list[Line] = []
    for entry in entries:
        if not isinstance(entry, Statement) or not isinstance(chain := entry.clause, s.Chain):
            continue
        members, relations = list(chain.members), ["=" if sign in SAMENESS else sign for sign in chain.relations]
        # Neither "∈ ℝᵖ" nor the "= 0" of a gradient that is set to zero is what the quantity comes to.
        while len(members) > 2 and (
            relations[-1] == "in" or (forms.is_zero(members[-1]) and forms.is_derivative(members[0]))
        ):
            del members[-1], relations[-1]
        relation = next((sign for sign in relations if sign != "="), "=")
        earlier = (
            next((line for line in reversed(lines) if line.value is members[0]), None) if entry.continued else None
        )
        if earlier:
            lines.append(Line(earlier.subject, earlier.relation if relation == "=" else relation, members[-1], entry))
        elif relation != "in":
            lines.append(Line(members[0], relation, members[-1], entry))
    return lines


def bare_value(piece: Piece) -> Line | None:
    """A formula that is one expression, and more than a name."""
    try:
        clauses = clauses_of(expansion(piece.tokens)) if isinstance(piece, Formula) else ()
    except InputError:
        return None
    match clauses:
        case (s.Chain(members=(value,)),) if not plain_reference(value):
            return Line(None, "=", value)
    return None


def names(*items: s.Syntax | None) -> set[s.Name]:
    return {part for item in items if item for part in item.walk() if isinstance(part, s.Name)}


def stems(items: Iterable[s.Syntax | None]) -> set[str]:
    return {name.stem for name in names(*items)}


def rewritten(item: s.Syntax, change: Callable[[s.Syntax], s.Syntax | None]) -> s.Syntax:
    """With each outermost part replaced for which the change gives something."""
    return change(item) or item.map_children(lambda part: rewritten(part, change))


def is_name(item: s.Syntax | None) -> bool:
    return item is not None and isinstance(s.core_of(item), s.Name) and plain_reference(item) is not None


def gist(subject: s.Syntax | None) -> frozenset[str]:
    """What a left side is about, however it is decorated: ŵ is w*, and ∇_w J is ∂J/∂w."""
    found: set[str] = set()
    if subject and s.operator_of(head := s.factors_of(subject)[0]) in ("argmin", "argmax"):
        return frozenset(stems(s.scripts_of(head)[0][:1]))
    for part in subject.walk() if subject else ():
        match part:
            case s.Name(stem=stem, words="") if stem not in ("d", "T"):
                found.add(stem)
            case s.Operator(name=name):
                found.add({"nabla": DERIVATIVE, "partial": DERIVATIVE, "cov": "var"}.get(name, name))
            case s.Factors(items=(s.Sup(script=s.Mark(sign="'")), s.Group(opening="("))):
                found.add(DERIVATIVE)
            case s.Numeral(digits=digits):
                found.add(digits)
    return frozenset(found | {DERIVATIVE} if subject and forms.is_derivative(subject) else found)
