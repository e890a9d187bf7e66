// A multilayer perceptron with rectified hidden layers and one output. Without hidden layers it is
// a linear model. Python fits it and names its inputs (interlign.nn).
#pragma once

#include <array>
#include <functional>

#include "runtime/memory.hpp"
#include "runtime/views.hpp"

namespace interlign::nn {

// Scratch space for one thread.
using Workspace = std::array<WorkVector<float>, 2>;

// Each hook gets a row of the input and its units in one hidden layer.
struct Hooks {
  // Before the first layer is rectified: may add to it, as an embedding does.
  std::function<void(int64_t row, std::span<float> units)> shift;
  // After each layer is rectified, for the backward pass.
  std::function<void(int layer, int64_t row, std::span<const float> units)> record;
};

class Network {
 public:
  // Copies the next layer, whose weights are [input][unit]. The last one has a single unit.
  void add_layer(MatrixView<const float> weights, std::span<const float> bias);

  int inputs() const { return layers_.front().depth; }
  int hidden_layers() const { return static_cast<int>(layers_.size()) - 1; }
  int units(int layer) const { return layers_[layer].units; }

  // Writes a score for each row, which does not depend on the other rows.
  void forward(MatrixView<const float> input, float* scores, Workspace& workspace,
               const Hooks& hooks = {}) const;

 private:
  struct Layer {
    int depth, units, width;  // `width` is `units` padded with zeros to whole vectors.
    WorkVector<float> weights, bias;
    std::vector<float> first_column;  // All that the last layer needs.
  };
  std::vector<Layer> layers_;
};

}  // namespace interlign::nn
