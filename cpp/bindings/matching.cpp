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

py::tuple transport(const py::object& costs, int64_t supply, int64_t edge_capacity, bool maximize,
                    std::optional<double> unmatched_cost, int threads) {
  const matching::Transport problem{supply, edge_capacity, maximize, unmatched_cost};
  return to_arrays(holds_floats(costs) ? solve_as<float>(costs, problem, threads)
                                       : solve_as<double>(costs, problem, threads));
}

// Nothing unless the costs are an array that needs no conversion, and too small for threads.
py::object assign_small(const py::handle& costs, bool maximize) {
  constexpr py::ssize_t kMaxCols = 256;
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
  if (rows > cols || cols < matching::kMinDenseCols || cols > kMaxCols) return py::none();
  return is_double ? assign_as(0.0) : assign_as(0.0f);
}

std::vector<int32_t> match_with_fertility(
    const std::vector<std::tuple<int32_t, int32_t, double>>& triples,
    const Array<double>& row_costs, const Array<double>& col_costs) {
  std::vector<matching::Edge> edges;
  for (const auto& [row, col, cost] : triples) edges.push_back({row, col, cost});
  matching::FertilityMatcher matcher;
  const auto chosen = matcher.solve(edges, matrix_of(row_costs), matrix_of(col_costs));
  return {chosen.begin(), chosen.end()};
}

}  // namespace

void register_matching(py::module_ module) {
  using namespace py::literals;
  module.def("transport", &transport, "costs"_a, "supply"_a = 1, "edge_capacity"_a = 1,
             "maximize"_a = false, "unmatched_cost"_a = py::none(), "threads"_a = 1);
  module.def("assign_small", &assign_small, "costs"_a, "maximize"_a);
  module.def("match_with_fertility", &match_with_fertility, "edges"_a, "row_costs"_a,
             "col_costs"_a);
}

}  // namespace interlign::bindings
