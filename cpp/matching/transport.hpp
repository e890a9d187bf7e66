// Exact assignment and capacitated flow on a dense or sparse cost matrix.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>

#include "matching/plan.hpp"
#include "runtime/context.hpp"
#include "runtime/views.hpp"

namespace interlign::matching {

// Every row sends `supply` units, every column takes at most as many, and an edge carries at most
// `edge_capacity`. With one unit, this is the assignment problem.
struct Transport {
  int64_t supply = 1;
  int64_t edge_capacity = 1;
  bool maximize = false;
  // Counts as a matrix entry for each unit that a row keeps. Without it, rows must send all.
  std::optional<double> unmatched_cost;
};

// Costs are shrunk by a power of two, so that no sum of them overflows.
inline double scale_of(const Transport& problem) { return problem.maximize ? -0x1p-32 : 0x1p-32; }

// Whether every row must have exactly one column.
inline bool is_assignment(const Transport& problem) {
  return problem.supply == 1 && !problem.unmatched_cost;
}

// An assignment's edges need no limit of their own, and the search is quicker without.
inline int64_t binding_capacity(const Transport& problem) {
  return problem.supply > 1 ? problem.edge_capacity : kUnlimited;
}

struct InvalidCosts : std::invalid_argument {
  InvalidCosts()
      : invalid_argument(
            "matrix contains invalid numeric entries: NaN, or an infinity on the favoured side") {}
};

struct Infeasible : std::invalid_argument {
  Infeasible()
      : invalid_argument(
            "cost matrix is infeasible: its edges cannot match the whole of the smaller side; "
            "pass unmatched_cost to allow a partial solution") {}
};

// Gives the units on each edge of an optimal plan. There must be no more rows than columns.
template <class T>
Csr<int64_t> solve(MatrixView<const T> costs, const Transport& problem, Context& context);

template <class T>
Csr<int64_t> solve(CsrView<T> costs, const Transport& problem, Context& context);

}  // namespace interlign::matching
