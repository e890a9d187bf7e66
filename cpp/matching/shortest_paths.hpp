// Minimum-cost flow on a bipartite graph by successive shortest paths (Ahuja, Magnanti and Orlin,
// Network Flows, section 9.7).
//
// Flow enters at a row and leaves at a column that has capacity left, or at a row that pays to stay
// unmatched. Potentials keep the reduced cost, cost + potential[to] - potential[from], of every
// residual edge non-negative, and they only ever rise. A search costs what it visits.
//
// A Graph has
//   for_each_edge(row, visit)  calls visit(col, cost) for the row's known edges;
//   kLazyEdges                 and, where that is true,
//   bound(row)                 a lower bound on cost + price over the row's other edges,
//   expand(row, prices)        which makes more of them known (delayed column generation).
// Sinks, the arcs by which flow leaves, have
//   row_cost(row), col_cost(col)     the cost of the next unit to leave there, or infinity;
//   residual(col)                    how many units can leave at that cost;
//   drain_row(row, n), drain_col(col, n).
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "matching/plan.hpp"
#include "runtime/context.hpp"

namespace interlign::matching {

// The Sinks of a transport problem: the units that each row has not sent, and each column can take.
struct Residuals {
  double unmatched_cost = kInfinity;
  WorkVector<int64_t> rows, cols;

  double row_cost(int32_t) const { return unmatched_cost; }
  double col_cost(int32_t col) const { return cols[col] > 0 ? -kInfinity : kInfinity; }
  int64_t residual(int32_t col) const { return cols[col]; }
  void drain_row(int32_t row, int64_t amount) { rows[row] += amount; }
  void drain_col(int32_t col, int64_t amount) { cols[col] -= amount; }

  void transpose(double new_unmatched_cost) {
    std::swap(rows, cols);
    unmatched_cost = new_unmatched_cost;
  }
};

class ShortestPaths {
 public:
  // Starts again with no flow and zero potentials, and keeps its memory.
  void reset(int32_t rows, int32_t cols, int64_t edge_capacity) {
    rows_ = rows;
    cols_ = cols;
    edge_capacity_ = edge_capacity;
    work_ = next_poll_ = 0;
    plan_.reset(rows, cols);
    potential_.assign(rows + cols, 0.0);
    distance_.assign(rows + cols, kInfinity);
    step_.resize(rows + cols);
  }

  const Plan& plan() const { return plan_; }

  // The columns' potentials. They may be set while there is no flow.
  std::span<double> prices() { return {potential_.data(), static_cast<size_t>(cols_)}; }

  // The edges looked at so far.
  int64_t work() const { return work_; }

  // Cheap enough for each step of a search: it seldom looks at the clock.
  void poll(Context& context) {
    if (++polls_ % 256 != 0 && work_ <= next_poll_) return;
    next_poll_ = work_ + 10000;
    context.poll();
  }

  // Exchanges rows and columns, and keeps the flow.
  void transpose() {
    std::rotate(potential_.begin(), potential_.begin() + cols_, potential_.end());
    for (double& potential : potential_) potential = -potential;
    std::swap(rows_, cols_);
    plan_.transpose();
  }

  // Sends up to `supply` units from a row along one shortest path. Gives the number sent, which is
  // zero if no sink can be reached.
  template <class Graph, class Sinks>
  int64_t augment(Graph& graph, Sinks& sinks, int32_t row, int64_t supply) {
    const int32_t source = cols_ + row;
    Step best{0, kNone};
    bool idle = true;
    plan_.by_row().for_each(row, [&](auto...) { idle = false; });
    if (idle) potential_[source] = cheapest_option(graph, sinks, row, best);
    if (potential_[source] == kInfinity) return 0;
    start_search(sinks, source);
    // Most rows can have their best column at once, which ends the search before it begins.
    if (best.from != kNone) reach(best.from, 0, {best.cost, source}, sinks.col_cost(best.from));
    if (shortest_ > 0) search(graph, sinks, [](int32_t) { return false; });
    const int64_t sent = sink_ == kNone ? 0 : push(sinks, source, supply);
    for (const int32_t node : reached_) {
      if (sent > 0 && distance_[node] < shortest_) potential_[node] += shortest_ - distance_[node];
      distance_[node] = kInfinity;
    }
    return sent;
  }

 protected:
  // Nodes are the columns, then the rows. In the heap, a row's hidden edges come after both.
  struct Entry {
    Entry(double distance, int32_t node) : distance(distance), node(node) {}
    double distance;
    int32_t node;
    bool operator<(const Entry& other) const { return distance > other.distance; }
  };
  struct Step {
    double cost;
    int32_t from;
  };

  template <class Graph, class Sinks>
  double cheapest_option(const Graph& graph, const Sinks& sinks, int32_t row, Step& best) {
    double least = sinks.row_cost(row);
    if constexpr (Graph::kLazyEdges) least = std::min(least, graph.bound(row));
    graph.for_each_edge(row, [&](int32_t col, double cost) {
      const double value = cost + potential_[col];
      if (value < least) least = value, best = {cost, col};
    });
    return least;
  }

  void clear_search() {
    reached_.clear();
    heap_.clear();
    level_.clear();
    pending_.clear();
    shortest_ = kInfinity;
    sink_ = kNone;
    radius_ = 0;
  }

  template <class Sinks>
  void start_search(const Sinks& sinks, int32_t source) {
    clear_search();
    reach(source, 0, {0, kNone}, sinks.row_cost(source - cols_));
  }

  // Dijkstra's algorithm. It stops as soon as nothing is nearer than the best sink seen, and takes
  // nodes at equal distance breadth first, so ties cost little. stops_at(node) may end it early.
  template <class Graph, class Sinks, class Stop>
  void search(Graph& graph, const Sinks& sinks, const Stop& stops_at) {
    for (size_t next = 0;;) {
      for (const Entry& entry : pending_) {
        if (entry.distance >= shortest_) continue;
        if (entry.node < cols_) plan_.by_col().prefetch(entry.node);
        if (entry.distance <= radius_ && entry.node < rows_ + cols_) {
          level_.push_back(entry.node);
        } else {
          heap_.push_back(entry);
          std::push_heap(heap_.begin(), heap_.end());
        }
      }
      pending_.clear();
      if (radius_ >= shortest_) return;

      int32_t node;
      if (next < level_.size()) {
        node = level_[next++];
      } else {
        if (heap_.empty() || heap_.front().distance >= shortest_) return;
        radius_ = heap_.front().distance;
        node = heap_.front().node;
        std::pop_heap(heap_.begin(), heap_.end());
        heap_.pop_back();
        if (node < rows_ + cols_ && distance_[node] < radius_) continue;
      }

      if (stops_at(node)) {
        shortest_ = radius_;
        return;
      }
      if (node < cols_) {
        scan_col(graph, sinks, node);
      } else if (node < rows_ + cols_) {
        scan_row(graph, sinks, node - cols_);
      } else if constexpr (Graph::kLazyEdges) {
        graph.expand(node - rows_ - cols_, prices());
        scan_row(graph, sinks, node - rows_ - cols_);
      }
    }
  }

  template <class Graph, class Sinks>
  void scan_row(const Graph& graph, const Sinks& sinks, int32_t row) {
    const int32_t node = cols_ + row;
    // A saturated edge is skipped by making its column look nearer than anything can be.
    saturated_.clear();
    if (edge_capacity_ != kUnlimited) {
      plan_.by_row().for_each(row, [&](int32_t col, int64_t amount, double) {
        if (amount < edge_capacity_) return;
        saturated_.emplace_back(distance_[col], col);
        distance_[col] = -kInfinity;
      });
    }
    const double start = distance_[node], own = potential_[node], radius = radius_;
    const double* prices = potential_.data();
    const double* distances = distance_.data();
    const double noise = noise_at(own);
    int64_t edges = 1;
    graph.for_each_edge(row, [&](int32_t col, double cost) {
      ++edges;
      const double slack = (cost + prices[col]) - own;
      const double distance = slack > noise ? std::max(radius, start + slack) : radius;
      if (distance < shortest_ && distance < distances[col]) {
        reach(col, distance, {cost, node}, sinks.col_cost(col));
      }
    });
    work_ += edges;
    for (const Entry& entry : saturated_) distance_[entry.node] = entry.distance;
    if constexpr (Graph::kLazyEdges) {
      pending_.emplace_back(std::max(radius, start + (graph.bound(row) - own)), rows_ + node);
    }
  }

  template <class Graph, class Sinks>
  void scan_col(const Graph& graph, const Sinks& sinks, int32_t col) {
    plan_.by_col().for_each(col, [&](int32_t row, int64_t amount, double cost) {
      const int32_t node = cols_ + row;
      if constexpr (requires { graph.prefetch_row(row); }) graph.prefetch_row(row);
      // Only a saturated edge can have a reduced cost other than zero.
      const double slack =
          amount < edge_capacity_ ? 0 : potential_[node] - (cost + potential_[col]);
      const double distance = radius_ + (slack > noise_at(potential_[node]) ? slack : 0);
      if (distance < std::min(shortest_, distance_[node])) {
        reach(node, distance, {cost, col}, sinks.row_cost(row));
      }
    });
  }

  // A reduced cost up to this is a rounding error, and counts as zero.
  double noise_at(double potential) const {
    return std::min(max_noise_, 0x1p-47 * std::abs(potential));
  }

  void reach(int32_t node, double distance, Step step, double sink_cost) {
    if (distance_[node] == kInfinity) reached_.push_back(node);
    distance_[node] = distance;
    step_[node] = step;
    pending_.emplace_back(distance, node);
    const double length = distance + std::max(0.0, sink_cost - potential_[node]);
    if (length < shortest_) {
      shortest_ = length;
      sink_ = node;
    }
  }

  // The residual capacity between two nodes.
  int64_t room(int32_t from, int32_t to) const {
    return to < cols_ ? edge_capacity_ - plan_.amount(from - cols_, to)
                      : plan_.amount(to - cols_, from);
  }

  template <class Sinks>
  int64_t push(Sinks& sinks, int32_t source, int64_t supply) {
    int64_t amount = sink_ < cols_ ? std::min(supply, sinks.residual(sink_)) : supply;
    for (int32_t node = sink_; node != source && amount > 1; node = step_[node].from) {
      amount = std::min(amount, room(step_[node].from, node));
    }
    for (int32_t node = sink_; node != source; node = step_[node].from) {
      const auto [cost, from] = step_[node];
      if (node < cols_) {
        plan_.add(from - cols_, node, cost, amount);
      } else {
        plan_.add(node - cols_, from, cost, -amount);
      }
    }
    if (sink_ < cols_) {
      sinks.drain_col(sink_, amount);
    } else {
      sinks.drain_row(sink_ - cols_, amount);
    }
    return amount;
  }

  int32_t rows_ = 0, cols_ = 0;
  int64_t edge_capacity_ = kUnlimited;
  int64_t work_ = 0, polls_ = 0, next_poll_ = 0;
  double max_noise_ = 0;
  Plan plan_;
  WorkVector<double> potential_, distance_;
  WorkVector<Step> step_;

  // The state of one search.
  double radius_ = 0, shortest_ = 0;
  int32_t sink_ = kNone;
  std::vector<int32_t> reached_, level_;
  std::vector<Entry> heap_, pending_, saturated_;
};

}  // namespace interlign::matching
