"""Laws that meet the hypotheses about random symbols, and exact expectations under them."""
