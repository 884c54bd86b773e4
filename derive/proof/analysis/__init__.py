"""What the prover knows of undefined functions, integrals, series, limits and optima."""
