// Eigen's factorisations on each instruction set. The matrices are square and column-major.
#pragma once

#include "runtime/isa.hpp"
#include "runtime/views.hpp"

namespace interlign::linalg {

template <Isa>
struct SmallKernels {
  // Replaces the lower triangle by its Cholesky factor. False unless positive definite.
  static bool factorise(MatrixView<double> symmetric);

  // Multiplies columns `begin` to `end` of a lower triangular matrix by the factor's inverse.
  static void divide(MatrixView<double> factor, double* lower, int64_t begin, int64_t end);

  // Replaces the matrix by its eigenvectors, with ascending values. False unless they converge.
  static bool diagonalise(MatrixView<double> symmetric, double* values);
};

}  // namespace interlign::linalg
