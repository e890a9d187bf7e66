#include "matching/jonker_volgenant.hpp"

#include <algorithm>
#include <utility>

#include "matching/plan.hpp"
#include "matching/transport.hpp"

namespace interlign::matching {

template <class T>
std::vector<int32_t> jonker_volgenant(DenseCosts<T> costs, Context& context,
                                      std::span<const double> start) {
  struct Settled {
    int32_t col;
    double price, distance;
  };
  const size_t cols = costs.cols();
  const auto relax = dispatch([](auto isa) { return &DenseRows<isa(), T>::relax; });
  std::vector<double> prices(start.begin(), start.end()), columns(3 * cols);
  if (start.empty()) prices = column_reduction(costs, context);
  double* const taken = columns.data();
  const DenseFrontier frontier{prices.data(), taken, taken + cols, taken + 2 * cols};
  // Rows of zeros fill the columns that would stay free, which must otherwise have no price.
  const int32_t rows = start.empty() ? costs.rows() : costs.cols();
  const std::vector<T> zeros(rows > costs.rows() ? cols : 0);
  const auto row_at = [&](int32_t row) {
    return row < costs.rows() ? costs.row(row) : DenseRow<T>{zeros.data(), costs.cols(), 1};
  };
  std::vector<int32_t> col_of(rows, kNone), row_of(cols, kNone);
  std::vector<Settled> settled;
  settled.reserve(costs.rows());

  // Once the columns are reduced, no value is below zero.
  const bool is_reduced = start.empty() && costs.rows() == costs.cols();
  const double least_value = is_reduced ? 0 : -kInfinity;
  if (is_reduced) {
    dispatch([&](auto isa) {
      DenseRows<isa(), T>::match_zeros(costs.row(0), prices.data(), col_of.data(), row_of.data());
    });
    std::fill(row_of.begin(), row_of.end(), kNone);
    for (int32_t row = 0; row < costs.rows(); ++row) {
      if (col_of[row] == kNone) continue;
      row_of[col_of[row]] = row;
      taken[col_of[row]] = kInfinity;
    }
  }
  int64_t cells = 0;
  for (int32_t source = 0; source < rows; ++source) {
    if (col_of[source] != kNone) continue;
    settled.clear();
    Nearest nearest = relax(row_at(source), {source, true, 0, least_value}, frontier);
    while (nearest.distance < kInfinity && row_of[nearest.col] != kNone) {
      const auto [distance, col] = nearest;
      const int32_t row = row_of[col];
      const double price = std::exchange(prices[col], kInfinity);
      settled.push_back({col, price, distance});
      frontier.distances[col] = kInfinity;
      const double value = costs.scale * row_at(row).values[col] + price;
      nearest = relax(row_at(row), {row, false, distance - value, distance}, frontier);
    }
    if (nearest.distance == kInfinity) throw Infeasible();

    for (const auto& [col, price, distance] : settled) {
      prices[col] = price + (nearest.distance - distance);
    }
    taken[nearest.col] = kInfinity;
    for (int32_t col = nearest.col; col != kNone;) {
      row_of[col] = static_cast<int32_t>(frontier.from[col]);
      col = std::exchange(col_of[row_of[col]], col);
    }
    cells += (settled.size() + 1) * cols;
    if (cells > 1 << 20) {
      cells = 0;
      context.poll();
    }
  }
  col_of.resize(costs.rows());
  return col_of;
}

template std::vector<int32_t> jonker_volgenant(DenseCosts<float>, Context&,
                                               std::span<const double>);
template std::vector<int32_t> jonker_volgenant(DenseCosts<double>, Context&,
                                               std::span<const double>);

}  // namespace interlign::matching
