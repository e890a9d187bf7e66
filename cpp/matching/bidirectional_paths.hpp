// Shortest paths from both ends, for a graph whose edges are all known.
//
// Rows and columns take turns to be the sources. A search that runs out of its budget still raises
// the potentials, which leaves a tree of tight edges around its source. In the next turn, a search
// from the other side ends as soon as it meets such a tree. With k sources among n nodes, trees of
// about sqrt(n / k) nodes meet, where a search from one end would visit n / k or more.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "matching/shortest_paths.hpp"
#include "matching/transport.hpp"

namespace interlign::matching {

class BidirectionalPaths : public ShortestPaths {
 public:
  explicit BidirectionalPaths(Context& context) : context_(context) {}

  // Sums of decimals that tie differ in their last bits, which would make a level of each. Reduced
  // costs that small, and below `max_noise`, count as zero.
  void reset(int32_t rows, int32_t cols, int64_t edge_capacity, double max_noise) {
    max_noise_ = max_noise;
    ShortestPaths::reset(rows, cols, edge_capacity);
    branches_.assign(rows + cols, {0, kNone, kNever});
  }

  double& row_potential(int32_t row) { return potential_[cols_ + row]; }

  // Whether a row has units to send, and would not as soon keep them.
  bool is_source(const Residuals& residuals, int32_t row) const {
    return residuals.rows[row] > 0 && potential_[cols_ + row] < residuals.unmatched_cost;
  }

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
      poll(context_);
      start_search(sinks, source);
      if (horizon < shortest_) shortest_ = horizon, sink_ = kNone;
      search(graph, sinks, [&](int32_t node) {
        poll(context_);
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
    // A row that keeps units must be at its ceiling to the bit.
    if (sink_ >= cols_) potential_[sink_] = sinks.unmatched_cost;
    return sent;
  }

  // Lowers all potentials as far as the floor allows. They become sums of costs, so that costs
  // which tie give edges which are tight together; estimated prices hide that.
  template <class Graph>
  void minimize_potentials(Graph& graph, const Residuals& sinks, double floor) {
    clear_search();
    for (int32_t row = 0; row < rows_; ++row) {
      if (sinks.rows[row] > 0 && !is_source(sinks, row)) add_root(cols_ + row, 0);
    }
    add_floor(floor > -kInfinity ? floor : std::ranges::min(prices()));
    search(graph, NoSinks{}, [&](int32_t) {
      poll(context_);
      return false;
    });
    for (int32_t node = 0; node < rows_ + cols_; ++node) {
      const double distance = std::exchange(distance_[node], kInfinity);
      // Only a row without flow is out of reach.
      potential_[node] = distance < kInfinity
                             ? potential_[node] - distance
                             : graph.least_value(node - cols_, prices(), sinks.unmatched_cost);
      branches_[node].turn = kNever;
    }
  }

  // One search from all rows with a residual, until it has reached all such columns (Goldberg's
  // global update). Where costs tie, that makes many paths tight at once. A column goes no lower
  // than `floor`, where it is the root of a tree.
  template <class Graph>
  void update_globally(Graph& graph, const Residuals& sinks, double floor) {
    clear_search();
    for (int32_t row = 0; row < rows_; ++row) {
      if (sinks.rows[row] > 0) add_root(cols_ + row, 0);
    }
    if (floor > -kInfinity) add_floor(floor);
    auto left = std::ranges::count_if(sinks.cols, [](int64_t residual) { return residual > 0; });
    search(graph, NoSinks{}, [&](int32_t node) {
      poll(context_);
      left -= node < cols_ && sinks.cols[node] > 0;
      return left == 0;
    });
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

  void add_root(int32_t node, double distance) { reach(node, distance, {0, kNone}, kInfinity); }

  void add_floor(double floor) {
    for (int32_t col = 0; col < cols_; ++col) add_root(col, std::max(0.0, potential_[col] - floor));
  }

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

  Context& context_;
  WorkVector<Branch> branches_;
  std::vector<int32_t> walk_;
  int32_t turn_ = 0;
};

}  // namespace interlign::matching
