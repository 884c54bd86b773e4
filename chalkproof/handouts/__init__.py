"""Lessons as handouts, slides and problem sheets."""
