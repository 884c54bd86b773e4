"""Lower a call of an undefined function."""

from derive import expressions as e
from derive.proof.indexform.arrays import COL, ROW, Array, slots
from derive.proof.indexform.atoms import NON_NEGATIVE, POSITIVE
from derive.proof.indexform.calls import array_argument, called, marked
from derive.proof.indexform.ring import Poly
from derive.proof.indexform.signs import learn
from derive.proof.lowering import Lowering
from derive.proof.partitions import Parting

_SIGNS = {"positive": POSITIVE, "non_negative": NON_NEGATIVE, "density": NON_NEGATIVE}


def lower_call(lower: Lowering, item: e.Call, parting: Parting, classes: set[str]) -> Array:
    match [e.unfold(part) for part in item.arguments]:
        case [*others, e.Call(item.function, (*same, inner), inverted)] if inverted != item.inverted and same == others:
            return lower(inner, parting)
    ring = lower.ring
    body = ring.total(array_argument((place, x.axes), lower(x, parting)) for place, x in enumerate(item.arguments))
    rows, cols = lower.parts[item.rows], lower.parts[item.cols]
    # A call's arguments may all be zero, and then only its name tells their shapes.
    name = (item.function, tuple(part.axes for part in item.arguments)), item.inverted

    def cell(r: int, c: int) -> Poly:
        entry = marked(ring, "entry", (r, c), slots((ROW, rows[r]), (COL, cols[c])))
        value = called(name, body if item.is_scalar else body + entry)
        for known in () if item.inverted else classes & _SIGNS.keys():
            learn(value, _SIGNS[known])
        return value

    return Array.build(rows, cols, cell)
