// A number for each pair of tokens in a sentence pair.
#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

#include "words/kernels.hpp"

namespace interlign::words {

// Rows and columns count from 0. Row and column -1 stand for the start of a sentence, and the ones
// past the last for its end. Both ways it is padded with zeros to whole vectors.
class Grid {
 public:
  void reset(int rows, int columns) {
    resize(rows, columns);
    std::fill_n(values_.begin(), size(), 0.0f);
  }

  // Like reset(), but leaves any finite values.
  void resize(int rows, int columns) {
    rows_ = rows;
    columns_ = columns;
    stride_ = padded(columns);
    if (std::ssize(values_) < size()) values_.resize(size());
  }

  // The starts of the two sentences are linked to each other, and so are their ends.
  void link_marks() { (*this)(-1, -1) = (*this)(rows_, columns_) = 1; }

  void transpose(const Grid& other) {
    resize(other.columns_, other.rows_);
    dispatch(
        [&](auto isa) { words::transpose<isa()>(other.data(), stride_, other.stride_, data()); });
  }

  void copy(const Grid& other) {
    resize(other.rows_, other.columns_);
    std::copy_n(other.data(), size(), data());
  }

  static int padded(int tokens) { return (tokens + 2 + kLanes - 1) / kLanes * kLanes; }
  int size() const { return padded(rows_) * stride_; }
  int rows() const { return rows_; }
  int columns() const { return columns_; }
  int stride() const { return stride_; }

  float* data() { return values_.data(); }
  const float* data() const { return values_.data(); }
  float* row(int i) { return data() + (i + 1) * stride_ + 1; }
  const float* row(int i) const { return data() + (i + 1) * stride_ + 1; }
  // With the marks and the padding.
  float* whole_row(int i) { return row(i) - 1; }
  const float* whole_row(int i) const { return row(i) - 1; }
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
