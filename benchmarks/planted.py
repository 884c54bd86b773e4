"""Plant the slips that authors make in a document's claims, one at a time, and count what `chalkproof check` says.

    python benchmarks/planted.py FOLDER [--each N] [--seed N] [--misses] [--unchecked]

A slip is an edit of one side of an equation that was proved, tested or unchecked. The edited formula is read anew, and
judged with everything before it as it was. No file changes. Some edits leave a step true, as when a symmetric matrix
loses its transpose, so the accepted ones need reading.
"""

import argparse
import copy
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from derive.documents.collecting import entries_of
from derive.documents.statements import Entry, Statement
from derive.scanning import scan
from derive.scanning.document import Formula, Piece
from derive.scanning.files import documents_in
from derive.tex import syntax as s
from derive.tex.lexer import lex
from derive.tex.source import Source, Span
from numeric.checking import Verdict
from numeric.documents import Finding
from numeric.documents.walking import Walk
from numeric.oracle import hurried

# How often each kind is drawn, among those that a step can have.
WEIGHTS = {"symbol": 5, "index": 4, "power": 3, "transpose": 3, "sign": 2, "factor": 2, "term": 2, "inverse": 2}
COLUMNS = {
    Verdict.REFUTED: "Refuted",
    Verdict.DOUBTFUL: "Doubtful",
    Verdict.UNCHECKED: "Unchecked",
    Verdict.PROVED: "Accepted",
    Verdict.TESTED: "Accepted",
    Verdict.DEFINITION: "Passed over",
    Verdict.ASSUMPTION: "Passed over",
}
CLAIMS = (Verdict.PROVED, Verdict.TESTED, Verdict.UNCHECKED)


@dataclass(frozen=True)
class Slip:
    kind: str
    span: Span
    text: str

    def within(self, whole: Span) -> str:
        source = whole.source.text
        return f"{source[whole.start : self.span.start]} {self.text} {source[self.span.end : whole.end]}"


def parts_of(item: s.Syntax) -> Iterator[s.Syntax]:
    """All but the scripts, which have slips of their own, and runs of dots, which are not in the text as parsed."""
    yield item
    for child in () if isinstance(item, s.Run) else item.children[: 1 if isinstance(item, s.Sub | s.Sup) else None]:
        yield from parts_of(child)


def wrong_letters(kind: str, letters: Sequence[s.Syntax], others: Sequence[s.Syntax]) -> Iterator[Slip]:
    for letter in letters:
        for text in sorted({other.span.text for other in others if other != letter}):
            yield Slip(kind, letter.span, f"{{{text}}}" if kind == "index" else text)


def letters_in(item: s.Syntax) -> list[s.Syntax]:
    """Those that are values, and not functions before their brackets."""
    rows = [part.items for part in parts_of(item) if isinstance(part, s.Factors)]
    called = {first for row in rows for first, second in pairwise(row) if s.bracket_of(second)}
    return [part for part in parts_of(item) if isinstance(part, s.Name) and part not in called]


def index_slips(part: s.Sub, link: s.Chain) -> Iterator[Slip]:
    used = [item for each in link.walk() if isinstance(each, s.Sub) for item in each.items if isinstance(item, s.Name)]
    yield from wrong_letters("index", [item for item in part.items if isinstance(item, s.Name)], used)
    for item in part.items:
        if isinstance(item, s.Numeral) and item.digits.isdigit():
            yield Slip("index", item.span, str(int(item.digits) + 1))
    if len(part.items) == 2 and part.items[0] != part.items[1]:
        first, second = part.items
        yield Slip("index", first.span.to(second.span), f"{second.span.text} {first.span.text}")


def script_slips(part: s.Sup) -> Iterator[Slip]:
    script, base = part.script, part.base.span.text
    if s.is_transpose(script):
        yield Slip("transpose", part.span, base)
    elif s.is_inverse(script):
        yield Slip("inverse", part.span, base)
    elif isinstance(script, s.Numeral) and script.digits.isdigit():
        yield Slip("power", part.span, base)
        yield Slip("power", script.span, str(int(script.digits) + 1))


def term_slips(part: s.Terms) -> Iterator[Slip]:
    terms = [f"{sign} {item.span.text}" for sign, item in zip(part.signs, part.items, strict=True)]
    for place, term in enumerate(terms):
        for kind, new in ("sign", "+-"[term[0] == "+"] + term[1:]), ("term", ""):
            if text := " ".join([*terms[:place], new, *terms[place + 1 :]]).strip().removeprefix("+"):
                yield Slip(kind, part.span, text)


def slips_in(side: s.Syntax, link: s.Chain) -> Iterator[Slip]:
    yield from wrong_letters("symbol", letters_in(side), letters_in(link))
    transposed = [part.base for part in link.walk() if isinstance(part, s.Sup) and s.is_transpose(part.script)]
    for part in parts_of(side):
        match part:
            case s.Sub() if not s.operator_of(part):
                yield from index_slips(part, link)
            case s.Sup() if not s.operator_of(part):
                yield from script_slips(part)
            case s.Terms():
                yield from term_slips(part)
            case s.Numeral(digits=digits) if digits.isdigit() and int(digits):
                yield Slip("factor", part.span, str(int(digits) + 1))
            case s.Fraction(top=top, bottom=bottom) if "partial" not in map(s.operator_of, part.walk()):
                yield Slip("inverse", part.span, rf"\frac{{{bottom.span.text}}}{{{top.span.text}}}")
            case s.Factors(items=items):
                yield Slip("factor", part.span, f"2 {part.span.text}")
                yield from (Slip("transpose", each.span, f"{each.span.text}^T") for each in items if each in transposed)


def slips_of(finding: Finding, is_first: bool) -> list[Slip]:
    """The left side of a later link is the right side of the one before. A lone letter on the left is a name."""
    left, right = (link := finding.link).members
    sides = [right, *[left] * (is_first and left.span.source is right.span.source and not s.stem_of(left))]
    return [slip for side in sides for slip in slips_in(side, link) if slip.span.source is right.span.source]


def forked(walk: Walk) -> Walk:
    """A copy that can go on without changing the original."""

    def apart(original: Any) -> Any:
        twin = copy.copy(original)
        vars(twin).update({name: copy.copy(v) for name, v in vars(twin).items() if isinstance(v, list | dict | set)})
        return twin

    twin = apart(walk)
    twin.ledger = apart(walk.ledger)
    return twin


def block_of(entry: Entry) -> int | None:
    return entry.region.block if isinstance(entry, Statement) else None


def findings_in(walk: Walk, block: int) -> list[Finding]:
    return [walk.findings[key] for key in sorted(walk.findings) if key[0] == block and key[1] >= 0]


class Trial:
    """A document that has been checked, with the state before each of its formulas."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces, entries = pieces, entries_of(pieces)
        self.walk, self.before = Walk(entries), {}
        for place, entry in enumerate(entries):
            if block_of(entry) not in self.before:
                self.before[block_of(entry)] = place, forked(self.walk)
            self.walk.take(entry)
        self.walk.end_proof()

    def sites(self) -> Iterator[tuple[int, Finding, list[Slip]]]:
        for (block, _, place), finding in sorted(self.walk.findings.items()):
            is_claim = finding.verdict in CLAIMS and finding.link and finding.link.relations == ("=",)
            if is_claim and (slips := slips_of(finding, not place)):
                yield block, finding, slips

    def planted(self, block: int, slip: Slip) -> list[Finding]:
        """The findings of a formula with the slip in it."""
        formula = [piece for piece in self.pieces if isinstance(piece, Formula)][block - 1]
        source = slip.span.source
        edited = Source(slip.within(Span(source, 0, len(source.text))), formula.span.source.file)
        entries = entries_of([replace(p, tokens=tuple(lex(edited))) if p is formula else p for p in self.pieces])
        start, walk = self.before[block][0], forked(self.before[block][1])
        end = max((place for place, entry in enumerate(entries) if block_of(entry) == block), default=start)
        for place, entry in enumerate(entries[start:], start):
            if place > end and all(block_of(theorem) != block for theorem, _ in walk.announced):
                break
            walk.take(entry)
        else:
            walk.end_proof()
        return findings_in(walk, block)

    def outcome(self, block: int, finding: Finding, slip: Slip) -> Finding | None:
        """A new alarm anywhere in the formula, or else what is now said of the step. None if it was lost."""
        old, new = findings_in(self.walk, block), self.planted(block, slip)
        pairs = list(zip(old, new, strict=True)) if len(old) == len(new) else []
        alarms = [after for before, after in pairs if after.is_flagged and not before.is_flagged]
        own = [after for before, after in pairs if before is finding]
        return next(iter(sorted(alarms, key=lambda each: each.verdict is Verdict.DOUBTFUL) + own), None)


def measure(path: Path, each: int, chance: random.Random, listed: Sequence[str]) -> Iterator[tuple[str, str]]:
    """For each slip, the rows in which it counts, with its column."""
    trial = Trial(scan(path).pieces)
    sites = list(trial.sites())
    for block, finding, slips in chance.sample(sites * 3, min(each, 3 * len(sites))):
        if not (counts := Counter(slip.kind for slip in slips)):
            continue
        [slip] = chance.choices(slips, [WEIGHTS[slip.kind] / counts[slip.kind] for slip in slips])
        slips.remove(slip)
        found = trial.outcome(block, finding, slip)
        column = COLUMNS[found.verdict if found else Verdict.UNCHECKED]
        origin = "in unchecked claims" if finding.verdict is Verdict.UNCHECKED else "in accepted claims"
        yield from ((row, column) for row in (slip.kind, origin, "all"))
        if column in listed and (column != "Unchecked" or finding.verdict is not Verdict.UNCHECKED):
            said = f"{found.verdict} [{found.code}] {found.cause}" if found else "no finding"
            print(f"{finding.span}: {slip.kind}: {slip.span.text} → {slip.text}: was {finding.verdict}, now {said}")
            print(f"    {(found or finding).latex}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--each", type=int, default=30, help="the most slips planted in one document")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="list those that were accepted or passed over")
    parser.add_argument("--unchecked", action="store_true", help="list those that left an accepted claim unchecked")
    options, tally = parser.parse_args(), Counter()
    listed = ["Accepted", "Passed over"] * options.misses + ["Unchecked"] * options.unchecked
    with hurried():
        for path in documents_in(options.paths):
            tally.update(measure(path, options.each, random.Random(options.seed), listed))
    columns = list(dict.fromkeys(COLUMNS.values()))
    print(f"| Slips | Planted | {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) + 1)}")
    for row in (*WEIGHTS, "in accepted claims", "in unchecked claims", "all"):
        counts = [tally[row, column] for column in columns]
        print(f"| {row} | {sum(counts)} | {' | '.join(map(str, counts))} |")


if __name__ == "__main__":
    main()
