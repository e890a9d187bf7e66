// Matrix products on threads, with the same bytes at any thread count.
#pragma once

#include <cstdint>
#include <memory>
#include <new>

#include "linalg/product_kernels.hpp"
#include "runtime/context.hpp"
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

// An uninitialised row-major matrix that starts on a cache line.
template <class T>
class Block {
 public:
  Block() = default;
  Block(int64_t rows, int64_t cols) { resize(rows, cols); }

  // Loses the contents, and keeps the memory if it is enough.
  void resize(int64_t rows, int64_t cols) {
    if (rows * cols > capacity_) {
      memory_.reset();
      memory_.reset(static_cast<T*>(::operator new(rows * cols * sizeof(T), kLine)));
      capacity_ = rows * cols;
    }
    view_ = {memory_.get(), rows, cols};
  }

  MatrixView<T> view() const { return view_; }

 private:
  static constexpr std::align_val_t kLine{64};
  struct Release {
    void operator()(T* memory) const { ::operator delete(memory, kLine); }
  };

  std::unique_ptr<T, Release> memory_;
  int64_t capacity_ = 0;
  MatrixView<T> view_;
};

// out = a b
template <class T>
void multiply(Strided<const T> a, Strided<const T> b, MatrixView<T> out, Context& context);

// The rows of `b` must be contiguous.
template <class T>
void multiply(CsrView<T> a, Strided<const T> b, MatrixView<T> out, Context& context);

}  // namespace interlign::linalg
