"""Exact assignment and capacitated flow, and randomized SVD, on dense or sparse matrices."""

from interlign.solvers.matching import capacitated_flow, linear_assignment

__all__ = ["capacitated_flow", "linear_assignment"]
