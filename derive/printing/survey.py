"""What a whole formula tells about how its parts must be printed."""

from derive import expressions as e
from derive.expressions.sizes import Size


def shows_array(item: e.Node) -> bool:
    """Whether an array that has a name or entries sets the shape of the whole."""
    if isinstance(item, e.Symbol | e.Named | e.Block):
        return bool(item.shape)
    is_array = isinstance(item, e.Expression) and not item.is_scalar
    return any(shows_array(child) for child in item.args if not (is_array and getattr(child, "is_scalar", False)))


def sizes_counted_from_zero(item: e.Node) -> set[Size]:
    """The lengths of the vectors whose first entry is written as entry 0."""
    found = set()
    for part in item.walk():
        match part:
            case e.Index(_, size, 0):
                found.add(size)
            case e.Named(name, e.Entry(vector, e.Number(place), None), ()) if name.endswith(f"_{place - 1}"):
                found.add(vector.rows)
    return found
