import tomllib
from pathlib import Path

import pytest

from numeric.checking import check

TOPICS = tomllib.loads(Path(__file__).with_name("twins.toml").read_text("utf-8"))["topic"]
TWINS = [(topic["given"], *twin) for topic in TOPICS if not topic.get("slow") for twin in topic["twins"]]


@pytest.mark.parametrize(("given", "true", "false"), TWINS, ids=[true[:50] for _, true, _ in TWINS])
def test_a_true_claim_passes_and_its_false_twin_is_refuted(given, true, false):
    passed, refuted = check(true, given), check(false, given)
    assert passed.ok, passed
    assert refuted.verdict == "refuted", refuted
    assert "internal error" not in refuted.message
