// One thread's share of a matrix product. Each entry is summed in an order that the shapes fix.
#pragma once

#include <cstdint>

#include "runtime/isa.hpp"

namespace interlign::linalg {

// A dense matrix in any memory order; steps count elements.
template <class T>
struct Strided {
  T* data = nullptr;
  int64_t rows = 0, cols = 0;
  int64_t row_step = 0, col_step = 1;
};

template <class T>
struct SparseRows {
  const int64_t* offsets;
  const int32_t* indices;
  const T* values;
};

// The dense kernel copies a block of its right factor, of this depth and width, to scratch space.
inline constexpr int64_t kBlockDepth = 256, kBlockWidth = 384;

// Whether neighbouring rows of a sparse matrix share enough columns to be worked on together.
static constexpr bool is_nearly_dense(int64_t entries, int64_t rows, int64_t cols) {
  return 8 * entries > rows * cols;
}

template <Isa, class T>
struct ProductKernels {
  // out = a b, or out += a b, for a `b` of one block. The rows of `out` are contiguous.
  static void dense(Strided<const T> a, Strided<const T> b, Strided<T> out, bool accumulate,
                    T* scratch);

  // out = a b for the first out.rows rows of a sparse `a`; the rows of `b` are contiguous too.
  static void sparse(SparseRows<T> a, Strided<const T> b, Strided<T> out);
};

}  // namespace interlign::linalg
