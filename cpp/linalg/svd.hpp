// Truncated SVD by randomized subspace iteration (Halko, Martinsson and Tropp 2011), with the
// shifts of Feng, Yu, Xie and Tang (2024).
#pragma once

#include <cstdint>
#include <vector>

#include "linalg/products.hpp"

namespace interlign::linalg {

// A product of matrices, from left to right.
template <class T>
using Factors = std::vector<Factor<T>>;

struct SvdOptions {
  int64_t oversampling;
  int64_t power_iterations;
  uint64_t seed;
};

// Where the result goes: the singular vectors are columns, and their number is the rank.
template <class T>
struct Svd {
  MatrixView<T> left;
  T* values;
  MatrixView<T> right;
};

// The matrix has no more rows than columns, and at least as many as the rank.
template <class T>
void randomized_svd(const Factors<T>& matrix, const Factors<T>& transpose,
                    const SvdOptions& options, Svd<T> result, Context& context);

}  // namespace interlign::linalg
