// A dense cost matrix.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "matching/dense_rows.hpp"
#include "matching/plan.hpp"
#include "matching/transport.hpp"
#include "runtime/context.hpp"
#include "runtime/memory.hpp"
#include "runtime/views.hpp"

namespace interlign::matching {

// An edge costs `scale` times its entry.
template <class T>
struct DenseCosts {
  MatrixView<const T> matrix;
  double scale;

  int32_t rows() const { return static_cast<int32_t>(matrix.rows); }
  int32_t cols() const { return static_cast<int32_t>(matrix.cols); }
  DenseRow<T> row(int64_t i) const { return {matrix.row(i), cols(), scale}; }
};

// Jonker and Volgenant's column reduction, price[j] = -min_i cost[i][j]; but zeros for a wide
// matrix, whose columns must start level since some stay free. Throws InvalidCosts.
template <class T>
std::vector<double> column_reduction(DenseCosts<T> costs, Context& context) {
  const auto lower_minima = dispatch([](auto isa) { return &DenseRows<isa(), T>::lower_minima; });
  std::vector<double> prices(costs.cols(), kInfinity);
  constexpr int32_t kRowsAtOnce = 8;
  for (int32_t row = 0; row < costs.rows(); row += kRowsAtOnce) {
    const int32_t count = std::min(kRowsAtOnce, costs.rows() - row);
    if (!lower_minima(costs.row(row), count, prices.data())) throw InvalidCosts();
    if (row % 256 == 256 - kRowsAtOnce) context.poll();
  }
  for (double& price : prices) {
    price = costs.rows() == costs.cols() && price < kInfinity ? -price : 0;
  }
  return prices;
}

// The same by the mean minimum of a few groups of rows, shifted and clipped to [-most, 0]. Unlike
// the true minima, these seldom depend on a column's own partner.
template <class T>
std::vector<double> sampled_column_reduction(DenseCosts<T> costs, double most) {
  const auto lower_minima = dispatch([](auto isa) { return &DenseRows<isa(), T>::lower_minima; });
  constexpr int32_t kGroups = 8, kGroupRows = 16;
  const int32_t groups = std::min(kGroups, costs.rows() / kGroupRows);
  std::vector<double> levels(costs.cols()), minima;
  for (int32_t group = 0; group < groups; ++group) {
    minima.assign(costs.cols(), kInfinity);
    const DenseRow<T> first = costs.row(group * (costs.rows() / groups));
    if (!lower_minima(first, kGroupRows, minima.data())) throw InvalidCosts();
    for (int32_t col = 0; col < costs.cols(); ++col) levels[col] += minima[col] / groups;
  }
  const double lowest = *std::min_element(levels.begin(), levels.end());
  for (double& level : levels) level = level - lowest < most ? lowest - level : -most;
  return levels;
}

template <class T>
WorkVector<T> transposed_copy(MatrixView<const T> matrix, Context& context) {
  constexpr int64_t kSide = 16, kTileCells = 1 << 18;
  WorkVector<T> copy(matrix.rows * matrix.cols);
  const int64_t tile = std::max<int64_t>(256, kTileCells / (matrix.rows + 1));
  context.parallel_tiles(matrix.cols, tile, [&](int64_t begin, int64_t end, int) {
    for (int64_t first = 0; first < matrix.rows; first += kSide) {
      const int64_t last = std::min(first + kSide, matrix.rows);
      for (int64_t col = begin; col < end; ++col) {
        T* to = copy.data() + col * matrix.rows;
        for (int64_t row = first; row < last; ++row) to[row] = matrix(row, col);
      }
    }
  });
  return copy;
}

}  // namespace interlign::matching
