"""The table of named laws. A row is a class, whose fields are the law's parameters.

The oracle has a table of its own, which builds each law from simpler ones.
"""

from derive.expressions.laws import continuous, discrete
from derive.expressions.laws.family import Family

LAWS: dict[str, type[Family]] = {row.name: row for row in (*continuous.ROWS, *discrete.ROWS)}

__all__ = ["LAWS", "Family"]
