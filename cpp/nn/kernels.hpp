// The network's vector code. A row's result does not depend on the rows around it.
#pragma once

#include "runtime/isa.hpp"

namespace interlign::nn {

inline constexpr int kRowBlock = 6;
inline constexpr int kColumnBlock = 32;

// output = max(0, input x weights + output), where `width` is a multiple of kColumnBlock.
struct Product {
  const float* input;    // [rows][depth]
  const float* weights;  // [depth][width]
  float* output;         // [rows, rounded up to kRowBlock][width]
  int rows, depth, width;
};

template <Isa>
void rectified_product(const Product& product);

// Writes the dot product of each row of `input`, [rows][depth], with `weights`.
template <Isa>
void dot_rows(const float* input, const float* weights, int rows, int depth, float* sums);

}  // namespace interlign::nn
