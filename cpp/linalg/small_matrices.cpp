#include "linalg/small_matrices.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <stdexcept>

namespace interlign::linalg {

// Eigen's matrices are column-major, so a map of one of ours is its transpose.
using Eigen::MatrixXd;
using Eigen::VectorXd;

std::vector<double> invert_cholesky(MatrixView<double> gram, double noise, Context& context) {
  Eigen::Map<MatrixXd> matrix(gram.data, gram.rows, gram.cols);
  VectorXd scales = matrix.diagonal();
  for (double& scale : scales) scale = scale > 0 ? 1 / std::sqrt(scale) : 0;

  // A shift keeps the matrix positive definite (Fukaya et al. 2020, shifted Cholesky QR).
  Eigen::LLT<MatrixXd> cholesky;
  MatrixXd cosines = scales.asDiagonal() * matrix * scales.asDiagonal();
  for (double shift = noise; cholesky.compute(cosines).info() != Eigen::Success; shift *= 10) {
    cosines.diagonal().array() += shift;
  }
  MatrixXd inverse = scales.asDiagonal();
  // The inverse is triangular too, so each band of it needs only a corner of the factor.
  context.parallel_tiles(gram.rows, 32, [&](int64_t begin, int64_t end, int) {
    const int64_t size = gram.rows - begin;
    cholesky.matrixLLT()
        .bottomRightCorner(size, size)
        .triangularView<Eigen::Lower>()
        .solveInPlace(inverse.block(begin, begin, size, end - begin));
  });
  matrix = inverse;

  const VectorXd shares = cholesky.matrixLLT().diagonal().cwiseAbs2();
  return {shares.begin(), shares.end()};
}

std::vector<double> diagonalise(MatrixView<double> symmetric) {
  Eigen::Map<MatrixXd> matrix(symmetric.data, symmetric.rows, symmetric.cols);
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(matrix);
  if (solver.info() != Eigen::Success) throw std::runtime_error("the SVD did not converge");
  matrix = solver.eigenvectors().rowwise().reverse().transpose();
  const VectorXd values = solver.eigenvalues().reverse();
  return {values.begin(), values.end()};
}

double spectral_norm(MatrixView<const double> square) {
  const Eigen::Map<const MatrixXd> matrix(square.data, square.rows, square.cols);
  VectorXd direction = VectorXd::Ones(square.rows), image;
  for (int step = 0; step < 8; ++step) {
    direction.normalize();
    image.noalias() = matrix * direction;
    direction.noalias() = matrix.transpose() * image;
  }
  return image.norm();
}

}  // namespace interlign::linalg
