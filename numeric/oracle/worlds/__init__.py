"""A world is one joint law that meets the hypotheses. In it, probabilities and conditional means have exact values."""
