"""A document as a list of statements in the reader's syntax, each with what the prose says about it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from derive.documents import forms, prose
from derive.documents.calls import with_plain_arguments
from derive.documents.chains import Chain, chains
from derive.documents.scanning import Formula
from derive.documents.sources import Place
from derive.documents.tokens import Token, joined
from derive.errors import InputError
from derive.old_reading import syntax as s
from derive.old_reading.references import plain_reference
from derive.old_reading.source import Span
from derive.old_reading.splitting import clauses
from derive.old_reading.vocabulary import RELATIONS

_RELATIONS = RELATIONS | {r"\ll": "approx", r"\gg": "approx", r"\iid": "iid"}
_NEAR = 400  # characters of prose across which a chain may go on


@dataclass(frozen=True)
class Member:
    syntax: s.Syntax
    latex: str
    place: Place  # of the relation before it


@dataclass(frozen=True)
class Passage:
    """One chain of relations."""

    members: tuple[Member, ...]
    relations: tuple[str, ...]
    written: tuple[str, ...]  # the relations' LaTeX
    number: int
    block: int  # the formula that it is part of
    section: int
    cue: str  # the sentence that leads to it, and the remarks beside it
    after: str  # the rest of its sentence
    display: bool = True
    implied: bool = False
    conditional: bool = False
    continued: bool = False  # its first member is the last of an earlier block
    remarks: str = ""

    @property
    def place(self) -> Place:
        return self.members[1].place

    @property
    def concludes(self) -> bool:
        return self.implied or prose.concludes(self.cue)

    @property
    def words(self) -> str:
        return f"{self.cue} {self.after}"

    @cached_property
    def syntax(self) -> s.Chain:
        parts = tuple(member.syntax for member in self.members)
        return s.Chain(parts[0].span, parts, self.relations)

    def latex(self, first: int, last: int) -> str:
        return f"{self.members[first].latex} {self.written[last - 1]} {self.members[last].latex}".strip()


@dataclass(frozen=True)
class Statement:
    """A declaration, or a property stated in words, with the number of passages before it."""

    syntax: s.Syntax
    place: Place
    number: int
    given: bool = False


@dataclass
class Text:
    passages: list[Passage] = field(default_factory=list)
    declarations: list[Statement] = field(default_factory=list)
    properties: list[Statement] = field(default_factory=list)
    expressions: list[s.Syntax] = field(default_factory=list)  # those that stand alone
    nouns: dict[str, str] = field(default_factory=dict)  # what the prose calls a symbol: matrix, vector or scalar
    singled_out: set[forms.Letter] = field(default_factory=set)  # the prose says something special of these
    speaks_of_symmetry: bool = False
    speaks_of_orthogonality: bool = False
    problems: list[tuple[int, Place, str, str]] = field(default_factory=list)  # passages before, place, LaTeX, cause


def text_of(formulas: Sequence[Formula]) -> Text:
    text = Text()
    previous: Member | None = None
    distance = 0
    sentence = ""
    for block, formula in enumerate(formulas):
        distance += len(formula.before.strip())
        sentence = prose.last_sentence(f"{sentence} {formula.before}")
        text.speaks_of_symmetry |= bool(prose.SYMMETRY.search(f"{formula.before} {formula.after}"))
        text.speaks_of_orthogonality |= bool(prose.ORTHOGONALITY.search(f"{formula.before} {formula.after}"))
        text.speaks_of_symmetry |= r"\Sigma" in formula.tokens
        if formula.skipped:
            previous = None
        elif formula.problem:
            text.problems.append((len(text.passages), formula.place, joined(formula.tokens[:60]), formula.problem))
        elif formula.given:
            text.declarations += given_in(joined(formula.tokens), formula.place, len(text.passages))
        else:
            for chain in chains(formula.tokens):
                members = list(_members(chain, formula.place))
                continued = not chain.members[0] and previous is not None and distance < _NEAR
                if continued and previous:
                    members[0] = previous
                _take(text, chain, members, formula, block, sentence, continued)
                if formula.display or continued or len(members) > 2:
                    previous, distance = members[-1], 0
        sentence = "" if formula.display else f"{sentence} ∎"
    return text


def given_in(latex: str, comment: Place | None, number: int) -> list[Statement]:
    """What the author declares on the command line or in a comment."""
    place, origin = comment or Place(Path(), None, 0), comment or "--given"
    found = [clause for clause in clauses(latex) if not isinstance(clause, s.Remark)]
    for clause in found:
        for part in clause.walk():
            if isinstance(part, s.Unread):
                raise InputError(f"{origin}: cannot read what is given: {part.error}")
    if not found or any(isinstance(clause, s.Chain) and not clause.relations for clause in found):
        raise InputError(f"{origin}: '{latex}' declares nothing; write, for example, x \\in \\mathbb{{R}}^n")
    return [Statement(clause, place, number, given=True) for clause in found]


def _members(chain: Chain, place: Place) -> Iterator[Member]:
    for tokens, relation in zip(chain.members, [None, *chain.relations], strict=True):
        anchor: Token | None = relation or (tokens[0] if tokens else None)
        latex = joined(tokens)
        yield Member(syntax_of(latex), latex, replace(place, line=anchor.line) if anchor else place)


def syntax_of(latex: str) -> s.Syntax:
    span = Span(latex, 0, len(latex))
    try:
        match clauses(latex):
            case (s.Chain(members=(member,)),):
                return with_plain_arguments(member)
            case ():
                return s.Unread(span, span.error("one side of the relation is missing"))
    except InputError as error:
        return s.Unread(span, error.with_traceback(None))
    return s.Unread(span, span.error("words or an arrow stand inside the expression"))


def _take(
    text: Text, chain: Chain, members: list[Member], formula: Formula, block: int, sentence: str, continued: bool
) -> None:
    number, subject = len(text.passages), members[0]
    relations = [_RELATIONS[token] for token in chain.relations]
    if forms.is_symbol(subject.syntax) and (not formula.display or chain.remarks):
        _describe(text, subject, formula.before, chain.remarks or formula.after)
    for member in members:
        text.nouns |= {name: "matrix" for name in forms.sandwiched(member.syntax) if name not in text.nouns}
    if relations[-1:] == ["in"]:
        if forms.is_symbol(subject.syntax):
            declaration = forms.equation(subject.syntax, members[-1].syntax, "in")
            text.declarations.append(Statement(declaration, subject.place, number))
        members, relations = members[:-1], relations[:-1]
    if not relations or (not formula.display and not all(member.latex for member in members)):
        text.expressions.append(subject.syntax)
        return
    written = tuple(chain.relations[: len(relations)])
    if written[0] == r"\equiv" and forms.head(subject.syntax, members[1].syntax):
        relations[0] = ":="
    cue = f"{sentence} {chain.lead} {chain.remarks}"
    after = "" if formula.display and not re.match(r"\W*[a-z]", formula.after) else prose.first_sentence(formula.after)
    text.passages.append(
        Passage(
            tuple(members), tuple(relations), written, number, block, formula.section, cue, after,
            formula.display, chain.implied, chain.conditional, continued, chain.remarks,
        )
    )  # fmt: skip


def _describe(text: Text, symbol: Member, before: str, after: str) -> None:
    for words in prose.properties(before, after):
        stated = s.Property(symbol.syntax.span, (symbol.syntax,), words)
        text.properties.append(Statement(stated, symbol.place, len(text.passages)))
    if plain_reference(symbol.syntax) and (noun := prose.noun(before, after)):
        text.nouns.setdefault(symbol.latex, noun)
    if prose.SINGLES_OUT.match(after) or prose.SINGLES_OUT.match(" ".join(before.split()[-3:])):
        text.singled_out |= forms.letters(symbol.syntax)
