// The edges that carry flow, listed by row and by column.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace interlign::matching {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();
inline constexpr int32_t kNone = -1;

class Plan {
 public:
  struct Arc {
    int64_t amount;
    double cost;
    int32_t row, col;
    int32_t next_in_row, next_in_col;
  };

  // Empties the plan and keeps its memory.
  void reset(int32_t rows, int32_t cols) {
    arcs_.clear();
    first_in_row_.assign(rows, kNone);
    first_in_col_.assign(cols, kNone);
    first_unused_ = kNone;
  }

  template <class Visit>
  void for_each_in_row(int32_t row, Visit&& visit) const {
    for (int32_t a = first_in_row_[row]; a != kNone; a = arcs_[a].next_in_row) visit(arcs_[a]);
  }

  template <class Visit>
  void for_each_in_col(int32_t col, Visit&& visit) const {
    for (int32_t a = first_in_col_[col]; a != kNone; a = arcs_[a].next_in_col) visit(arcs_[a]);
  }

  bool is_idle(int32_t row) const { return first_in_row_[row] == kNone; }

  int64_t amount(int32_t row, int32_t col) const {
    const int32_t a = find(row, col);
    return a == kNone ? 0 : arcs_[a].amount;
  }

  void add(int32_t row, int32_t col, double cost, int64_t amount) {
    int32_t a = find(row, col);
    if (a != kNone) {
      arcs_[a].amount += amount;
      arcs_[a].cost = cost;
      return;
    }
    if (first_unused_ == kNone) {
      a = static_cast<int32_t>(arcs_.size());
      arcs_.emplace_back();
    } else {
      a = first_unused_;
      first_unused_ = arcs_[a].next_in_row;
    }
    arcs_[a] = {amount, cost, row, col, first_in_row_[row], first_in_col_[col]};
    first_in_row_[row] = first_in_col_[col] = a;
  }

  void remove(int32_t row, int32_t col, int64_t amount) {
    int32_t* in_row = &first_in_row_[row];
    while (arcs_[*in_row].col != col) in_row = &arcs_[*in_row].next_in_row;
    const int32_t a = *in_row;
    if ((arcs_[a].amount -= amount) > 0) return;
    int32_t* in_col = &first_in_col_[col];
    while (*in_col != a) in_col = &arcs_[*in_col].next_in_col;
    *in_row = arcs_[a].next_in_row;
    *in_col = arcs_[a].next_in_col;
    arcs_[a].next_in_row = first_unused_;
    first_unused_ = a;
  }

 private:
  int32_t find(int32_t row, int32_t col) const {
    int32_t a = first_in_row_[row];
    while (a != kNone && arcs_[a].col != col) a = arcs_[a].next_in_row;
    return a;
  }

  std::vector<Arc> arcs_;
  std::vector<int32_t> first_in_row_, first_in_col_;
  int32_t first_unused_ = kNone;
};

}  // namespace interlign::matching
