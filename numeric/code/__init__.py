"""Whether a user's function computes a formula. The formula's values come from the oracle, never from the compiler."""

from numeric.code.checking import check_code
from numeric.code.result import CodeResult

__all__ = ["CodeResult", "check_code"]
