"""Find a document's formulas as TeX or its Markdown renderer would."""
