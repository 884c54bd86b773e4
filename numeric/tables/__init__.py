"""Users' data for a fit, from files, data frames or arrays."""

from .dataset import Dataset
from .files import read_file
from .frames import from_arrays, from_frame, is_frame
from .sources import FileFormat

__all__ = ["Dataset", "FileFormat", "from_arrays", "from_frame", "is_frame", "read_file"]
