"""The value of a node at a point, in exact or ball arithmetic."""
