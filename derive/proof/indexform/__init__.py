"""The index normal form: polynomials in indexed atoms, in which matrix notation and sums over rows meet.

Every function here returns a polynomial of the same value wherever the input is defined. Equal polynomials
therefore prove an identity; unequal ones show nothing.
"""
