// The edges that carry flow, listed by row and by column.
#pragma once

#include <cstdint>
#include <iterator>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "runtime/memory.hpp"
#include "runtime/views.hpp"

namespace interlign::matching {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();
inline constexpr int32_t kNone = -1;

// The arcs of each node of one side. A node seldom has more than fit in its own cache line.
class ArcLists {
 public:
  void reset(int32_t nodes) { lines_.assign(nodes, kEmpty); }

  void prefetch(int32_t node) const { interlign::prefetch(&lines_[node]); }

  // Calls visit(the arc's other end, amount, cost).
  template <class Visit>
  void for_each(int32_t node, Visit&& visit) const {
    for (int32_t at = node; at != kNone; at = lines_[at].next) {
      const Line& line = lines_[at];
      for (int k = 0; k < kSlots; ++k) {
        if (line.ends[k] != kNone) visit(line.ends[k], line.amounts[k], line.costs[k]);
      }
    }
  }

  int64_t amount(int32_t node, int32_t end) const {
    const auto [at, k] = find(node, end);
    return k == kNone ? 0 : lines_[at].amounts[k];
  }

  void add(int32_t node, int32_t end, double cost, int64_t amount) {
    auto [at, k] = find(node, end);
    if (k == kNone) std::tie(at, k) = find(node, kNone);
    if (k == kNone) {
      const auto added = static_cast<int32_t>(lines_.size());
      lines_[at].next = added;
      lines_.push_back(kEmpty);
      at = added;
      k = 0;
    }
    Line& line = lines_[at];
    line.amounts[k] += amount;
    line.ends[k] = line.amounts[k] > 0 ? end : kNone;
    line.costs[k] = cost;
  }

 private:
  static constexpr int kSlots = 3;
  struct Line {
    int32_t ends[kSlots], next;
    int64_t amounts[kSlots];
    double costs[kSlots];
  };
  static constexpr Line kEmpty{{kNone, kNone, kNone}, kNone, {}, {}};

  // The line and slot of an arc, or the node's last line and kNone.
  std::pair<int32_t, int> find(int32_t node, int32_t end) const {
    for (int32_t at = node;; at = lines_[at].next) {
      int slot = kNone;
      for (int k = 0; k < kSlots; ++k) slot = lines_[at].ends[k] == end ? k : slot;
      if (slot != kNone || lines_[at].next == kNone) return {at, slot};
    }
  }

  WorkVector<Line> lines_;
};

class Plan {
 public:
  // Empties the plan and keeps its memory.
  void reset(int32_t rows, int32_t cols) {
    rows_ = rows;
    cols_ = cols;
    by_row_.reset(rows);
    by_col_.reset(cols);
  }

  const ArcLists& by_row() const { return by_row_; }
  const ArcLists& by_col() const { return by_col_; }
  int64_t amount(int32_t row, int32_t col) const { return by_row_.amount(row, col); }

  // A negative amount takes flow away.
  void add(int32_t row, int32_t col, double cost, int64_t amount) {
    by_row_.add(row, col, cost, amount);
    by_col_.add(col, row, cost, amount);
  }

  void transpose() {
    std::swap(rows_, cols_);
    std::swap(by_row_, by_col_);
  }

  Csr<int64_t> amounts() const {
    Csr<int64_t> matrix;
    matrix.cols = cols_;
    for (int32_t row = 0; row < rows_; ++row) {
      by_row_.for_each(row, [&](int32_t col, int64_t amount, double) {
        matrix.indices.push_back(col);
        matrix.values.push_back(amount);
      });
      matrix.offsets.push_back(std::ssize(matrix.indices));
    }
    return matrix;
  }

 private:
  int32_t rows_ = 0, cols_ = 0;
  ArcLists by_row_, by_col_;
};

// The amounts of an assignment, from each row's column.
inline Csr<int64_t> as_plan(std::vector<int32_t> cols, int64_t width) {
  std::vector<int64_t> offsets(cols.size() + 1), units(cols.size(), 1);
  std::iota(offsets.begin(), offsets.end(), 0);
  return {std::move(offsets), std::move(cols), std::move(units), width};
}

}  // namespace interlign::matching
