// Shortest paths from both ends, for a graph whose edges are all known.
//
// Rows and columns take turns to be the sources. A search that runs out of its budget still raises
// the potentials, which leaves a tree of tight edges around its source. In the next turn, a search
// from the other side ends as soon as it meets such a tree. With k sources among n nodes, trees of
// about sqrt(n / k) nodes meet, where a search from one end would visit n / k or more.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "matching/shortest_paths.hpp"
#include "matching/transport.hpp"

namespace interlign::matching {

class BidirectionalPaths : public ShortestPaths {
 public:
  void reset(int32_t rows, int32_t cols, int64_t edge_capacity) {
    ShortestPaths::reset(rows, cols, edge_capacity);
    branches_.assign(rows + cols, {0, kNone, kNever});
  }

  double& row_potential(int32_t row) { return potential_[cols_ + row]; }

  void transpose() {
    std::rotate(branches_.begin(), branches_.begin() + cols_, branches_.end());
    ShortestPaths::transpose();
    ++turn_;
  }

  // Sends up to `supply` units from a row, and gives their number; zero if that takes more than
  // `budget` visits to edges. It looks first within `horizon`, which keeps most edges out of the
  // heap. Throws Infeasible.
  template <class Graph>
  int64_t advance(Graph& graph, Residuals& sinks, int32_t row, int64_t supply, double horizon,
                  int64_t budget) {
    const int32_t source = cols_ + row;
    const int64_t start = work_;
    bool is_spent = false;
    for (int tries = 1;; ++tries) {
      start_search(sinks, source);
      if (horizon < shortest_) shortest_ = horizon, sink_ = kNone;
      search(graph, sinks, [&](int32_t node) {
        if (join_tree(sinks, node)) return true;
        is_spent = work_ - start > budget;
        if (is_spent) sink_ = kNone;
        return is_spent;
      });
      if (is_spent || sink_ != kNone) break;
      if (horizon == kInfinity) throw Infeasible();
      for (const int32_t node : reached_) distance_[node] = kInfinity;
      horizon = tries < 4 && work_ - start < std::min<int64_t>(budget / 2, 1000) ? 8 * horizon
                                                                                 : kInfinity;
    }
    const int64_t sent = is_spent ? 0 : push(sinks, source, supply);
    for (const int32_t node : reached_) {
      const double rise = shortest_ - std::exchange(distance_[node], kInfinity);
      if (rise > 0) potential_[node] += rise;
      if (rise > 0 || (rise == 0 && is_spent && branches_[node].turn != turn_ - 1)) branch(node);
    }
    return sent;
  }

  // One search from all rows with a residual, until it has reached all such columns (Goldberg's
  // global update). Where costs tie, that makes many paths tight at once. A column goes no lower
  // than `floor`, where it is the root of a tree.
  template <class Graph>
  void update_globally(Graph& graph, const Residuals& sinks, double floor) {
    clear_search();
    for (int32_t row = 0; row < rows_; ++row) {
      if (sinks.rows[row] > 0) reach(cols_ + row, 0, {0, kNone}, kInfinity);
    }
    for (int32_t col = 0; col < cols_ && floor > -kInfinity; ++col) {
      reach(col, std::max(0.0, potential_[col] - floor), {0, kNone}, kInfinity);
    }
    auto left = std::ranges::count_if(sinks.cols, [](int64_t residual) { return residual > 0; });
    search(graph, NoSinks{},
           [&](int32_t node) { return (left -= node < cols_ && sinks.cols[node] > 0) == 0; });
    for (int32_t node = 0; node < rows_ + cols_; ++node) {
      const double distance = std::exchange(distance_[node], kInfinity);
      potential_[node] -= std::min(radius_, distance);
      if (distance > radius_) continue;
      branch(node);
      if (node < cols_ && step_[node].from == kNone) potential_[node] = floor;
    }
  }

 private:
  static constexpr int32_t kNever = -2;

  // The tight edge towards the root of a node's tree, and the turn in which that grew. The parent
  // is numbered within its side, which a transposition does not change.
  struct Branch {
    double cost;
    int32_t parent, turn;
  };
  struct NoSinks {
    double row_cost(int32_t) const { return kInfinity; }
    double col_cost(int32_t) const { return kInfinity; }
  };

  void branch(int32_t node) {
    const auto [cost, from] = step_[node];
    branches_[node] = {cost, from < cols_ ? from : from - cols_, turn_};
  }

  // If a tree of the last turn still leads from this node to a sink, extends the path there. If
  // not, forgets what it walked, so that no path can come back to a settled node.
  bool join_tree(const Residuals& sinks, int32_t node) {
    walk_.clear();
    while (branches_[node].turn == turn_ - 1) {
      walk_.push_back(node);
      const int32_t parent = branches_[node].parent;
      if (parent == kNone) {
        if (node < cols_ ? sinks.cols[node] == 0 : potential_[node] < sinks.unmatched_cost) break;
        for (size_t k = 1; k < walk_.size(); ++k) {
          step_[walk_[k]] = {branches_[walk_[k - 1]].cost, walk_[k - 1]};
        }
        sink_ = node;
        return true;
      }
      const int32_t next = node < cols_ ? cols_ + parent : parent;
      if (room(node, next) == 0) break;
      node = next;
    }
    for (const int32_t dead : walk_) branches_[dead].turn = kNever;
    return false;
  }

  WorkVector<Branch> branches_;
  std::vector<int32_t> walk_;
  int32_t turn_ = 0;
};

}  // namespace interlign::matching
