"""Undefined functions, integrals, series, limits and optima, at one point."""
