#include "matching/transport.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "matching/graphs.hpp"
#include "matching/shortest_paths.hpp"

namespace interlign::matching {
namespace {

// Costs are shrunk by a power of two, so that no sum of them overflows.
double scale_of(const Transport& problem) { return problem.maximize ? -0x1p-32 : 0x1p-32; }

struct Exits {
  double unmatched_cost;
  std::vector<int64_t> rooms;

  double row_cost(int32_t) const { return unmatched_cost; }
  double col_cost(int32_t col) const { return rooms[col] > 0 ? -kInfinity : kInfinity; }
  int64_t room(int32_t col) const { return rooms[col]; }
  void leave_row(int32_t, int64_t) {}
  void leave_col(int32_t col, int64_t amount) { rooms[col] -= amount; }
};

Csr<int64_t> to_csr(const Plan& plan, int32_t rows, int32_t cols) {
  Csr<int64_t> result;
  result.cols = cols;
  for (int32_t row = 0; row < rows; ++row) {
    plan.for_each_in_row(row, [&](const Plan::Arc& arc) {
      result.indices.push_back(arc.col);
      result.values.push_back(arc.amount);
    });
    result.offsets.push_back(static_cast<int64_t>(result.indices.size()));
  }
  return result;
}

template <class Graph>
Csr<int64_t> solve_graph(Graph& graph, const Transport& problem, Context& context) {
  ShortestPaths paths;
  paths.reset(graph.rows(), graph.cols(),
              problem.edge_capacity < problem.supply ? problem.edge_capacity : kUnlimited);
  Exits exits{problem.unmatched_cost ? scale_of(problem) * *problem.unmatched_cost : kInfinity,
              std::vector<int64_t>(graph.cols(), problem.supply)};
  if constexpr (Graph::kHidesEdges) graph.refresh_all(paths.prices(), context);
  int64_t next_poll = 0;
  for (int32_t row = 0; row < graph.rows(); ++row) {
    for (int64_t left = problem.supply; left > 0;) {
      const int64_t sent = paths.augment(graph, exits, row, left);
      if (sent == 0) throw Infeasible();
      left -= sent;
      if (paths.work() > next_poll) {
        context.poll();
        next_poll = paths.work() + 10000;
      }
    }
  }
  return to_csr(paths.plan(), graph.rows(), graph.cols());
}

}  // namespace

template <class T>
Csr<int64_t> solve(CsrView<T> costs, const Transport& problem, Context& context) {
  SparseGraph<T> graph{costs, scale_of(problem)};
  for (const T value : costs.values) {
    if (!(graph.scale * value > -kInfinity)) throw InvalidCosts();
  }
  return solve_graph(graph, problem, context);
}

template <class T>
Csr<int64_t> solve(MatrixView<const T> matrix, const Transport& problem, Context& context) {
  const DenseCosts<T> costs{matrix, scale_of(problem)};
  if (costs.cols() < kMinDenseCols) {
    Csr<T> all{{0}, {}, {matrix.data, matrix.row(matrix.rows)}, matrix.cols};
    for (int32_t row = 0; row < costs.rows(); ++row) {
      for (int32_t col = 0; col < costs.cols(); ++col) all.indices.push_back(col);
      all.offsets.push_back(all.offsets.back() + costs.cols());
    }
    return solve(all.view(), problem, context);
  }
  std::vector<double> minima(costs.cols(), kInfinity);
  for (int32_t row = 0; row < costs.rows(); ++row) {
    if (!dispatch([&](auto isa) {
          return DenseRows<isa(), T>::lower_minima(costs.row(row), minima.data());
        })) {
      throw InvalidCosts();
    }
  }
  CandidateGraph<T> graph(costs);
  return solve_graph(graph, problem, context);
}

template Csr<int64_t> solve(MatrixView<const float>, const Transport&, Context&);
template Csr<int64_t> solve(MatrixView<const double>, const Transport&, Context&);
template Csr<int64_t> solve(CsrView<float>, const Transport&, Context&);
template Csr<int64_t> solve(CsrView<double>, const Transport&, Context&);

}  // namespace interlign::matching
