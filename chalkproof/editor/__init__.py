"""A language server, which checks a document while it is typed."""
