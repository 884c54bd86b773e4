"""The equations that atoms obey by their definition, which the normal form does not apply by itself."""

from derive.proof.indexform.atoms import Factor
from derive.proof.indexform.factoring import divided
from derive.proof.indexform.functions import COSINE, SINE, circle_laws
from derive.proof.indexform.matrices import inverse_laws
from derive.proof.indexform.pairing import pair_laws
from derive.proof.indexform.ring import Poly, Ring
from derive.proof.indexform.scalars import split_exponent
from derive.proof.indexform.signs import signs


def laws_of_factor(ring: Ring, factor: Factor) -> list[Poly]:
    """Only for a factor that occurs in something defined: its being there is what makes a divisor non-zero."""
    head, old, exponent = factor
    slots = tuple(ring.fresh(slot.axis) for slot in old)
    if head.kind == "before":
        first, second = slots
        before, after = ring.atom(head, slots), ring.atom(head, slots[::-1])
        return [
            ring.atom(head, (first, first)),
            before + after + ring.delta(first, second) - 1,
            before * before - before,
        ]
    if head.kind == "pair":
        return pair_laws(ring, head, slots)
    if head.kind in ("power", "indexed power") and split_exponent(ring.opened(head, slots)[0])[0].value == -1:
        return [ring.atom(head, slots, 2) - 1]
    if head.kind == "inverse":
        return inverse_laws(ring.atom(head, slots))
    if head.kind == "sign":
        sign, body = ring.atom(head, slots), ring.opened(head, slots)[0]
        return [sign**3 - sign, body * sign**2 - body] if 0 in signs(body) else [sign**2 - 1]
    if head.kind == "apply" and head.name in (SINE, COSINE):
        return circle_laws(ring.opened(head, slots)[0])
    # Without indices, a divisor is cleared from the whole equation instead.
    if head.kind == "bracket" and exponent < 0 and slots:
        body = ring.opened(head, slots)[0]
        law = body * ring.atom(head, slots, -1) - 1
        return [law] + [divided(law, term) for term in body.terms if term and all(f[0].kind == "exp" for f in term)]
    return []
