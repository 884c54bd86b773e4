"""Plant one slip in the steps that `chalkproof check` accepts, and count how many it then finds.

    python benchmarks/planted.py FOLDER [--each N] [--misses]

A slip is planted in memory, on the right of an accepted step, which is then judged with everything before it as
it was. Some changes leave a step true, so those that are "still accepted" need reading.
"""

import argparse
import copy
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from derive.documents.forms import is_zero
from derive.documents.statements import Statement, entries_of
from derive.scanning import scan
from derive.scanning.files import documents_in
from derive.tex import syntax as s
from numeric.checking import Verdict
from numeric.documents.walking import Walk
from numeric.oracle import hurried


def edits(part: s.Syntax) -> Iterator[tuple[str, s.Syntax]]:
    """The slips that one part can have, each with its kind."""
    if isinstance(part, s.Terms):
        for place, sign in enumerate(part.signs):
            signs = (*part.signs[:place], "+" if sign == "-" else "-", *part.signs[place + 1 :])
            yield "sign", replace(part, signs=signs)
        if len(part.items) > 2:
            yield "term", replace(part, items=part.items[:-1], signs=part.signs[:-1])
    if isinstance(part, s.Numeral) and part.digits.isdigit():
        yield "number", replace(part, digits=str(int(part.digits) + 1))
    if isinstance(part, s.Fraction) and not any(s.operator_of(each) == "partial" for each in part.walk()):
        yield "fraction", replace(part, top=part.bottom, bottom=part.top)
    if isinstance(part, s.Sup) and (s.is_transpose(part.script) or isinstance(part.script, s.Numeral | s.Terms)):
        yield "transpose" if s.is_transpose(part.script) else "power", part.base


def slips(member: s.Syntax) -> Iterator[tuple[str, s.Syntax]]:
    """The member with one slip, outside its subscripts and runs of dots."""
    yield from edits(member)
    for child in () if isinstance(member, s.Run) else member.children[: 1 if isinstance(member, s.Sub) else None]:
        for kind, new in slips(child):
            yield kind, member.map_children(lambda each, old=child, new=new: new if each is old else each)


def forked(walk: Walk) -> Walk:
    """A copy that can go on without changing the original."""
    twin = copy.copy(walk)
    twin.ledger, twin.findings, twin.announced = copy.copy(walk.ledger), {}, []
    vars(twin.ledger).update(
        {name: copy.copy(value) for name, value in vars(walk.ledger).items() if isinstance(value, list | dict)}
    )
    return twin


def sites_in(path: Path) -> Iterator[tuple[Walk, Statement, tuple[int, int, int]]]:
    """Each accepted equation, with the state before its statement."""
    entries = entries_of(scan(path).pieces)
    walk = Walk(entries)
    for entry in entries:
        before, known = forked(walk), set(walk.findings)
        walk.take(entry)
        for key in sorted(set(walk.findings) - known) if isinstance(entry, Statement) else ():
            is_accepted = walk.findings[key].verdict in (Verdict.PROVED, Verdict.TESTED)
            if is_accepted and key[:2] == (entry.region.block, entry.clause.span.start):
                link = entry.clause.between(key[2], key[2] + 1)
                if link.relations == ("=",) and not any(map(is_zero, link.members)):
                    yield before, entry, key


def measure(path: Path, each: int, misses: bool) -> Counter:
    chance, tally, sites = random.Random(0), Counter(), list(sites_in(path))
    for before, statement, key in chance.sample(sites, min(each, len(sites))):
        members = list(statement.clause.members)
        right = members[key[2] + 1]
        doubled = s.row_of((s.Numeral(right.span, "2"), s.Group(right.span, "(", (right,))))
        kind, members[key[2] + 1] = chance.choice([*slips(right), ("factor", doubled)])
        before.take(replace(statement, clause=replace(statement.clause, members=tuple(members))))
        finding = before.findings.get(key)
        verdict = finding.verdict if finding else Verdict.UNCHECKED
        tally.update(["planted", "accepted" if verdict in (Verdict.PROVED, Verdict.TESTED) else str(verdict)])
        if misses and finding and verdict not in (Verdict.REFUTED, Verdict.DOUBTFUL):
            print(f"{finding.place}: {kind}: {verdict}: {finding.latex}\n    {finding.message.splitlines()[0]}")
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, default=[Path(__file__).parent.parent / "docs"])
    parser.add_argument("--each", type=int, default=10, help="the most slips planted in one document")
    parser.add_argument("--misses", action="store_true", help="list those that were not found")
    arguments = parser.parse_args()
    with hurried():
        rows = {path.name: measure(path, arguments.each, arguments.misses) for path in documents_in(arguments.paths)}
    rows["all"] = sum(rows.values(), Counter())
    print("| Document | Planted | Refuted | Doubtful | Still accepted |\n|---|---:|---:|---:|---:|")
    for name, tally in rows.items():
        if tally["planted"]:
            print(f"| {name} | {tally['planted']} | {tally['refuted']} | {tally['doubtful']} | {tally['accepted']} |")


if __name__ == "__main__":
    main()
