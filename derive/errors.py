"""The errors that users meet. Any other exception is a fault in chalkproof."""


class InputError(ValueError):
    """Bad input. The message names the cause and the place."""

    code = "unread"


class ShapeError(InputError):
    """Operands whose shapes cannot agree."""

    code = "shape-clash"

    def __init__(self, *causes: object, shapes: tuple | None = None) -> None:
        super().__init__(*causes)
        self.shapes = shapes  # the axes that were compared, where they alone make the clash


class LimitError(InputError):
    """Input past a stated limit of size or nesting."""

    code = "limit"


class UnsupportedError(InputError):
    """Sound mathematics that chalkproof cannot handle. The message says which part."""

    code = "unsupported"


class StepError(ValueError):
    """A step of a derivation that the engine cannot prove."""


class RangeError(InputError):
    """A sum's limit is not known to fit its index. Another reading of the shapes may make it fit."""
