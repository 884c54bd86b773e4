"""The small data set on which the figures are drawn and the results are checked."""

INPUTS, TARGETS = (0, 1, 2, 4, 6, 7), (1, 3, 1, 3, 7, 5)
TEST_INPUTS, TEST_TARGETS = (1, 3, 6), (2, 3, 5)


def _listed(inputs: tuple[int, ...], targets: tuple[int, ...]) -> str:
    return f"with the inputs {', '.join(map(str, inputs))} and the targets {', '.join(map(str, targets))}"


SIX_POINTS = f"The examples use six points, {_listed(INPUTS, TARGETS)}."
HELD_OUT = f"Three more are held out, {_listed(TEST_INPUTS, TEST_TARGETS)}."
