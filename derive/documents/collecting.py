"""Turn the pieces of a scanned document into statements."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from derive.binding.references import plain_reference
from derive.documents import forms, prose
from derive.documents.arranging import arranged
from derive.documents.prose import Cue
from derive.documents.statements import Entry, Lone, Mention, Region, Statement, given_in, is_missing
from derive.errors import InputError
from derive.scanning.document import Boundary, Directive, Formula, Gap, Heading, Piece, Prose
from derive.tex import syntax as s
from derive.tex.clauses import clauses_of, under_braces
from derive.tex.lexer import Token, expansion
from derive.tex.source import Source, fault_of

_NEAR = 400  # characters of prose across which a chain may go on
_SLIDE = 6
_BESIDE = re.compile(r"\b(?:if|when|whenever|for|at|given|provided|assuming|s\.t|subject|with|where)\b|∀", re.I)


@dataclass
class _Collector:
    entries: list[Entry] = field(default_factory=list)
    region: Region = field(default_factory=Region)
    sentence: str = ""  # so far, with ∎ for each formula
    earlier: str = ""  # the last sentence that had words
    last_member: s.Syntax | None = None
    distance: int = 0  # characters of prose since that member
    subjects: s.Items = ()  # the letters of "∎ and ∎ are …" so far
    before_subjects: str = ""
    follows_inline_statement: bool = False
    lone: s.Syntax | None = None  # the last formula, if it had no relation

    def move(self, *parts: str) -> None:
        self.region = replace(self.region, **{part: getattr(self.region, part) + 1 for part in parts})
        if "sentence" in parts:
            self.earlier, self.sentence = self.sentence if self.sentence.strip(" ∎") else self.earlier, ""

    def prose(self, text: str) -> None:
        self.distance += len(text.strip())
        # A display often stands in a paragraph of its own, in the middle of its sentence.
        text = re.sub(r"(?<![.?!\s])\s+\Z|\A\s+(?=[a-z])", " ", text)
        first, *others = prose.sentences(text)
        self.sentence += first
        if others:
            self.move("sentence", *["paragraph"] * bool(re.search(r"\n\s*\n\s*\S", text)))
            ended = next((each for each in reversed([first, *others[:-1]]) if each.strip()), "")
            self.earlier = self.earlier if ended is first else ended or self.earlier
            # A sentence with no formula may lead to the next: "Solving gives the following."
            self.sentence = others[-1] if others[-1].strip() or ended is first else f"{ended}:"
        if label := re.findall(
            r"(?:^|\n)\W*(theorem|lemma|proposition|corollary|proof|example|exercise)\b[^\n.:]{0,20}[.:*]",
            text,
            re.I,
        ):
            self.enclose(label[-1].lower())

    def enclose(self, kind: str) -> None:
        """A label in running text, such as **Proof:**, lasts until the next label or heading."""
        kept = tuple(each for each in self.region.enclosures if each[1] >= 0)
        self.region = replace(self.region, enclosures=(*kept, *[(kind, -len(self.entries) - 1)] * bool(kind)))

    def boundary(self, piece: Boundary) -> None:
        self.move(
            "sentence", "paragraph"
        ) if piece.kind != "item" or not piece.opens or not self.sentence.rstrip().endswith(":") else None
        enclosures = self.region.enclosures
        if piece.kind != "item":
            closed = max(
                (place for place, each in enumerate(enclosures) if each[0] == piece.kind), default=len(enclosures)
            )
            enclosures = (*enclosures, (piece.kind, len(self.entries))) if piece.opens else enclosures[:closed]
            self.region = replace(self.region, enclosures=enclosures)

    def formula(self, piece: Formula, following: str) -> None:
        self.move("block")
        rest = re.sub(r"\A\s+(?=[a-z])", " ", following[:400])
        after = prose.sentences(rest)[0]
        after += "?" * rest.startswith("?", len(after))
        try:
            clauses = () if piece.skipped else _clauses_with_labels(expansion(piece.tokens))
        except InputError as error:
            fault = fault_of(error)
            self.entries.append(Gap(piece.span, error.code, fault.cause if fault else str(error)))
            clauses = ()
        if piece.display and self.follows_inline_statement and self.sentence.rstrip().endswith("∎"):
            self.move("sentence")  # on a slide, "Let ∎" has no full stop
        self.follows_inline_statement = not piece.display and any(getattr(each, "relations", ()) for each in clauses)
        self.last_member = None if piece.skipped else self.last_member
        clauses, after = self._shaped(clauses, after)
        self.entries += self._statements(clauses, piece.display, after)
        self.sentence += " ∎ "
        if _ends_sentence(piece.tokens) or (piece.display and re.match(r"\s*[A-Z#*]", following)):
            self.move("sentence")

    def _statements(self, clauses: s.Items, display: bool, after: str) -> Iterator[Entry]:
        lead, row_has_statement, beside = "", False, False
        for place, clause in enumerate(clauses):
            if isinstance(clause, s.Remark):
                lead += f" {clause.words}"
                continue
            assert isinstance(clause, s.Chain | s.Property)
            remarks = " ".join(_remarks_after(clauses[place + 1 :]))
            is_last = all(isinstance(later, s.Remark) for later in clauses[place + 1 :])
            row_has_statement &= not getattr(clause, "starts_row", False)
            goes_on = beside and lead.strip(" ,") == "and"
            beside = row_has_statement and (
                goes_on or bool(_BESIDE.search(lead)) or (not lead and _is_condition(clause))
            )
            words = f"{self.sentence}{' ∎ ' * bool(place)}{lead} " if lead else self.sentence
            cue = Cue.RESTRICTS if beside and "where" not in lead else prose.cue_of(words)
            cue = Cue.SUPPOSES if prose.MARKS_ASSUMPTION.match(remarks) else cue
            implied = "⇒" in lead or "⇔" in lead
            if not implied and any(isinstance(each, s.Remark) and each.words in "⇒⇔" for each in clauses[place + 1 :]):
                is_premise = remarks[:1] in ("⇒", "⇔") and len(clause.children) == 2 and cue is Cue.CONCLUDES
                cue = Cue.RESTRICTS if not display else Cue.NONE if is_premise else cue
            if isinstance(clause, s.Chain):
                yield from self._mention(clause, display, remarks or (after if is_last else ""), cue)
                continued = is_missing(clause.members[0]) and self.last_member is not None and self.distance < _NEAR
                if continued and self.last_member:
                    clause = replace(clause, members=(self.last_member, *clause.members[1:]))
                last = clause.members[-1]
                is_worked = isinstance(last, s.Terms) or (clause.relations and forms.is_operation(last))
                if not beside and (display or continued or len(clause.members) > 2 or is_worked):
                    self.last_member, self.distance = last, 0
                is_fragment = not display and any(map(is_missing, clause.members))
            else:
                continued = is_fragment = False
            if not is_fragment and (
                isinstance(clause, s.Property) or clause.relations or forms.is_optimum(clause.members[0])
            ):
                is_aside = beside or (cue is Cue.DEFINES and bool(re.search(r"\b(?:where|here|with)\b", words, re.I)))
                is_aside |= cue is Cue.RESTRICTS and not display and bool(prose.AFTER_CLAIM.search(words))
                cue, words = Cue.CONCLUDES if implied else cue, f"{words} {remarks}"
                yield Statement(
                    clause, self.region, cue, words, after, display, implied, continued, is_aside, self.earlier
                )
                row_has_statement = True
            elif display and (unread := s.unread_in(clause)) and not is_missing(unread) and "=" in unread.span.text:
                fault = fault_of(unread.error)
                yield Gap(
                    unread.span.origin, fault.code if fault else "unread", fault.cause if fault else str(unread.error)
                )
            elif display and not unread and isinstance(clause, s.Chain):
                yield Lone(clause.members[0], self.region)
            lead = ""

    def _mention(self, clause: s.Chain, display: bool, after: str, cue: Cue) -> Iterator[Mention]:
        subjects = tuple(
            each for each in s.listed(clause.members[0]) if plain_reference(getattr(each, "template", each))
        )
        if not subjects or (display and clause.relations):
            self.subjects = ()
            return
        before = self.before_subjects if self.subjects else self.sentence
        subjects = (*self.subjects, *subjects)
        is_listed = not clause.relations or clause.relations == ("in",)
        self.subjects, self.before_subjects = (
            subjects if is_listed and re.fullmatch(r"\s*(?:,|,? ?and)\s*", after) else (),
            before,
        )
        if not self.subjects or prose.names_variable(before):
            yield Mention(subjects, prose.description(before, after), self.region, cue)

    def _shaped(self, clauses: s.Items, after: str) -> tuple[s.Items, str]:
        """The declaration that a letter and a shape in two formulas come to, and what else is said of the letter."""
        earlier, only = self.lone, clauses[0] if len(clauses) == 1 else None
        self.lone = only.members[0] if isinstance(only, s.Chain) and not only.relations else None
        if earlier is None or self.lone is None:
            return clauses, after
        for subject, shape, is_said, noun in (
            (earlier, self.lone, prose.gives_shape_behind(self.sentence, after), after),
            (self.lone, earlier, prose.gives_shape_ahead(self.sentence), self.sentence.rpartition("∎")[2]),
        ):
            if is_said and plain_reference(subject) and (space := forms.as_space(shape, prose.gives_length(noun))):
                return (
                    s.Chain(self.lone.span, (subject, space), ("in",), (), (self.lone.span,)),
                ), f" is {after}" if subject is earlier else after
        return clauses, after


def _clauses_with_labels(source: Source) -> s.Items:
    """What the label of a brace says is an aside to its formula."""
    asides = (item for chain in under_braces(source) for item in (s.Remark(chain.span, "where"), chain))
    return (*clauses_of(source), *asides)


def _is_condition(clause: s.Syntax) -> bool:
    """A range or a bound on letters, as in `…, \\quad i \\neq j`."""
    if not isinstance(clause, s.Chain) or not clause.relations:
        return False
    is_plain = all(plain_reference(each) or isinstance(each, s.Numeral) for each in clause.members)
    return is_plain and set(clause.relations) <= {"!=", "<", "<=", ">", ">="}


def _remarks_after(clauses: Sequence[s.Syntax]) -> Iterator[str]:
    for clause in clauses:
        if not isinstance(clause, s.Remark):
            return
        yield clause.words


def _ends_sentence(tokens: Sequence[Token]) -> bool:
    texts = [token.text for token in tokens[-6:] if not token.text.startswith((r"\end", r"\\"))]
    return texts[-1:] == ["."] and texts[-2:-1] not in (["."], [r"\right"])


def entries_of(pieces: Sequence[Piece]) -> list[Entry]:
    """The statements, mentions and gaps of a document, in the order in which they are needed."""
    found = _Collector()
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        match piece:
            case Prose(text):
                found.prose(text)
            case Heading(level):
                found.move("sentence", "paragraph", "slide", *["section"] * (level < _SLIDE))
                found.enclose("")
                found.last_member, found.earlier = None, ""
            case Boundary():
                found.boundary(piece)
            case Formula():
                found.formula(piece, following.text if isinstance(following, Prose) else "")
            case Directive(command="given", tokens=tokens):
                found.entries += given_in(expansion(tokens), found.region)
            case Gap():
                found.entries.append(piece)
    return arranged(found.entries)
