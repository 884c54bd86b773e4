"""Check the mathematics of a whole document."""

from numeric.documents.findings import Finding, Report
from numeric.documents.walking import check_document

__all__ = ["Finding", "Report", "check_document"]
