"""LaTeX to an untyped syntax tree, in which every part remembers where it was written."""
