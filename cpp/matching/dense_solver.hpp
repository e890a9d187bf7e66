// The steps of solving a transport problem on the candidates of a dense matrix.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "matching/auction.hpp"
#include "matching/candidate_graph.hpp"
#include "matching/cost_profile.hpp"
#include "matching/jonker_volgenant.hpp"
#include "matching/shortest_paths.hpp"
#include "matching/transport.hpp"

namespace interlign::matching {

template <class T>
class DenseSolver {
 public:
  DenseSolver(DenseCosts<T> costs, const Transport& problem, Context& context)
      : graph_(costs, context),
        problem_(problem),
        context_(context),
        profile_(graph_, problem, context),
        has_slack_(problem.unmatched_cost || costs.rows() < costs.cols()) {}

  // Most problems need only short paths. The others get their prices from an auction first.
  Csr<int64_t> solve() {
    std::vector<double> start = starting_prices();
    graph_.refresh_all(start);
    if (profile_.has_ties && !has_slack_ && shuns_many_columns()) {
      graph_.refresh_all(start = column_reduction(graph_.costs(), context_));
    }
    if (can_auction()) {
      if (send_all(start, first_budget())) return paths_.plan().amounts();
      if (const auto prices = auction_prices()) {
        const bool is_done = send_all(*prices, last_budget());
        if (!profile_.dwarfs(paths_.plan())) {
          if (is_done) return paths_.plan().amounts();
          return by_whole_rows(has_slack_ ? std::span<double>() : paths_.prices());
        }
      }
      graph_.refresh_all(start = std::vector<double>(graph_.cols()));
    }
    return send_all(start, last_budget()) ? paths_.plan().amounts() : by_whole_rows({});
  }

 private:
  using Graph = CandidateGraph<T>;

  // Where candidates do not help, whole rows are the quicker way through the same search.
  Csr<int64_t> by_whole_rows(std::span<const double> prices) {
    return as_plan(jonker_volgenant(graph_.costs(), context_, prices), graph_.cols());
  }

  // Only an assignment can go by whole rows, and only a square one keeps its prices.
  int64_t last_budget() const {
    if (!is_assignment(problem_)) return kUnlimited;
    return (has_slack_ ? 16 : 2) * int64_t{graph_.rows()} * graph_.cols();
  }

  // A row that needs most of its known edges has none to choose between.
  bool can_auction() const {
    return profile_.spread > 0 && problem_.supply / problem_.edge_capacity <= 12;
  }

  // A fraction of what an auction would cost. Ties make paths cheap and bidding wars long.
  int64_t first_budget() const {
    const int64_t bids = bids_for_each_row();
    const int64_t passes = profile_.has_ties ? 64 * bids : has_slack_ ? 16 * bids : 1 + bids;
    // The auction would read every row again.
    const int64_t rereading =
        has_clear_partners() ? int64_t{graph_.rows()} * graph_.cols() / 16 : 0;
    return rereading + passes * (graph_.known_edges() + graph_.rows()) + 10000;
  }

  int64_t bids_for_each_row() const { return problem_.supply == 1 ? 1 : 3; }

  bool has_clear_partners() const {
    return !has_slack_ && problem_.supply == 1 && profile_.spread > 0 &&
           profile_.margin > profile_.spread;
  }

  // In a flow, or where most rows have a clear partner, the long paths are those to columns that
  // are far from every row. Prices no larger than the costs bring those near, and round nothing
  // away.
  std::vector<double> starting_prices() const {
    if (has_clear_partners() || (!has_slack_ && problem_.supply > 1)) {
      return sampled_column_reduction(graph_.costs(), profile_.best_size);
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

  WorkVector<double> opening_prices() {
    // Nearly all rows wanted the same few columns, which bids would take long to price.
    if (!has_slack_ && rows_sent_ < graph_.rows() / 8) {
      const std::vector<double> level = column_reduction(graph_.costs(), context_);
      graph_.refresh_all(level);
      return {level.begin(), level.end()};
    }
    return {paths_.prices().begin(), paths_.prices().end()};
  }

  // Epsilon scaling. Nothing if the prices never settle, as when there is no plan.
  std::optional<std::vector<double>> auction_prices() {
    Auction auction({WorkVector<double>(graph_.rows()), -profile_.unmatched_cost},
                    {opening_prices(), has_slack_ ? 0 : -kInfinity}, problem_.supply,
                    problem_.edge_capacity);
    // Small steps would wear out a row's candidates one by one.
    double epsilon = profile_.spread * (problem_.supply > 1 ? 0.08 : 2);
    for (bool first = true, last = false; !last; first = false, epsilon /= 5) {
      last = !first && epsilon < profile_.spread / 500;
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

  // Starts again from these prices. False if that takes more than `budget` visits to edges.
  bool send_all(const std::vector<double>& prices, int64_t budget) {
    paths_.reset(graph_.rows(), graph_.cols(), binding_capacity(problem_));
    std::ranges::copy(prices, paths_.prices().begin());
    residuals_.unmatched_cost = profile_.unmatched_cost;
    residuals_.rows.assign(graph_.rows(), 0);
    residuals_.cols.assign(graph_.cols(), problem_.supply);
    const int64_t before = graph_.work();
    for (rows_sent_ = 0; rows_sent_ < graph_.rows(); ++rows_sent_) {
      if (paths_.work() + graph_.work() - before > budget) return false;
      send(graph_, rows_sent_, problem_.supply);
    }
    if (has_slack_) fill_priced_columns();
    return true;
  }

  void send(Graph& graph, int32_t row, int64_t amount) {
    while (amount > 0) {
      paths_.poll(context_);
      const int64_t sent = paths_.augment(graph, residuals_, row, amount);
      if (sent == 0) throw Infeasible();
      amount -= sent;
    }
  }

  // A column with room must have no price. Paths from such columns fill them or bring it down.
  void fill_priced_columns() {
    std::vector<std::pair<int32_t, int64_t>> priced;
    for (int32_t col = 0; col < graph_.cols(); ++col) {
      const int64_t residual = residuals_.cols[col];
      if (residual > 0 && paths_.prices()[col] > 0) priced.emplace_back(col, residual);
    }
    if (priced.empty()) return;
    paths_.transpose();
    residuals_.transpose(0);
    reverse().refresh_all(paths_.prices());
    for (const auto& [col, residual] : priced) send(reverse(), col, residual);
    paths_.transpose();
  }

  Graph& reverse() {
    if (!reverse_) reverse_.emplace(graph_.transposed());
    return *reverse_;
  }

  Graph graph_;
  std::optional<Graph> reverse_;
  const Transport& problem_;
  Context& context_;
  const CostProfile profile_;
  const bool has_slack_;
  ShortestPaths paths_;
  Residuals residuals_;
  int32_t rows_sent_ = 0;
};

}  // namespace interlign::matching
