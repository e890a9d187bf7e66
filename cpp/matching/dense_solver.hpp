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
        profile_(graph_, problem, context) {}

  // Most problems need only short paths. The others get their prices from an auction first.
  Csr<int64_t> solve() {
    std::vector<double> start = starting_prices();
    graph_.refresh_all(start);
    if (profile_.has_ties && !profile_.has_slack && shuns_many_columns()) {
      graph_.refresh_all(start = column_reduction(graph_.costs(), context_));
    }
    if (can_auction(problem_, profile_)) {
      if (send_all(start, first_budget())) return paths_.plan().amounts();
      if (const auto prices = auction()) {
        const bool is_done = send_all(*prices, last_budget());
        if (!profile_.dwarfs(paths_.plan())) {
          if (is_done) return paths_.plan().amounts();
          return by_whole_rows(is_nearly_square() ? paths_.prices() : std::span<double>());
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

  bool is_nearly_square() const { return graph_.cols() - graph_.rows() <= graph_.rows() / 8; }

  // Only an assignment can go by whole rows, and a wide one loses its prices there.
  int64_t last_budget() const {
    if (!is_assignment(problem_)) return kUnlimited;
    return (is_nearly_square() ? 2 : 16) * int64_t{graph_.rows()} * graph_.cols();
  }

  // A fraction of what an auction would cost. Ties make paths cheap and bidding wars long.
  int64_t first_budget() const {
    const int64_t bids = bids_for_each_row(problem_);
    const int64_t passes = profile_.has_ties    ? 64 * bids
                           : profile_.has_slack ? 16 * bids
                                                : 1 + bids;
    // The auction would read every row again.
    const int64_t rereading =
        has_clear_partners() ? int64_t{graph_.rows()} * graph_.cols() / 16 : 0;
    return rereading + passes * (graph_.known_edges() + graph_.rows()) + 10000;
  }

  bool has_clear_partners() const {
    return !profile_.has_slack && problem_.supply == 1 && profile_.spread > 0 &&
           profile_.margin > profile_.spread;
  }

  // In a flow, or where most rows have a clear partner, the long paths are those to columns that
  // are far from every row. Prices no larger than the costs bring those near, and round nothing
  // away.
  std::vector<double> starting_prices() const {
    if (has_clear_partners() || (!profile_.has_slack && problem_.supply > 1)) {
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

  std::optional<std::vector<double>> auction() {
    std::vector<double> prices(paths_.prices().begin(), paths_.prices().end());
    // Nearly all rows wanted the same few columns, which bids would take long to price.
    if (!profile_.has_slack && rows_sent_ < graph_.rows() / 8) {
      graph_.refresh_all(prices = column_reduction(graph_.costs(), context_));
    }
    // A flow starts from reduced columns, where large steps would only wear out the candidates.
    const double epsilon = profile_.spread * (problem_.supply > 1 ? 0.08 : 2);
    return auction_prices(
        graph_, [&]() -> Graph& { return reverse(); }, problem_, profile_, prices, epsilon,
        context_);
  }

  // Starts again from these prices. False if that takes more than `budget` visits to edges.
  bool send_all(const std::vector<double>& prices, int64_t budget) {
    paths_.reset(graph_.rows(), graph_.cols(), binding_capacity(problem_));
    std::ranges::copy(prices, paths_.prices().begin());
    residuals_.unmatched_cost = profile_.unmatched_cost;
    residuals_.rows.assign(graph_.rows(), 0);
    residuals_.cols.assign(graph_.cols(), problem_.supply);
    const int64_t limit = budget == kUnlimited ? budget : work() + budget;
    for (rows_sent_ = 0; rows_sent_ < graph_.rows(); ++rows_sent_) {
      if (work() > limit) return false;
      send(graph_, rows_sent_, problem_.supply);
    }
    return !profile_.has_slack || fill_priced_columns(limit);
  }

  int64_t work() const { return paths_.work() + graph_.work() + (reverse_ ? reverse_->work() : 0); }

  void send(Graph& graph, int32_t row, int64_t amount) {
    while (amount > 0) {
      paths_.poll(context_);
      const int64_t sent = paths_.augment(graph, residuals_, row, amount);
      if (sent == 0) throw Infeasible();
      amount -= sent;
    }
  }

  // A column with room must have no price. Paths from such columns fill them or bring it down.
  bool fill_priced_columns(int64_t limit) {
    std::vector<std::pair<int32_t, int64_t>> priced;
    for (int32_t col = 0; col < graph_.cols(); ++col) {
      const int64_t residual = residuals_.cols[col];
      if (residual > 0 && paths_.prices()[col] > 0) priced.emplace_back(col, residual);
    }
    if (priced.empty()) return true;
    paths_.transpose();
    residuals_.transpose(0);
    reverse().refresh_all(paths_.prices());
    size_t done = 0;
    for (; done < priced.size() && work() <= limit; ++done) {
      send(reverse(), priced[done].first, priced[done].second);
    }
    paths_.transpose();
    return done == priced.size();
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
  ShortestPaths paths_;
  Residuals residuals_;
  int32_t rows_sent_ = 0;
};

}  // namespace interlign::matching
