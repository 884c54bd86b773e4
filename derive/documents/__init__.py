"""Read the mathematics of a whole document: its formulas, what kind each is, and what is in scope for it."""
