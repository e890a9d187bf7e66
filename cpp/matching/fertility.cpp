#include "matching/fertility.hpp"

#include <numeric>

namespace interlign::matching {
namespace {

struct EdgeList {
  static constexpr bool kHidesEdges = false;
  const Edge* edges;
  const int32_t* offsets;
  const int32_t* by_row;

  template <class Visit>
  void for_each_edge(int32_t row, Visit&& visit) const {
    for (int32_t k = offsets[row], end = offsets[row + 1]; k < end; ++k) {
      visit(edges[by_row[k]].col, edges[by_row[k]].cost);
    }
  }
};

// A row pays for a unit as it enters, and gets that price back if the unit leaves by a row.
struct PricedExits {
  MatrixView<const double> row_prices, col_prices;
  int32_t* row_degree;
  int32_t* col_degree;

  double row_cost(int32_t row) const { return -row_prices(row, row_degree[row] - 1); }
  double col_cost(int32_t col) const {
    return col_degree[col] < col_prices.cols ? col_prices(col, col_degree[col]) : kInfinity;
  }
  int64_t room(int32_t) const { return 1; }
  void leave_row(int32_t row, int64_t) { --row_degree[row]; }
  void leave_col(int32_t col, int64_t) { ++col_degree[col]; }
};

}  // namespace

std::span<const int32_t> FertilityMatcher::solve(std::span<const Edge> edges,
                                                 MatrixView<const double> row_prices,
                                                 MatrixView<const double> col_prices) {
  const auto rows = static_cast<int32_t>(row_prices.rows);
  const auto cols = static_cast<int32_t>(col_prices.rows);
  chosen_.clear();
  if (row_prices.cols == 0 || col_prices.cols == 0) return chosen_;

  // Sort by row the edges that can pay for themselves.
  const auto pays = [&](const Edge& edge) {
    return edge.cost + row_prices(edge.row, 0) + col_prices(edge.col, 0) < 0;
  };
  offsets_.assign(rows + 2, 0);
  for (const Edge& edge : edges) offsets_[edge.row + 2] += pays(edge);
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  by_row_.resize(offsets_.back());
  for (size_t k = 0; k < edges.size(); ++k) {
    if (pays(edges[k])) by_row_[offsets_[edges[k].row + 1]++] = static_cast<int32_t>(k);
  }

  row_degree_.assign(rows, 0);
  col_degree_.assign(cols, 0);
  paths_.reset(rows, cols, 1);
  for (int32_t col = 0; col < cols; ++col) paths_.prices()[col] = col_prices(col, 0);
  EdgeList graph{edges.data(), offsets_.data(), by_row_.data()};
  PricedExits exits{row_prices, col_prices, row_degree_.data(), col_degree_.data()};
  for (int32_t row = 0; row < rows; ++row) {
    const int64_t most = std::min<int64_t>(row_prices.cols, offsets_[row + 1] - offsets_[row]);
    for (int32_t k = 0; k < most && row_degree_[row] == k && row_prices(row, k) < kInfinity; ++k) {
      ++row_degree_[row];
      paths_.augment(graph, exits, row, 1);
    }
  }

  for (const int32_t k : by_row_) {
    if (paths_.plan().amount(edges[k].row, edges[k].col) > 0) chosen_.push_back(k);
  }
  return chosen_;
}

}  // namespace interlign::matching
