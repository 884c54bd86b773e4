"""Find a document's formulas as TeX or its Markdown renderer would."""

from derive.scanning.files import documents_in
from derive.scanning.formats import scan
from derive.scanning.formulas import expanded

__all__ = ["documents_in", "expanded", "scan"]
