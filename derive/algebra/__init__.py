"""Rewrites that keep a lecture's notation."""

from derive.algebra.indices.vectorising import vectorise

__all__ = ["vectorise"]
