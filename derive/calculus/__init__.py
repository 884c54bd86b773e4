"""Readable derivatives, and minimisation as a lecture does it."""

from derive.calculus.differentiating import gradient, hessian, jacobian, work_out

__all__ = ["gradient", "hessian", "jacobian", "work_out"]
