"""Ways to show that a polynomial vanishes or is not negative. `derive.proof.ladder` tries them in turn."""
