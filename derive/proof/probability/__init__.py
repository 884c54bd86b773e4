"""What the prover knows of probabilities, conditional means, named laws and information."""
