#include "linalg/small_kernels.hpp"

// GCC 12 warns of the deliberately undefined vectors in its own AVX-512 header.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace interlign::linalg {

using Eigen::MatrixXd;

template <Isa isa>
bool SmallKernels<isa>::factorise(MatrixView<double> symmetric) {
  Eigen::Map<MatrixXd> matrix(symmetric.data, symmetric.rows, symmetric.cols);
  return Eigen::LLT<Eigen::Ref<MatrixXd>>(matrix).info() == Eigen::Success;
}

template <Isa isa>
void SmallKernels<isa>::divide(MatrixView<double> factor, double* lower, int64_t begin,
                               int64_t end) {
  // The result is triangular too, so each band of it needs only a corner of the factor.
  const int64_t side = factor.rows, size = side - begin;
  Eigen::Map<MatrixXd>(factor.data, side, side)
      .bottomRightCorner(size, size)
      .triangularView<Eigen::Lower>()
      .solveInPlace(Eigen::Map<MatrixXd>(lower, side, side).block(begin, begin, size, end - begin));
}

template <Isa isa>
bool SmallKernels<isa>::diagonalise(MatrixView<double> symmetric, double* values) {
  Eigen::Map<MatrixXd> matrix(symmetric.data, symmetric.rows, symmetric.cols);
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(matrix);
  matrix = solver.eigenvectors();
  Eigen::Map<Eigen::VectorXd>(values, symmetric.rows) = solver.eigenvalues();
  return solver.info() == Eigen::Success;
}

template struct SmallKernels<Isa::INTERLIGN_ISA>;

}  // namespace interlign::linalg
