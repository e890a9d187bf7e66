// Matrix products on threads, with the same bytes at any thread count.
#pragma once

#include <cstdint>
#include <variant>

#include "linalg/product_kernels.hpp"
#include "runtime/context.hpp"
#include "runtime/memory.hpp"
#include "runtime/views.hpp"

namespace interlign::linalg {

template <class T>
Strided<const T> strided(MatrixView<T> matrix) {
  return {matrix.data, matrix.rows, matrix.cols, matrix.cols, 1};
}

template <class T>
Strided<T> transposed(Strided<T> matrix) {
  return {matrix.data, matrix.cols, matrix.rows, matrix.col_step, matrix.row_step};
}

// An uninitialised row-major matrix.
template <class T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(int64_t rows, int64_t cols) { resize(rows, cols); }

  // Loses the contents, and keeps the memory if it is enough.
  void resize(int64_t rows, int64_t cols) {
    memory_.clear();
    memory_.resize(rows * cols);
    rows_ = rows;
    cols_ = cols;
  }

  MatrixView<T> view() { return {memory_.data(), rows_, cols_}; }

 private:
  WorkVector<T> memory_;
  int64_t rows_ = 0, cols_ = 0;
};

template <class T>
using Factor = std::variant<Strided<const T>, CsrView<T>>;

// out = a b
template <class T>
void multiply(Strided<const T> a, Strided<const T> b, MatrixView<T> out, Context& context);

// The rows of `b` must be contiguous.
template <class T>
void multiply(CsrView<T> a, Strided<const T> b, MatrixView<T> out, Context& context);

// The entries (rows[k], cols[k]) of a bᵀ, known as SDDMM. Dense rows must be contiguous.
std::vector<float> sampled_product(const Factor<float>& a, const Factor<float>& b,
                                   std::span<const int32_t> rows, std::span<const int32_t> cols,
                                   Context& context);

}  // namespace interlign::linalg
