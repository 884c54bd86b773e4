"""What the letters of regression usually mean, for documents that leave it to prose or to an earlier chapter."""

from functools import cache
from pathlib import Path

from derive.documents import forms
from derive.documents.facts import Fact, Role
from derive.documents.sources import Place
from derive.old_reading import clauses
from derive.old_reading import syntax as s

CUSTOM = Place(Path("custom"), None, 0)
_MEANINGS = (
    "y = X @ + #",
    r"\hat{y} = X \hat{@}",
    r"\hat{@} = (X^T X)^{-1} X^T y",
    "H = X (X^T X)^{-1} X^T",
)
_LAWS = (r"# \sim \mathcal{N}(0, \sigma^2 I)", r"# \sim \mathcal{N}(0, \sigma^2)")
_WEIGHTS = ("beta", "theta", "w")
_NOISE = ("varepsilon", "epsilon", "e", "u")


def customs(letters: frozenset[forms.Letter]) -> tuple[list[Fact], list[Fact]]:
    """The usual definitions and the usual laws of the noise, spelt with the letters that are in use."""
    stems = {stem for stem, _ in letters}
    weights = next((stem for stem in _WEIGHTS if stem in stems), _WEIGHTS[0])
    noise = next((stem for stem in _NOISE if stem in stems), _NOISE[0])

    def spelt(template: str) -> Fact:
        for mark, stem in (("@", weights), ("#", noise)):
            template = template.replace(mark, f"\\{stem}" if len(stem) > 1 else stem)
        return _fact(template.replace("y", "Y") if "Y" in stems and "y" not in stems else template)

    return list(map(spelt, _MEANINGS)) if "X" in stems else [], list(map(spelt, _LAWS))


@cache
def _fact(latex: str) -> Fact:
    (chain,) = clauses(latex)
    assert isinstance(chain, s.Chain)
    head = forms.head(*chain.members) if chain.relations == ("=",) else None
    return Fact(Role.DEFINITION if head else Role.PROPERTY, chain, CUSTOM, -1, head=head)
