"""Split a formula into its statements. Each is a chain of members, joined by relations."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from derive.documents.cleaning import cleaned
from derive.documents.scanning import DISPLAYS
from derive.documents.tokens import Token, argument, at, joined, nesting, optional, split

RELATIONS = {
    r"=",
    r"<",
    r">",
    r"\le",
    r"\ge",
    r"\ne",
    r"\approx",
    r"\sim",
    r"\iid",
    r"\propto",
    r"\in",
    r"\equiv",
    r"\coloneqq",
    r"\eqqcolon",
    r"\leftarrow",
    r"\succ",
    r"\succeq",
    r"\prec",
    r"\preceq",
    r"\ll",
    r"\gg",
}
_OPERATORS = {"+", "-", r"\cdot", r"\times", r"\pm", "/", r"\odot", "*"}
_LAYOUT = re.compile(rf"\\(begin|end)\{{({DISPLAYS}|split|gathered|alignedat|multlined|subequations)\}}")
_TEXTS = {r"\text", r"\textrm", r"\mbox", r"\hbox", r"\textit", r"\textbf", r"\textnormal", r"\intertext",
          r"\shortintertext", r"\mathrm", r"\textsf", r"\emph"}  # fmt: skip
_CONNECTIVE = re.compile(
    r"(?:and|or|where|with|for|if|iff|when|so|then|since|as|because|by|thus|hence|otherwise|gives|let|s\.t\.|i\.e\.)[,:]?",
    re.I,
)
_CONDITION = re.compile(r"\b(?:if|when|whenever|for|at|given|provided|assuming|s\.t|subject)\b", re.I)


@dataclass
class Chain:
    """`members[0]` is empty if the chain goes on from an earlier formula."""

    members: list[list[Token]] = field(default_factory=lambda: [[]])
    relations: list[Token] = field(default_factory=list)
    lead: str = ""  # words in the formula before it
    remarks: str = ""  # words beside its rows
    implied: bool = False  # it follows an arrow
    conditional: bool = False  # a condition stands beside it, as in "if i = j"


def chains(tokens: Sequence[Token]) -> list[Chain]:
    found: list[Chain] = []
    last: Chain | None = None
    rows = list(_rows(_without_layout(cleaned(tokens))))
    for row, following in zip(rows, [*rows[1:], []], strict=True):
        lead, implied, starts_row = "", False, True
        aligned = {id(token) for pair in pairwise(row) if "&" in pair for token in pair}
        main = None  # an aside, such as "since a = b", does not take over the chain that the rows align
        row, note = _without_note(row)
        for kind, part in _parts(row):
            if kind == "words":
                lead += " " + joined(part)
                if last and not starts_row:
                    last.remarks += " " + joined(part)
                continue
            if kind == "arrow":
                implied = True
                continue
            if last and (part[0] in RELATIONS or (starts_row and not implied and _goes_on(last, part, row, following))):
                _extend(last, part)
            else:
                if last and not starts_row and _CONDITION.search(lead) and RELATIONS.intersection(part):
                    last.conditional |= not _is_range(part)
                last = _extend(Chain(lead=lead, implied=implied), part)
                found.append(last)
            if main is None and any(id(token) in aligned for token in part):
                main = last
            lead, implied, starts_row = "", False, False
        last = main or last
        if last and note:
            last.remarks += f" {note}"
    return _shared_declarations(found)


def _without_note(row: list[Token]) -> tuple[list[Token], str]:
    """What follows && beside a step is a note on it, whatever mathematics it holds."""
    cells = split(row, {"&"})
    for place in range(1, len(cells) - 1):
        if not cells[place] and any(cells[:place]) and any(token in _TEXTS for token in cells[place + 1]):
            kept = sum(len(cell) + 1 for cell in cells[:place]) - 1
            return row[:kept], re.sub(r"\\\w+|[{}&]", "", joined(row[kept:]))
    return row, ""


def _is_range(part: Sequence[Token]) -> bool:
    return bool(re.fullmatch(r"[a-z] ?(?:= ?[01]|\\in.*)", joined(part)))


def _without_layout(tokens: list[Token]) -> list[Token]:
    result, place = [], 0
    while place < len(tokens):
        token, place = tokens[place], place + 1
        if not (layout := _LAYOUT.fullmatch(token)):
            result.append(token)
        elif layout[1] == "begin" and result[-2:] == ["&", "&"]:
            # A note of several lines stays in its row.
            note, place = argument(tokens, place - 1, token, token.replace("begin", "end"))
            result += [each for each in note if each not in ("&", r"\\")]
        elif layout[1] == "begin":
            if at(tokens, place + 1) in ("t", "b", "c") and at(tokens, place + 2) == "]":
                place = optional(tokens, place)[1]
            if re.match("alignat|alignedat|IEEE", layout[2]):
                place = argument(tokens, place)[1]
    while result and result[-1] in (".", ",", r"\\"):
        result.pop()
    if at(result, 0) == r"\begin{array}" and len(split([*result, Token("&")], "&")[0]) == len(result):
        inside = result[argument(result, 1)[1] : -1]
        if result[-1] == r"\end{array}" and len(split(inside, RELATIONS)) > 1:
            return inside
    return result


def _rows(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    """A row that leaves a bracket open takes in the next, unless that one starts a new step."""
    row: list[Token] = []
    groups = brackets = 0
    for index, token in enumerate(tokens):
        if token == r"\\" and groups <= 0:
            ahead = tokens[index + 1 : index + 80]
            ahead = ahead[: ahead.index(token)] if token in ahead else ahead
            if brackets <= 0 or any("&" in pair and RELATIONS.intersection(pair) for pair in pairwise(ahead)):
                yield row
                row, brackets = [], 0
            continue
        if token in ("{", "}") or token.startswith((r"\begin", r"\end")):
            groups += nesting(token)
        else:
            brackets += nesting(token)
        if not (token in ("&", r"\quad") and brackets > 0 and groups <= 0):
            row.append(token)
    yield row


def _parts(row: list[Token]) -> Iterator[tuple[str, list[Token]]]:
    """The mathematics, the words and the arrows of a row. Commas and wide gaps end a piece of mathematics."""
    part: list[Token] = []
    place = depth = 0
    while place < len(row):
        token, end = row[place], place + 1
        following = next((later for later in row[end : end + 8] if later not in ("&", r"\quad")), "")
        awaits = bool(part) and (part[-1] in RELATIONS or part[-1] in _OPERATORS or part[-1] in ("_", "^"))
        kind, words = "", [token]
        if depth > 0:
            pass
        elif token in ("&", r"\quad"):
            if awaits or following in RELATIONS or following in _OPERATORS or not part:
                place = end
                continue
            kind = "gap"
        elif token in (",", ";", r"\forall") or (
            token == "." and not following.isdigit() and at(row, place - 1) not in (r"\left", r"\right")
        ):
            kind = "gap" if following not in RELATIONS or not part else "ignored"
        elif token == r"\implies" or (token == r"\to" and _joins_statements(part, row[end:])):
            kind = "arrow"
        elif token in _TEXTS or (token in ("(", "[") and following in _TEXTS and part):
            words, after = (
                argument(row, end) if token in _TEXTS else argument(row, place, token, ")" if token == "(" else "]")
            )
            if _is_remark(words, token) and not awaits and (part or at(row, after) not in RELATIONS - {""}):
                kind, end = "words", after
        if kind in ("gap", "arrow", "words"):
            if part:
                yield "mathematics", part
            if kind != "gap":
                yield kind, words
            part = []
        elif not kind:
            depth += nesting(token)
            part.append(token)
        place = end
    if part:
        yield "mathematics", part


def _joins_statements(before: Sequence[Token], after: Sequence[Token]) -> bool:
    return len(split(after, RELATIONS)) > 1 and (not before or len(split(before, RELATIONS)) > 1)


def _is_remark(words: Sequence[Token], opener: str) -> bool:
    """Whether the text is words of a sentence, and not a name such as RSS."""
    text = joined(words)
    if opener in ("(", "["):
        return bool(re.match(r"\\\w+\{ ?[A-Za-z]+ ", text))
    if opener == r"\mathrm":
        return bool(_CONNECTIVE.fullmatch(text))
    return bool(_CONNECTIVE.fullmatch(text) or re.search(r"\w\W* \W*\w|^[(\[,.]|[:,.]$|^$|[\u3000-\u9fff]", text))


def _goes_on(chain: Chain, part: Sequence[Token], row: Sequence[Token], following: Sequence[Token]) -> bool:
    """Whether a row that starts without a relation is the rest of the member before it."""
    member = chain.members[-1]
    if not member or member[-1] in _OPERATORS:
        return True
    has_relation = len(split(part, RELATIONS)) > 1
    if part[0] in _OPERATORS:
        return part[0] != "-" or not has_relation
    # "& E(θ) − E(ψ) \\ & \quad = …" starts a chain whose first member is too long to share its row.
    is_heading = following[:2] == ["&", r"\quad"] and at(following, 2) in RELATIONS and at(row, 1) != r"\quad"
    return row[0] == "&" and not has_relation and bool(chain.relations) and not is_heading


def _extend(chain: Chain, part: Sequence[Token]) -> Chain:
    member = chain.members[-1]
    if member and member[-1] == part[0] and part[0] in _OPERATORS:
        member.pop()  # a sign repeated on both sides of a break
    depth = 0
    for token in part:
        depth += nesting(token)
        if depth > 0 or token not in RELATIONS:
            chain.members[-1].append(token)
        elif chain.members[-1] or not chain.relations:
            chain.relations.append(token)
            chain.members.append([])
    return chain


def _shared_declarations(found: list[Chain]) -> list[Chain]:
    """In "x, y ∈ ℝⁿ" the set belongs to both."""
    for chain, following in reversed(list(pairwise(found))):
        if not chain.relations and following.relations == [r"\in"] and not following.lead:
            chain.relations, chain.members = following.relations, [chain.members[0], following.members[1]]
    return found
