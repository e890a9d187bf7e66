#include "nn/kernels.hpp"

#include "runtime/pack.hpp"

namespace interlign::nn {
namespace {

using Floats = Pack<float>;
constexpr int kStep = kLanes<float>;

// kPacks registers for each of kRowBlock rows.
template <int kPacks>
void multiply_block(const Product& p, const float* const* inputs, int column, float* output) {
  Floats sums[kRowBlock][kPacks];
  INTERLIGN_UNROLL
  for (int k = 0; k < kRowBlock * kPacks; ++k)
    sums[k / kPacks][k % kPacks] = load(output + k / kPacks * p.width + k % kPacks * kStep);
  const float* weights = p.weights + column;
  for (int d = 0; d < p.depth; ++d, weights += p.width) {
    INTERLIGN_UNROLL
    for (int r = 0; r < kRowBlock; ++r) {
      INTERLIGN_UNROLL
      for (int c = 0; c < kPacks; ++c) sums[r][c] += inputs[r][d] * load(weights + c * kStep);
    }
  }
  INTERLIGN_UNROLL
  for (int r = 0; r < kRowBlock; ++r) {
    INTERLIGN_UNROLL
    for (int c = 0; c < kPacks; ++c)
      store<float>(output + r * p.width + c * kStep, sums[r][c] > 0 ? sums[r][c] : Floats{});
  }
}

}  // namespace

template <>
void rectified_product<Isa::INTERLIGN_ISA>(const Product& p) {
  for (int64_t row = 0; row < p.rows; row += kRowBlock) {
    const float* inputs[kRowBlock];
    for (int r = 0; r < kRowBlock; ++r)
      inputs[r] = p.input + (row + r < p.rows ? row + r : row) * p.depth;
    float* output = p.output + row * p.width;
    int column = 0;
    if constexpr (kStep == 16) {  // AVX-512 has 32 registers.
      for (; column + 4 * kStep <= p.width; column += 4 * kStep)
        multiply_block<4>(p, inputs, column, output + column);
    }
    for (; column < p.width; column += 2 * kStep)
      multiply_block<2>(p, inputs, column, output + column);
  }
}

template <>
void dot_rows<Isa::INTERLIGN_ISA>(const float* input, const float* weights, int rows, int depth,
                                  float* sums) {
  for (int row = 0; row < rows; ++row, input += depth) {
    Floats pack{};
    int k = 0;
    for (; k + kStep <= depth; k += kStep) pack += load(input + k) * load(weights + k);
    float lanes[kStep];
    store<float>(lanes, pack);
    INTERLIGN_UNROLL
    for (int half = kStep / 2; half > 0; half /= 2) {
      for (int lane = 0; lane < half; ++lane) lanes[lane] += lanes[lane + half];
    }
    for (; k < depth; ++k) lanes[0] += input[k] * weights[k];
    sums[row] = lanes[0];
  }
}

}  // namespace interlign::nn
