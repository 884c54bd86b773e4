"""A scanned document as statements: what the prose says of them, the role of each, and the facts in force."""
