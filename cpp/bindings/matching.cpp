#include <pybind11/stl.h>

#include <numeric>

#include "bindings/common.hpp"
#include "matching/dense_costs.hpp"
#include "matching/fertility.hpp"
#include "matching/jonker_volgenant.hpp"
#include "matching/transport.hpp"

namespace interlign::bindings {
namespace {

template <class T>
Csr<int64_t> solve_as(const py::object& costs, const matching::Transport& problem, int threads) {
  const auto solve = [&](auto view) {
    return run(threads, [&](Context& context) { return matching::solve(view, problem, context); });
  };
  if (!py::isinstance<py::array>(costs)) return solve(CsrArgument<T>(costs).view());
  if (py::array(costs).flags() & py::array::c_style) return solve(matrix_of(Array<T>(costs)));
  // NumPy takes several times as long to turn a column-major matrix round.
  const Array<T> transpose(costs.attr("T"));
  const MatrixView<const T> turned = matrix_of(transpose);
  const WorkVector<T> copy =
      run(threads, [&](Context& context) { return matching::transposed_copy(turned, context); });
  return solve(MatrixView<const T>{copy.data(), turned.cols, turned.rows});
}

Csr<int64_t> solve(const py::object& costs, const matching::Transport& problem, int threads) {
  return holds_floats(costs) ? solve_as<float>(costs, problem, threads)
                             : solve_as<double>(costs, problem, threads);
}

py::tuple assign(const py::object& costs, bool maximize, std::optional<double> unmatched_cost,
                 int threads) {
  const auto plan = solve(costs, {1, 1, maximize, unmatched_cost}, threads);
  const auto size = static_cast<py::ssize_t>(plan.indices.size());
  py::array_t<py::ssize_t> rows(size), cols(size);
  for (int64_t row = 0; row < plan.rows(); ++row) {
    const int64_t k = plan.offsets[row];
    if (k == plan.offsets[row + 1]) continue;
    rows.mutable_data()[k] = row;
    cols.mutable_data()[k] = plan.indices[k];
  }
  return py::make_tuple(rows, cols);
}

// Nothing unless the costs are an array that needs no conversion, and too small for threads.
py::object assign_small(const py::handle& costs, bool maximize) {
  constexpr py::ssize_t kMostCols = 256;
  const auto assign_as = [&]<class T>(T) -> py::object {
    const auto view = matrix_of(py::reinterpret_borrow<Array<T>>(costs));
    const matching::DenseCosts<T> dense{view, matching::scale_of({1, 1, maximize, {}})};
    const auto partners =
        run(1, [&](Context& context) { return matching::jonker_volgenant(dense, context); });
    py::array_t<py::ssize_t> rows(view.rows), cols(view.rows);
    std::iota(rows.mutable_data(), rows.mutable_data() + view.rows, 0);
    std::copy(partners.begin(), partners.end(), cols.mutable_data());
    return py::make_tuple(rows, cols);
  };
  const bool is_double = Array<double>::check_(costs);
  if (!is_double && !Array<float>::check_(costs)) return py::none();
  const auto array = py::reinterpret_borrow<py::array>(costs);
  if (array.ndim() != 2) return py::none();
  const py::ssize_t rows = array.shape(0), cols = array.shape(1);
  if (rows > cols || cols < matching::kMinDenseCols || cols > kMostCols) return py::none();
  return is_double ? assign_as(0.0) : assign_as(0.0f);
}

py::tuple flow(const py::object& costs, int64_t supply, int64_t edge_capacity,
               std::optional<double> unmatched_cost, int threads) {
  return to_arrays(solve(costs, {supply, edge_capacity, false, unmatched_cost}, threads));
}

std::vector<int32_t> match_fertile(const std::vector<std::tuple<int32_t, int32_t, double>>& triples,
                                   const Array<double>& row_prices,
                                   const Array<double>& col_prices) {
  std::vector<matching::Edge> edges;
  for (const auto& [row, col, cost] : triples) edges.push_back({row, col, cost});
  matching::FertilityMatcher matcher;
  const auto chosen = matcher.solve(edges, matrix_of(row_prices), matrix_of(col_prices));
  return {chosen.begin(), chosen.end()};
}

}  // namespace

void register_matching(py::module_ module) {
  module.def("assign", &assign);
  module.def("assign_small", &assign_small);
  module.def("flow", &flow);
  module.def("match_fertile", &match_fertile);
}

}  // namespace interlign::bindings
