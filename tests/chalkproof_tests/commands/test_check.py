import json

import pytest

from tests.chalkproof_tests.running import chalkproof


@pytest.mark.parametrize(
    ("claim", "verdict", "status"),
    [("2a = a + a", "proved", 0), ("2a = a", "refuted", 1), (r"2a = \frac{a", "unchecked", 2)],
)
def test_the_status_follows_the_verdict(claim, verdict, status):
    run = chalkproof("check", "--claim", claim)
    assert run.status == status
    assert run.out.startswith(f"{verdict}: ")


def test_json_has_one_finding_with_no_place():
    run = chalkproof("check", "--claim", "|a| = a", "--given", "a > 0", "--json")
    (finding,) = json.loads(run.out)["findings"]
    assert (
        finding.items() >= {"file": None, "cell": None, "line": None, "latex": "|a| = a", "verdict": "proved"}.items()
    )


@pytest.mark.parametrize("arguments", [[], ["notes.md", "--claim", "a = a"]])
def test_it_takes_either_files_or_a_claim(arguments):
    run = chalkproof("check", *arguments)
    assert (run.status, run.out) == (2, "")
    assert "--claim" in run.err
