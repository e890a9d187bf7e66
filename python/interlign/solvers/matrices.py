"""What the solvers accept as a matrix."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from interlign.errors import InputError

MatrixLike: TypeAlias = "ArrayLike | sparse.sparray[Any] | sparse.spmatrix[Any]"
Matrix: TypeAlias = "NDArray[Any] | sparse.csr_array[Any] | sparse.csc_array[Any]"

# The core numbers rows, columns and its own markers in 32 bits.
MAX_SIDE = 2**29


def as_matrix(given: Any) -> Matrix:
    """A real two-dimensional array, or compressed sparse array, copied only if it must be."""
    is_sparse = not isinstance(given, np.ndarray) and sparse.issparse(given)
    matrix: Any = given if is_sparse else np.asarray(given)
    if matrix.ndim != 2:
        raise InputError(f"expected a matrix (2-D array), got a {matrix.ndim}-D array")
    if matrix.dtype.kind == "O":  # pandas' nullable columns, or integers of over 64 bits
        try:
            matrix = matrix.astype(np.float64)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"expected a matrix of real numbers: {error}") from None
    if matrix.dtype.kind not in "fiub":
        raise InputError(f"expected a matrix of real numbers, got {matrix.dtype}")
    if max(matrix.shape) > MAX_SIDE:
        raise InputError(f"a matrix may have {MAX_SIDE:,} rows or columns, not {matrix.shape}")
    if is_sparse:
        matrix = sparse.csc_array(matrix) if matrix.format == "csc" else sparse.csr_array(matrix)
        # SciPy builds an array from indices without looking at them; the core trusts them.
        matrix.check_format(full_check=True)
    return matrix  # type: ignore[no-any-return]
