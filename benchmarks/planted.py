"""Plant a wrong sign or factor in the steps that `chalkproof check` accepts, and count how many it then refutes.

    python benchmarks/planted.py FOLDER [--each N] [--misses]

One mistake is planted at a time, in memory, on the right of an accepted equation. The formula is then checked
again, with everything before that step as it was. Some changes leave a step true, so those
 "still accepted" need reading.
"""

import argparse
import copy
import random
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from derive.documents.facts import Knowledge
from derive.documents.forms import is_zero
from derive.documents.passages import Passage, syntax_of, text_of
from derive.documents.scanning import scan
from derive.documents.sources import documents_in
from derive.documents.tokens import Token, joined, nesting, tokenise
from numeric.checking import Verdict
from numeric.documents.walking import read_through


def with_mistake(latex: str, chance: random.Random) -> str:
    """Flip one of the signs between terms, or if there is none, the first sign; or double one term."""
    tokens, depth, scripted, signs = tokenise(latex), 0, [], []
    for place, token in enumerate(tokens):
        if token == "{":
            scripted.append(place > 0 and tokens[place - 1] in "^_")
        elif token == "}" and scripted:
            scripted.pop()
        elif token in ("+", "-") and not any(scripted):
            signs += [(place, depth)] if not place or tokens[place - 1] not in "^_" else []
        depth += nesting(token)
    if re.search(r"\\dots|\\begin", latex):  # a change within a pattern would only make it unreadable
        signs = []
    if chance.random() < 0.5:
        if not signs:
            return latex[1:] if latex[0] == "-" else f"-{latex}"
        place, _ = chance.choice(signs)
        tokens[place] = Token("+" if tokens[place] == "-" else "-", spaced=True)
    else:
        place = chance.choice([place + 1 for place, level in signs if not level] + [int(tokens[0] == "-")])
        tokens.insert(place, Token(r"2 \cdot ", spaced=True))
    return joined(tokens)


def forked(knowledge: Knowledge) -> Knowledge:
    """A copy that can go on without changing the original."""
    twin = copy.copy(knowledge)
    vars(twin).update({name: copy.copy(value) for name, value in vars(twin).items() if isinstance(value, list | dict)})
    return twin


def targets(passage: Passage, findings: list) -> list[int]:
    accepted = {finding.latex for finding in findings if finding.verdict in (Verdict.PROVED, Verdict.TESTED)}
    return [
        last
        for last in range(1, len(passage.members))
        if passage.latex(last - 1, last) in accepted
        and passage.relations[last - 1] == "="
        and not any(is_zero(member.syntax) for member in passage.members[last - 1 : last + 1])
    ]


def measure(path: Path, each: int, misses: bool) -> Counter:
    text = text_of(scan(path).formulas)
    knowledge, chance, sites = Knowledge(text), random.Random(0), []
    for passage in text.passages:
        before = forked(knowledge)
        findings = read_through(passage, knowledge)
        if not any(finding.verdict is Verdict.REFUTED for finding in findings):
            sites += [(before, passage, last) for last in targets(passage, findings)]
    tally = Counter()
    for before, passage, last in chance.sample(sites, min(each, len(sites))):
        latex = with_mistake(passage.members[last].latex, chance)
        members = list(passage.members)
        members[last] = replace(members[last], latex=latex, syntax=syntax_of(latex))
        findings = read_through(replace(passage, members=tuple(members)), forked(before))
        caught = any(finding.verdict is Verdict.REFUTED for finding in findings)
        accepted = any(each.latex.endswith(latex) and each.result and each.result.ok for each in findings)
        tally.update(planted=1, caught=caught, accepted=accepted and not caught)
        if misses and not caught:
            for finding in [finding for finding in findings if finding.latex.endswith(latex)][:1]:
                print(f"{finding.place}: {finding.verdict}: {finding.latex}\n    {finding.message.splitlines()[0]}")
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, default=[Path(__file__).parent.parent / "docs"])
    parser.add_argument("--each", type=int, default=10, help="the most mistakes planted in one document")
    parser.add_argument("--misses", action="store_true", help="list those that were not caught")
    arguments = parser.parse_args()
    rows = {path.name: measure(path, arguments.each, arguments.misses) for path in documents_in(arguments.paths)}
    rows["all"] = sum(rows.values(), Counter())
    print("| Document | Planted | Caught | Still accepted |\n|---|---:|---:|---:|")
    for name, tally in rows.items():
        if tally["planted"]:
            caught = f"{tally['caught']} ({tally['caught'] / tally['planted']:.0%})"
            print(f"| {name} | {tally['planted']} | {caught} | {tally['accepted']} |")


if __name__ == "__main__":
    main()
