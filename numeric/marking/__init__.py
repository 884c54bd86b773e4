"""Mark submissions against a key."""

from numeric.marking.comparison import Answer, Mark
from numeric.marking.keys import Key, read_key
from numeric.marking.submissions import Marked, Slip, marked

__all__ = ["Answer", "Key", "Mark", "Marked", "Slip", "marked", "read_key"]
