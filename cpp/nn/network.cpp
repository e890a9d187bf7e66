#include "nn/network.hpp"

#include <algorithm>
#include <iterator>
#include <stdexcept>

#include "nn/kernels.hpp"

namespace interlign::nn {

void Network::add_layer(MatrixView<const float> weights, std::span<const float> bias) {
  const int units = static_cast<int>(weights.cols);
  if (units == 0 || std::ssize(bias) != units ||
      (!layers_.empty() && weights.rows != layers_.back().units))
    throw std::invalid_argument("the network's layers do not fit together");
  const int depth = layers_.empty() ? static_cast<int>(weights.rows) : layers_.back().width;
  const int width = (units + kColumnBlock - 1) / kColumnBlock * kColumnBlock;
  Layer layer{depth,
              units,
              width,
              WorkVector<float>(static_cast<size_t>(depth) * width, 0.0f),
              WorkVector<float>(width, 0.0f),
              std::vector<float>(depth)};
  std::ranges::copy(bias, layer.bias.begin());
  for (int64_t k = 0; k < weights.rows; ++k) {
    std::copy_n(weights.row(k), units, &layer.weights[k * width]);
    layer.first_column[k] = weights(k, 0);
  }
  layers_.push_back(std::move(layer));
}

void Network::forward(MatrixView<const float> input, float* scores, Workspace& workspace,
                      const Hooks& hooks) const {
  if (input.cols != inputs()) throw std::invalid_argument("the network takes other inputs");
  constexpr int kTile = 8 * kRowBlock;  // Keeps the hidden layers in the first cache.
  for (int64_t first = 0; first < input.rows; first += kTile) {
    const int rows = static_cast<int>(std::min<int64_t>(kTile, input.rows - first));
    const float* values = input.row(first);
    for (int index = 0; index < hidden_layers(); ++index) {
      const Layer& layer = layers_[index];
      auto& hidden = workspace[index % 2];
      if (std::ssize(hidden) < kTile * layer.width) hidden.resize(kTile * layer.width);
      const auto row = [&](int k) {
        return std::span<float>(&hidden[k * layer.width], layer.units);
      };
      for (int k = 0; k < (rows + kRowBlock - 1) / kRowBlock * kRowBlock; ++k)
        std::ranges::copy(layer.bias, row(k).data());
      for (int k = 0; index == 0 && hooks.shift && k < rows; ++k) hooks.shift(first + k, row(k));
      const Product product{values, layer.weights.data(), hidden.data(),
                            rows,   layer.depth,          layer.width};
      dispatch([&](auto isa) { rectified_product<isa()>(product); });
      for (int k = 0; hooks.record && k < rows; ++k) hooks.record(index, first + k, row(k));
      values = hidden.data();
    }
    const Layer& last = layers_.back();
    dispatch([&](auto isa) {
      dot_rows<isa()>(values, last.first_column.data(), rows, last.depth, scores + first);
    });
    for (int k = 0; k < rows; ++k) scores[first + k] += last.bias[0];
  }
}

}  // namespace interlign::nn
