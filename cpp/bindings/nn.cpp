#include "bindings/nn.hpp"

#include <pybind11/stl.h>

#include <algorithm>
#include <optional>

namespace interlign::bindings {

nn::Network network_of(const py::handle& network) {
  nn::Network result;
  for (const py::handle layer : network.attr("layers")) {
    result.add_layer(matrix_of(Array<float>(layer.attr("weights"))),
                     span_of(Array<float>(layer.attr("bias"))));
  }
  if (result.hidden_layers() < 0 || result.units(result.hidden_layers()) != 1)
    throw py::value_error("the network's last layer must have one unit");
  return result;
}

namespace {

py::tuple forward(const py::object& weights, const Array<float>& features,
                  const std::optional<Array<float>>& shift, bool record, int threads) {
  const nn::Network network = network_of(weights);
  const auto input = matrix_of(features);
  const auto shifts = shift ? matrix_of(*shift) : MatrixView<const float>{};
  if (input.cols != network.inputs()) throw py::value_error("expected a column for each input");
  if (shift && (shifts.rows != input.rows || shifts.cols != network.units(0)))
    throw py::value_error("expected a shift for each row and each unit of the first layer");
  py::array_t<float> scores(input.rows);
  float* const output = scores.mutable_data();
  py::list recorded;
  std::vector<float*> hidden;
  for (int layer = 0; record && layer < network.hidden_layers(); ++layer) {
    py::array_t<float> units(std::array<py::ssize_t, 2>{input.rows, network.units(layer)});
    hidden.push_back(units.mutable_data());
    recorded.append(units);
  }
  run(threads, [&](Context& context) {
    std::vector<nn::Workspace> workspaces(context.threads());
    context.parallel_tiles(input.rows, 3072, [&](int64_t begin, int64_t end, int worker) {
      nn::Hooks hooks;
      if (shift) {
        hooks.shift = [&](int64_t row, std::span<float> units) {
          const float* own = shifts.row(begin + row);
          for (float& unit : units) unit += *own++;
        };
      }
      if (record) {
        hooks.record = [&](int layer, int64_t row, std::span<const float> units) {
          std::ranges::copy(units, hidden[layer] + (begin + row) * units.size());
        };
      }
      network.forward({input.row(begin), end - begin, input.cols}, output + begin,
                      workspaces[worker], hooks);
    });
  });
  return py::make_tuple(scores, recorded);
}

}  // namespace

void register_nn(py::module_ module) {
  module.def("forward", &forward, py::arg("network"), py::arg("features"), py::arg("shift"),
             py::arg("record"), py::arg("threads"));
}

}  // namespace interlign::bindings
