"""Exact assignment and capacitated flow, and randomized SVD, on dense or sparse matrices."""

from interlign.solvers.matching import capacitated_flow, linear_assignment
from interlign.solvers.svd import randomized_svd

__all__ = ["capacitated_flow", "linear_assignment", "randomized_svd"]
