"""The working form of the rewrites: products of atoms that compare up to order, yet remember how they were written."""
