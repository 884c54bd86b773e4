"""Judge each step of a document."""

from numeric.documents.findings import Finding, Report
from numeric.documents.walking import check_document, check_scanned

__all__ = ["Finding", "Report", "check_document", "check_scanned"]
