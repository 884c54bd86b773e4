"""Users' data for a fit, from files, pasted text, data frames or arrays."""

from numeric.tables.dataset import Dataset
from numeric.tables.files import read_file
from numeric.tables.frames import from_arrays, from_frame, is_frame
from numeric.tables.pasted import read_pasted
from numeric.tables.sources import FileFormat

__all__ = ["Dataset", "FileFormat", "from_arrays", "from_frame", "is_frame", "read_file", "read_pasted"]
