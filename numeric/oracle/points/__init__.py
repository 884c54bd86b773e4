"""Draw sizes and values, and move them onto the hypotheses that do not involve chance."""
