#include "linalg/small_matrices.hpp"

#include <Eigen/Core>
#include <stdexcept>

#include "linalg/small_kernels.hpp"

namespace interlign::linalg {

// Eigen's matrices are column-major, so a map of one of ours is its transpose.
using Eigen::MatrixXd;
using Eigen::VectorXd;

std::vector<double> invert_cholesky(MatrixView<double> gram, double noise, Context& context) {
  Eigen::Map<MatrixXd> matrix(gram.data, gram.rows, gram.cols);
  VectorXd scales = matrix.diagonal();
  for (double& scale : scales) scale = scale > 0 ? 1 / std::sqrt(scale) : 0;

  const auto factorise = dispatch([](auto isa) { return &SmallKernels<isa()>::factorise; });
  const auto divide = dispatch([](auto isa) { return &SmallKernels<isa()>::divide; });
  MatrixXd factor = scales.asDiagonal() * matrix * scales.asDiagonal();
  const MatrixView<double> view{factor.data(), gram.rows, gram.cols};
  // A shift keeps the matrix positive definite (Fukaya et al. 2020, shifted Cholesky QR).
  for (double step = noise, shift = noise; !factorise(view); step *= 10, shift += step) {
    factor = scales.asDiagonal() * matrix * scales.asDiagonal();
    factor.diagonal().array() += shift;
  }
  matrix = scales.asDiagonal();
  context.parallel_tiles(
      gram.rows, 32, [&](int64_t begin, int64_t end, int) { divide(view, gram.data, begin, end); });

  const VectorXd shares = factor.diagonal().cwiseAbs2();
  return {shares.begin(), shares.end()};
}

std::vector<double> diagonalise(MatrixView<double> symmetric) {
  std::vector<double> values(symmetric.rows);
  const auto kernel = dispatch([](auto isa) { return &SmallKernels<isa()>::diagonalise; });
  if (!kernel(symmetric, values.data())) throw std::runtime_error("the SVD did not converge");
  Eigen::Map<MatrixXd> matrix(symmetric.data, symmetric.rows, symmetric.cols);
  matrix = matrix.rowwise().reverse().transpose().eval();
  return {values.rbegin(), values.rend()};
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
