// A number for each pair of tokens in a sentence pair.
#pragma once

#include <cstddef>
#include <vector>

#include "words/kernels.hpp"

namespace interlign::words {

// Rows and columns count from 0. Row and column -1 stand for the start of a sentence, and the ones
// past the last for its end. Rows are padded with zeros to whole vectors.
class Grid {
 public:
  void reset(int rows, int columns) {
    rows_ = rows;
    columns_ = columns;
    stride_ = (columns + 2 + kLanes - 1) / kLanes * kLanes;
    values_.assign(static_cast<size_t>(rows + 2) * stride_, 0.0f);
  }

  // The starts of the two sentences are linked to each other, and so are their ends.
  void link_marks() { (*this)(-1, -1) = (*this)(rows_, columns_) = 1; }

  void transpose(const Grid& other) {
    reset(other.columns_, other.rows_);
    for (int i = -1; i <= rows_; ++i) {
      for (int j = -1; j <= columns_; ++j) (*this)(i, j) = other(j, i);
    }
  }

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  int stride() const { return stride_; }

  float* data() { return values_.data(); }
  const float* data() const { return values_.data(); }
  float* row(int i) { return data() + (i + 1) * stride_ + 1; }
  const float* row(int i) const { return data() + (i + 1) * stride_ + 1; }
  float& operator()(int i, int j) { return row(i)[j]; }
  float operator()(int i, int j) const { return row(i)[j]; }

  // Zero beyond the marks.
  float near(int i, int j) const {
    return i < -1 || i > rows_ || j < -1 || j > columns_ ? 0.0f : (*this)(i, j);
  }

 private:
  std::vector<float> values_;
  int rows_ = 0;
  int columns_ = 0;
  int stride_ = 0;
};

}  // namespace interlign::words
