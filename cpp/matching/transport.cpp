#include "matching/transport.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "matching/dense_solver.hpp"
#include "matching/jonker_volgenant.hpp"
#include "matching/sparse_solver.hpp"

namespace interlign::matching {
namespace {

// Up to here, reading a whole row costs little more than keeping its candidates.
constexpr int64_t kMaxDenseRows = 700;

template <class T>
Csr<T> as_sparse(MatrixView<const T> matrix) {
  Csr<T> all{{0}, {}, {matrix.data, matrix.row(matrix.rows)}, matrix.cols};
  for (int32_t row = 0; row < matrix.rows; ++row) {
    for (int32_t col = 0; col < matrix.cols; ++col) all.indices.push_back(col);
    all.offsets.push_back(all.offsets.back() + matrix.cols);
  }
  return all;
}

// Judged by a few columns. Rows that are the same wear out each other's candidates.
template <class T>
bool mostly_repeats_rows(MatrixView<const T> matrix) {
  std::vector<uint64_t> hashes(matrix.rows);
  for (int64_t row = 0; row < matrix.rows; ++row) {
    for (int64_t col = 0; col < 16; ++col) {
      hashes[row] = std::rotl(hashes[row], 7) ^ std::bit_cast<uint64_t>(double{matrix(row, col)});
    }
  }
  std::sort(hashes.begin(), hashes.end());
  return 8 * (std::unique(hashes.begin(), hashes.end()) - hashes.begin()) < matrix.rows;
}

// Judged by a few rows. Column reduction alone then matches nearly all.
template <class T>
bool often_ties_for_best(DenseCosts<T> costs) {
  return std::ranges::all_of(std::array{0, costs.rows() / 2, costs.rows() - 1}, [&](int32_t row) {
    const std::span entries(costs.matrix.row(row), costs.matrix.row(row + 1));
    const auto [least, most] = std::ranges::minmax(entries);
    return std::ranges::count(entries, costs.scale > 0 ? least : most) >= 12;
  });
}

}  // namespace

template <class T>
Csr<int64_t> solve(CsrView<T> costs, const Transport& problem, Context& context) {
  const double scale = scale_of(problem);
  for (const T entry : costs.values) {
    if (!(scale * entry > -kInfinity)) throw InvalidCosts();
  }
  return SparseSolver(costs, problem, context).solve();
}

template <class T>
Csr<int64_t> solve(MatrixView<const T> matrix, const Transport& problem, Context& context) {
  if (matrix.cols < kMinDenseCols) return solve(as_sparse(matrix).view(), problem, context);
  const DenseCosts<T> costs{matrix, scale_of(problem)};
  const bool is_small =
      matrix.rows <= kMaxDenseRows || (matrix.rows <= 2 * kMaxDenseRows &&
                                       matrix.rows == matrix.cols && often_ties_for_best(costs));
  if (is_assignment(problem) && (is_small || mostly_repeats_rows(matrix))) {
    return as_plan(jonker_volgenant(costs, context), matrix.cols);
  }
  return DenseSolver(costs, problem, context).solve();
}

template Csr<int64_t> solve(MatrixView<const float>, const Transport&, Context&);
template Csr<int64_t> solve(MatrixView<const double>, const Transport&, Context&);
template Csr<int64_t> solve(CsrView<float>, const Transport&, Context&);
template Csr<int64_t> solve(CsrView<double>, const Transport&, Context&);

}  // namespace interlign::matching
