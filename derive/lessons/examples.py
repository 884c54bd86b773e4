"""The small data set on which the figures are drawn and the results are checked."""

INPUTS, TARGETS = (0, 1, 2, 4, 6, 7), (1, 3, 1, 3, 7, 5)
SIX_POINTS = f"The six points are $x = {INPUTS}$, $y = {TARGETS}$."
