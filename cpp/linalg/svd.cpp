#include "linalg/svd.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <stdexcept>
#include <type_traits>

#include "linalg/small_matrices.hpp"

namespace interlign::linalg {
namespace {

constexpr int64_t kMaxFloat32Rounds = 3;

// SplitMix64 at a given position, as a number from -1 to 1.
double random_entry(uint64_t seed, uint64_t position) {
  uint64_t bits = seed * 0xD1342543DE82EF95 + (position + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return static_cast<int64_t>(bits ^ bits >> 31) * 0x1p-63;
}

template <class T>
int64_t rows_of(Strided<const T> factor) {
  return factor.rows;
}

template <class T>
int64_t rows_of(CsrView<T> factor) {
  return factor.rows();
}

// Of the matrix, and the number of vectors in the basis.
struct Shape {
  int64_t rows, cols, width;
};

template <class T>
class SubspaceIteration {
 public:
  SubspaceIteration(const Factors<T>& matrix, const Factors<T>& transpose, uint64_t seed,
                    Context& context)
      : matrix_(matrix), transpose_(transpose), seed_(seed), context_(context) {}

  // Starts from the image of random vectors. Gives about its least singular value.
  double start(const Shape& shape) {
    const auto [rows, cols, width] = shape;
    basis_.resize(rows, width);
    image_.resize(rows, width);
    projected_.resize(cols, width);
    for_each_entry(projected_.view(), [&](T& x, int64_t k) { x = T(random_entry(seed_, k)); });
    apply(matrix_, projected_.view(), basis_.view());

    T largest = 0;
    const MatrixView<T> basis = basis_.view();
    for (int64_t k = 0; k < rows * width; ++k) largest = std::max(largest, std::abs(basis.data[k]));
    scale_ = std::isnormal(largest) ? std::ldexp(T{1}, -std::ilogb(largest)) : 1;
    for_each_entry(basis, [&](T& x, int64_t) { x *= scale_; });
    return orthonormalise(basis, kLoose) / scale_;
  }

  // Goes on from where an iteration in single precision stands.
  void continue_from(SubspaceIteration<float>& single) {
    const MatrixView<float> basis = single.basis_.view();
    basis_.resize(basis.rows, basis.cols);
    image_.resize(basis.rows, basis.cols);
    projected_.resize(single.projected_.view().rows, basis.cols);
    for_each_entry(basis_.view(), [&](T& x, int64_t k) { x = basis.data[k]; });
    scale_ = single.scale_;
    min_eigenvalue_ = single.min_eigenvalue_;
  }

  // The image of one random vector, the same in either precision but for rounding.
  std::vector<T> probe(int64_t rows, int64_t cols) {
    std::vector<T> vector(cols), image(rows);
    for (int64_t k = 0; k < cols; ++k) vector[k] = T(random_entry(seed_, k));
    apply(matrix_, {vector.data(), cols, 1}, {image.data(), rows, 1});
    return image;
  }

  // Multiplies the basis by A Aᵀ - shift. The shifts are spread over the unwanted eigenvalues, much
  // as a Chebyshev polynomial's roots are, so that those shrink far faster than under powers.
  void iterate(int64_t round) {
    constexpr double kShares[] = {0.05, 0.45, 0.85, 0.25, 0.65};
    const double share = kShares[round % std::size(kShares)];
    const T shift = T(share * min_eigenvalue_);
    project();
    apply(matrix_, projected_.view(), image_.view());
    const T* basis = basis_.view().data;
    for_each_entry(image_.view(), [&](T& x, int64_t k) { x = scale_ * x - shift * basis[k]; });
    std::swap(basis_, image_);
    const double least = orthonormalise(basis_.view(), kLoose);
    // Beyond a half, the least eigenvalues of all could pass for the least that is kept.
    if (share < 0.5) min_eigenvalue_ = std::max(min_eigenvalue_, least + shift);
  }

  void finish(Svd<T> result) {
    orthonormalise(basis_.view(), kTight);
    project();
    compute_gram(projected_.view());
    const std::vector<double> squares = diagonalise(gram_.view());
    const int64_t rank = result.left.cols;
    multiply<T>(strided(basis_.view()), rounded_gram(rank), result.left, context_);
    multiply<T>(strided(projected_.view()), rounded_gram(rank), result.right, context_);
    projected_ = {};

    // Vectors of small singular values carry the rounding errors of the large ones.
    const double smallest_safe = squares[0] * (sizeof(T) == 4 ? 1e-5 : 1e-6);
    std::vector<T> inverses(rank);
    for (int64_t j = 0; j < rank; ++j) {
      const double value = std::sqrt(std::max(squares[j], 0.0));
      result.values[j] = T(value / scale_);
      inverses[j] = T(value > 1e-15 * std::sqrt(squares[0]) ? 1 / value : 0);
    }
    context_.parallel_tiles(result.right.rows, 1024, [&](int64_t begin, int64_t end, int) {
      for (int64_t i = begin; i < end; ++i) {
        for (int64_t j = 0; j < rank; ++j) result.right(i, j) *= inverses[j];
      }
    });
    if (squares[rank - 1] <= smallest_safe) orthonormalise(result.right, kTight);
  }

 private:
  template <class>
  friend class SubspaceIteration;

  static constexpr double kRoundoff = 16 * std::numeric_limits<T>::epsilon();
  // The least R[j][j]² / |column j|² at which one pass of Cholesky QR is enough.
  static constexpr double kLoose = 1000 * kRoundoff, kTight = 0.9;

  template <class Update>
  void for_each_entry(MatrixView<T> block, Update&& update) {
    context_.parallel_tiles(block.rows * block.cols, 1 << 18, [&](int64_t begin, int64_t end, int) {
      for (int64_t k = begin; k < end; ++k) update(block.data[k], k);
    });
  }

  void apply(const Factors<T>& factors, MatrixView<T> vectors, MatrixView<T> out) {
    for (size_t f = factors.size(); f-- > 0;) {
      std::visit(
          [&](const auto& factor) {
            if (f > 0) between_[f % 2].resize(rows_of(factor), vectors.cols);
            const MatrixView<T> product = f > 0 ? between_[f % 2].view() : out;
            multiply<T>(factor, strided(vectors), product, context_);
            vectors = product;
          },
          factors[f]);
    }
  }

  // Aᵀ Q is never orthonormalised: each column of the basis is free of the directions
  // before it, so the small singular values survive the round trip.
  void project() {
    const T* basis = basis_.view().data;
    for_each_entry(image_.view(), [&](T& x, int64_t k) { x = scale_ * basis[k]; });
    apply(transpose_, image_.view(), projected_.view());
  }

  void compute_gram(MatrixView<T> block) {
    small_.resize(block.cols, block.cols);
    gram_.resize(block.cols, block.cols);
    multiply<T>(transposed(strided(block)), strided(block), small_.view(), context_);
    std::copy_n(small_.view().data, block.cols * block.cols, gram_.view().data);
    for (int64_t j = 0; j < block.cols; ++j) {
      if (!std::isfinite(gram_.view()(j, j))) {
        throw std::invalid_argument("the matrix has NaN, infinite or overflowing entries");
      }
    }
  }

  // The first columns of what replaced the Gram matrix, in the working precision.
  Strided<const T> rounded_gram(int64_t cols) {
    const MatrixView<double> gram = gram_.view();
    std::transform(gram.data, gram.row(gram.rows), small_.view().data,
                   [](double x) { return T(x); });
    return {small_.view().data, gram.rows, cols, gram.cols, 1};
  }

  // Cholesky QR, repeated until that ratio is `enough` for all. Columns that stay dependent are
  // replaced by random ones. Gives about the block's least singular value, or zero if it is tiny.
  double orthonormalise(MatrixView<T> block, double enough) {
    spare_.resize(block.rows, block.cols);
    Matrix<double> inverse;
    for (int pass = 0;; ++pass) {
      compute_gram(block);
      const std::vector<double> shares = invert_cholesky(gram_.view(), kRoundoff, context_);
      multiply<T>(strided(block), rounded_gram(block.cols), spare_.view(), context_);
      const T* product = spare_.view().data;
      for_each_entry(block, [&](T& x, int64_t k) { x = product[k]; });
      if (pass > 0) {
        Matrix<double> both(block.cols, block.cols);
        multiply<double>(strided(inverse.view()), strided(gram_.view()), both.view(), context_);
        inverse = std::move(both);
      } else {
        inverse = gram_;
      }
      if (*std::min_element(shares.begin(), shares.end()) >= enough) {
        return pass > 2 ? 0 : 1 / spectral_norm({inverse.view().data, block.cols, block.cols});
      }
      if (pass % 3 < 2) continue;
      ++seed_;
      for (int64_t j = 0; j < block.cols; ++j) {
        if (shares[j] >= kLoose) continue;
        for (int64_t i = 0; i < block.rows; ++i) {
          block(i, j) = T(random_entry(seed_, i * block.cols + j));
        }
      }
    }
  }

  const Factors<T>& matrix_;
  const Factors<T>& transpose_;
  uint64_t seed_;
  Context& context_;
  // A power of two that brings the matrix near 1, so that its fourth power stays in range.
  T scale_ = 1;
  // A lower bound on the least eigenvalue of A Aᵀ that the basis has room for.
  double min_eigenvalue_ = 0;
  Matrix<T> basis_, image_, projected_, between_[2], spare_, small_;
  Matrix<double> gram_;
};

bool is_sparse(const Factors<double>& factors) {
  return std::all_of(factors.begin(), factors.end(), [](const auto& factor) {
    return std::holds_alternative<CsrView<double>>(factor);
  });
}

// Sparse factors in single precision. They share the originals' indices.
struct Float32Factors {
  explicit Float32Factors(const Factors<double>& factors) {
    values.reserve(factors.size());
    for (const auto& factor : factors) {
      const auto& exact = std::get<CsrView<double>>(factor);
      values.emplace_back(exact.values.begin(), exact.values.end());
      views.push_back(CsrView<float>{exact.offsets, exact.indices, values.back(), exact.cols});
    }
  }

  std::vector<std::vector<float>> values;
  Factors<float> views;
};

// The early rounds leave errors far above those of single precision, which is twice as fast. Runs
// them so and hands the basis to `exact`; false if rounding would blur what the basis must hold.
bool start_in_float32(SubspaceIteration<double>& exact, const Factors<double>& matrix,
                      const Factors<double>& transpose, const Shape& shape, int64_t rounds,
                      uint64_t seed, Context& context) {
  const Float32Factors forward(matrix), backward(transpose);
  SubspaceIteration<float> single(forward.views, backward.views, seed, context);
  const std::vector<double> image = exact.probe(shape.rows, shape.cols);
  const std::vector<float> rounded = single.probe(shape.rows, shape.cols);
  double noise = 0;
  for (int64_t i = 0; i < shape.rows; ++i) noise = std::hypot(noise, image[i] - rounded[i]);
  try {
    if (!(noise < 0.01 * single.start(shape))) return false;
    for (int64_t round = 0; round < rounds; ++round) single.iterate(round);
  } catch (const std::invalid_argument&) {
    return false;  // What overflows here may fit in double precision.
  }
  exact.continue_from(single);
  return true;
}

}  // namespace

template <class T>
void randomized_svd(const Factors<T>& matrix, const Factors<T>& transpose,
                    const SvdOptions& options, Svd<T> result, Context& context) {
  const int64_t rows = result.left.rows;
  const int64_t width = std::min(rows, result.left.cols + std::min(rows, options.oversampling));
  SubspaceIteration<T> iteration(matrix, transpose, options.seed, context);
  const Shape shape{rows, result.right.rows, width};
  // A basis of the whole space cannot improve; one round puts its columns in order.
  const int64_t rounds = width < rows ? options.power_iterations : 1;
  int64_t done = 0;
  if constexpr (std::is_same_v<T, double>) {
    const int64_t early = std::min(rounds - 1, kMaxFloat32Rounds);
    if (early > 0 && is_sparse(matrix) &&
        start_in_float32(iteration, matrix, transpose, shape, early, options.seed, context)) {
      done = early;
    }
  }
  if (done == 0) iteration.start(shape);
  for (int64_t round = done; round < rounds; ++round) iteration.iterate(round);
  iteration.finish(result);
}

template void randomized_svd(const Factors<float>&, const Factors<float>&, const SvdOptions&,
                             Svd<float>, Context&);
template void randomized_svd(const Factors<double>&, const Factors<double>&, const SvdOptions&,
                             Svd<double>, Context&);

}  // namespace interlign::linalg
