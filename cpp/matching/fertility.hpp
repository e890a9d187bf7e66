// Matching in which a row or a column may take several edges, at a convex cost: the
// fertility model of Lacoste-Julien, Taskar, Klein and Jordan (2006), as minimum-cost flow.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "matching/shortest_paths.hpp"
#include "runtime/views.hpp"

namespace interlign::matching {

struct Edge {
  int32_t row, col;
  double cost;  // Negative for an edge that is worth taking.
};

// Made for many small graphs: keep one for each thread, and it allocates nothing after the first.
class FertilityMatcher {
 public:
  // Chooses the edges that minimise their costs plus the fertility costs; taking none costs
  // nothing. row_costs(i, k) is what row i pays for its (k + 1)th edge: it must not fall as k
  // grows, and infinity, or the end of the matrix row, caps the fertility. The same holds for
  // col_costs. Edges come in any order, at most one for each pair. Gives the chosen edges' indices,
  // by row; they are valid until the next call.
  std::span<const int32_t> solve(std::span<const Edge> edges, MatrixView<const double> row_costs,
                                 MatrixView<const double> col_costs);

 private:
  ShortestPaths paths_;
  std::vector<int32_t> offsets_, by_row_, row_degree_, col_degree_, chosen_;
};

}  // namespace interlign::matching
