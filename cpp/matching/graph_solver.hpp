// The steps of solving a transport problem on a SparseGraph or a CandidateGraph.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "matching/auction.hpp"
#include "matching/dense_costs.hpp"
#include "matching/shortest_paths.hpp"
#include "matching/transport.hpp"

namespace interlign::matching {

template <class Graph>
class GraphSolver {
 public:
  GraphSolver(Graph& graph, const Transport& problem, Context& context)
      : graph_(graph),
        problem_(problem),
        context_(context),
        has_slack_(problem.unmatched_cost || graph.rows() < graph.cols()) {
    if (problem.unmatched_cost) unmatched_cost_ = scale_of(problem) * *problem.unmatched_cost;
    sample_rows();
    if (problem.unmatched_cost && unmatched_cost_ > 1e4 * spread_) limit_unmatched_cost();
  }

  // Most problems need only short paths. The others get their prices from an auction first.
  // False if the paths take more than `budget` visits to edges.
  bool solve(int64_t budget) {
    std::vector<double> start = starting_prices();
    graph_.refresh_all(start);
    if constexpr (Graph::kLazyEdges) {
      if (has_ties_ && !has_slack_ && shuns_many_columns()) {
        graph_.refresh_all(start = column_reduction(graph_.costs(), context_));
      }
    }
    if (can_auction()) {
      if (send_all(start, first_budget())) return true;
      if (const auto prices = auction_prices()) {
        if (!send_all(*prices, budget)) return false;
        // Otherwise huge entries misled the auction, and its prices rounded the small ones away.
        if (spread_ <= 1e6 * typical_cost()) return true;
      }
      forget_prices();
    }
    return send_all({}, budget);
  }

  Csr<int64_t> result() const {
    Csr<int64_t> result;
    result.cols = graph_.cols();
    for (int32_t row = 0; row < graph_.rows(); ++row) {
      paths_.plan().by_row().for_each(row, [&](int32_t col, int64_t amount, double) {
        result.indices.push_back(col);
        result.values.push_back(amount);
      });
      result.offsets.push_back(static_cast<int64_t>(result.indices.size()));
    }
    return result;
  }

 private:
  struct Sinks {
    double unmatched_cost = kInfinity;
    WorkVector<int64_t> unmatched, residuals;

    double row_cost(int32_t) const { return unmatched_cost; }
    double col_cost(int32_t col) const { return residuals[col] > 0 ? -kInfinity : kInfinity; }
    int64_t residual(int32_t col) const { return residuals[col]; }
    void drain_row(int32_t row, int64_t amount) { unmatched[row] += amount; }
    void drain_col(int32_t col, int64_t amount) { residuals[col] -= amount; }
  };

  static double median(std::vector<double>& values) {
    std::sort(values.begin(), values.end());
    return values.empty() ? 0 : values[values.size() / 2];
  }

  int32_t sample_step() const { return 1 + graph_.rows() / 32; }

  void sample_rows() {
    constexpr size_t kBest = 13;
    std::vector<double> spreads, margins, sizes, ties, best;
    for (int32_t row = 0; row < graph_.rows(); row += sample_step()) {
      best.clear();
      double limit = unmatched_cost_;
      for (const double entry : graph_.entries(row)) {
        const double cost = scale_of(problem_) * entry;
        if (!(cost < limit)) continue;
        const auto place = std::lower_bound(best.begin(), best.end(), cost);
        if (place == best.end() || *place != cost) best.insert(place, cost);
        if (best.size() > kBest) best.pop_back();
        if (best.size() == kBest) limit = best.back();
      }
      if (best.size() < 2) continue;
      const auto is_good = [&](double entry) { return scale_of(problem_) * entry <= best.back(); };
      ties.push_back(1.0 * std::ranges::count_if(graph_.entries(row), is_good) / best.size());
      sizes.push_back(std::abs(best[0]));
      spreads.push_back(best.back() - best[best.size() > 2]);
      margins.push_back(best[1] - best[0]);
    }
    spread_ = median(spreads);
    margin_ = median(margins);
    best_size_ = median(sizes);
    has_ties_ = median(ties) > 1.5;
  }

  // Above the cost of the longest path, a higher price changes nothing but the rounding errors.
  void limit_unmatched_cost() {
    double least = kInfinity, most = -kInfinity;
    const double scale = scale_of(problem_);
    for (int32_t row = 0; row < graph_.rows(); ++row) {
      if (row % 256 == 255) context_.poll();
      for (const double entry : graph_.entries(row)) {
        if (std::isinf(entry)) continue;
        least = std::min(least, scale * entry);
        most = std::max(most, scale * entry);
      }
    }
    const double margin = graph_.rows() * (most - least) + std::abs(most);
    if (margin > 0) unmatched_cost_ = std::min(unmatched_cost_, most + margin);
  }

  // A row that needs most of its known edges has none to choose between.
  bool can_auction() const { return spread_ > 0 && problem_.supply / problem_.edge_capacity <= 12; }

  // A fraction of what an auction would cost. Ties make paths cheap and bidding wars long.
  int64_t first_budget() const {
    const int64_t passes = has_ties_ ? 64 : Graph::kLazyEdges && has_slack_ ? 16 : 2;
    // The auction would read every row again.
    const int64_t rereading =
        has_clear_partners() ? int64_t{graph_.rows()} * graph_.cols() / 16 : 0;
    return rereading + passes * bids_for_each_row() * (graph_.known_edges() + graph_.rows()) +
           10000;
  }

  int64_t bids_for_each_row() const { return problem_.supply == 1 ? 1 : 3; }

  bool has_clear_partners() const {
    return Graph::kLazyEdges && !has_slack_ && problem_.supply == 1 && spread_ > 0 &&
           margin_ > spread_;
  }

  // In a flow, or where most rows have a clear partner, the long paths are those to columns that
  // are far from every row. Prices no larger than the costs bring those near, and round nothing
  // away.
  std::vector<double> starting_prices() const {
    if constexpr (Graph::kLazyEdges) {
      const bool is_tight_flow = !has_slack_ && problem_.supply > 1;
      if (has_clear_partners() || is_tight_flow)
        return sampled_column_reduction(graph_.costs(), best_size_);
    }
    return std::vector<double>(graph_.cols());
  }

  // Whether over a twentieth of the columns are no row's candidate.
  bool shuns_many_columns() const {
    std::vector<uint8_t> is_known(graph_.cols());
    for (int32_t row = 0; row < graph_.rows(); ++row) {
      graph_.for_each_edge(row, [&](int32_t col, double) { is_known[col] = 1; });
    }
    return 20 * std::ranges::count(is_known, 0) > graph_.cols();
  }

  void forget_prices() { graph_.refresh_all(WorkVector<double>(graph_.cols(), 0.0)); }

  WorkVector<double> opening_prices() {
    if constexpr (Graph::kLazyEdges) {
      // Nearly all rows wanted the same few columns, which bids would take long to price.
      if (!has_slack_ && rows_sent_ < graph_.rows() / 8) {
        const std::vector<double> level = column_reduction(graph_.costs(), context_);
        graph_.refresh_all(level);
        return {level.begin(), level.end()};
      }
    }
    return {paths_.prices().begin(), paths_.prices().end()};
  }

  // Epsilon scaling. Nothing if the prices never settle, as when there is no plan.
  std::optional<std::vector<double>> auction_prices() {
    Auction auction({WorkVector<double>(graph_.rows()), -unmatched_cost_},
                    {opening_prices(), has_slack_ ? 0 : -kInfinity}, problem_.supply,
                    problem_.edge_capacity);
    // Small steps would wear out a dense row's candidates one by one.
    double epsilon = spread_ * (!Graph::kLazyEdges ? 0.4 : problem_.supply > 1 ? 0.6 : 2);
    const double fine_enough = spread_ / (Graph::kLazyEdges ? 500 : 2500);
    for (bool first = true, last = false; !last; first = false, epsilon /= 6) {
      last = !first && epsilon < fine_enough;
      // The first phase must find the prices' scale, and each bidder that the last leaves costs a
      // search of much of the graph.
      const double patience = (first ? 3 : last ? 1 : 0.2) * graph_.rows() * bids_for_each_row();
      auction.restart();
      const double reached = auction.run(graph_, epsilon, patience, context_);
      if (reached == kInfinity) return std::nullopt;
      if (first) epsilon = reached;
      if (!has_slack_) continue;
      auction.swap_sides();
      reverse().refresh_all(auction.prices());
      auction.run(reverse(), epsilon, patience, context_);
      auction.swap_sides();
      graph_.refresh_all(auction.prices());
    }
    return std::vector<double>(auction.prices().begin(), auction.prices().end());
  }

  // Starts again from these prices, or from zero.
  bool send_all(const std::vector<double>& prices, int64_t budget) {
    paths_.reset(graph_.rows(), graph_.cols(),
                 problem_.supply > 1 ? problem_.edge_capacity : kUnlimited);
    std::copy(prices.begin(), prices.end(), paths_.prices().begin());
    sinks_.unmatched_cost = unmatched_cost_;
    sinks_.unmatched.assign(graph_.rows(), 0);
    sinks_.residuals.assign(graph_.cols(), problem_.supply);
    const int64_t before = graph_.work();
    next_poll_ = 0;
    for (rows_sent_ = 0; rows_sent_ < graph_.rows(); ++rows_sent_) {
      if (paths_.work() + graph_.work() - before > budget) return false;
      send(graph_, rows_sent_, problem_.supply);
    }
    if (has_slack_) fill_priced_columns();
    return true;
  }

  void send(Graph& graph, int32_t row, int64_t amount) {
    while (amount > 0) {
      const int64_t sent = paths_.augment(graph, sinks_, row, amount);
      if (sent == 0) throw Infeasible();
      amount -= sent;
      if (++searches_ % 256 == 0 || paths_.work() > next_poll_) {
        next_poll_ = paths_.work() + 10000;
        context_.poll();
      }
    }
  }

  // A column with room must have no price. Paths from such columns fill them or bring it down.
  void fill_priced_columns() {
    std::vector<std::pair<int32_t, int64_t>> priced;
    for (int32_t col = 0; col < graph_.cols(); ++col) {
      const int64_t residual = sinks_.residuals[col];
      if (residual > 0 && paths_.prices()[col] > 0) priced.emplace_back(col, residual);
    }
    if (priced.empty()) return;
    paths_.transpose();
    sinks_.unmatched_cost = 0;
    std::swap(sinks_.unmatched, sinks_.residuals);
    reverse().refresh_all(paths_.prices());
    for (const auto& [col, residual] : priced) send(reverse(), col, residual);
    paths_.transpose();
  }

  Graph& reverse() {
    if (!reverse_) reverse_.emplace(graph_.transposed());
    return *reverse_;
  }

  // The median size of the costs that the plan pays.
  double typical_cost() const {
    std::vector<double> sizes;
    for (int32_t row = 0; row < graph_.rows(); row += sample_step()) {
      paths_.plan().by_row().for_each(row, [&](int32_t, int64_t, double cost) {
        if (cost != 0) sizes.push_back(std::abs(cost));
      });
    }
    return median(sizes);
  }

  Graph& graph_;
  std::optional<Graph> reverse_;
  const Transport& problem_;
  Context& context_;
  const bool has_slack_;
  double unmatched_cost_ = kInfinity;
  // Of a typical row: the size of its best cost, how far that lies below the second, and how far
  // the next dozen distinct costs lie apart.
  double best_size_, margin_, spread_;
  bool has_ties_;
  ShortestPaths paths_;
  Sinks sinks_;
  int32_t rows_sent_ = 0;
  int64_t searches_ = 0, next_poll_ = 0;
};

}  // namespace interlign::matching
