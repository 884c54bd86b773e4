"""What the prover knows of the table `OPERATORS` and of ranks.

`identities` restate an expression, `lowering` makes atoms of what is left, and `lemmas` and `ranks` tie those together.
"""
