"""Claims as authors write them get the right verdict, end to end."""

from pathlib import Path

import pytest

import numeric

VERDICTS = {"P": {"proved"}, "T": {"proved", "tested"}, "F": {"refuted"}, "D": {"doubtful"}, "?": {"unchecked"}}
VERDICTS |= {"E": {"tested"}, "N": {"refuted", "doubtful", "unchecked"}}


def textbook_cases():
    shared = []
    files = sorted(Path(__file__).parent.glob("*.txt"))
    for line in (line for file in files for line in ["@", *file.read_text("utf-8").splitlines()]):
        parts = [part.strip() for part in line[1:].replace("ℝ", r"\mathbb{R}").split(";;") if part.strip()]
        if line[0] == "@":
            shared = parts
        elif line[0] in VERDICTS:
            yield line[0], parts[0], shared + parts[1:]


@pytest.mark.parametrize(("label", "claim", "given"), list(textbook_cases()), ids=lambda value: str(value)[:40])
def test_a_claim_gets_its_verdict(label, claim, given):
    result = numeric.check(claim, given)
    assert result.verdict in VERDICTS[label], result.message
    assert "internal error" not in result.message
