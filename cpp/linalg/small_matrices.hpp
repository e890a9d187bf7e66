// Factorisations of the small symmetric matrices that a randomized SVD reduces to.
#pragma once

#include <vector>

#include "runtime/context.hpp"
#include "runtime/views.hpp"

namespace interlign::linalg {

// Replaces a Gram matrix YᵀY by the upper triangular W that makes the columns of Y W orthonormal.
// Gives, for each column, the share of its squared length that lies outside the columns before it.
// Where that is no more than `noise`, rounding hides the column's own direction, and the result is
// only closer to orthonormal than Y was.
std::vector<double> invert_cholesky(MatrixView<double> gram, double noise, Context& context);

// Replaces a symmetric matrix by its eigenvectors, as columns; gives the eigenvalues, descending.
std::vector<double> diagonalise(MatrixView<double> symmetric);

// An estimate, from below, of the largest singular value of a square matrix.
double spectral_norm(MatrixView<const double> square);

}  // namespace interlign::linalg
