"""Settle what each name means, from declarations, definitions, the way it is written, and custom."""
