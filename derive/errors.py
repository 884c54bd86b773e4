"""The errors that users meet. Any other exception is a fault in chalkproof."""


class InputError(ValueError):
    """Bad input. The message names the cause and the place."""

    code = "unread"


class ShapeError(InputError):
    """Operands whose shapes cannot agree."""

    code = "shape-clash"


class LimitError(InputError):
    """Input past a stated limit of size or nesting."""

    code = "limit"


class UnsupportedError(InputError):
    """Sound mathematics that chalkproof cannot handle. The message says which part."""

    code = "unsupported"


class StepError(ValueError):
    """A step of a derivation that the engine cannot prove."""
