#include "matching/fertility.hpp"

#include <numeric>

namespace interlign::matching {
namespace {

struct EdgeList {
  static constexpr bool kLazyEdges = false;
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
struct FertilitySinks {
  MatrixView<const double> row_costs, col_costs;
  int32_t* row_degree;
  int32_t* col_degree;

  double row_cost(int32_t row) const { return -row_costs(row, row_degree[row] - 1); }
  double col_cost(int32_t col) const {
    return col_degree[col] < col_costs.cols ? col_costs(col, col_degree[col]) : kInfinity;
  }
  int64_t residual(int32_t) const { return 1; }
  void drain_row(int32_t row, int64_t) { --row_degree[row]; }
  void drain_col(int32_t col, int64_t) { ++col_degree[col]; }
};

}  // namespace

std::span<const int32_t> FertilityMatcher::solve(std::span<const Edge> edges,
                                                 MatrixView<const double> row_costs,
                                                 MatrixView<const double> col_costs) {
  const auto rows = static_cast<int32_t>(row_costs.rows);
  const auto cols = static_cast<int32_t>(col_costs.rows);
  chosen_.clear();
  if (row_costs.cols == 0 || col_costs.cols == 0) return chosen_;

  // Sort by row the edges that can pay for themselves.
  const auto pays = [&](const Edge& edge) {
    return edge.cost + row_costs(edge.row, 0) + col_costs(edge.col, 0) < 0;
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
  for (int32_t col = 0; col < cols; ++col) paths_.prices()[col] = col_costs(col, 0);
  EdgeList graph{edges.data(), offsets_.data(), by_row_.data()};
  FertilitySinks sinks{row_costs, col_costs, row_degree_.data(), col_degree_.data()};
  for (int32_t row = 0; row < rows; ++row) {
    const int64_t most = std::min<int64_t>(row_costs.cols, offsets_[row + 1] - offsets_[row]);
    for (int32_t k = 0; k < most && row_degree_[row] == k && row_costs(row, k) < kInfinity; ++k) {
      ++row_degree_[row];
      paths_.augment(graph, sinks, row, 1);
    }
  }

  for (const int32_t k : by_row_) {
    if (paths_.plan().amount(edges[k].row, edges[k].col) > 0) chosen_.push_back(k);
  }
  return chosen_;
}

}  // namespace interlign::matching
