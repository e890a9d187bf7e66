// The steps of solving a transport problem on a sparse matrix.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "matching/auction.hpp"
#include "matching/bidirectional_paths.hpp"
#include "matching/cost_profile.hpp"
#include "matching/sinkhorn.hpp"
#include "matching/sparse_graph.hpp"
#include "matching/transport.hpp"

namespace interlign::matching {

template <class T>
class SparseSolver {
 public:
  SparseSolver(CsrView<T> costs, const Transport& problem, Context& context)
      : graph_(costs, scale_of(problem), context),
        problem_(problem),
        context_(context),
        profile_(graph_, problem, context),
        paths_(context) {}

  // Most problems need only short paths. The others get their prices from Sinkhorn's scaling first,
  // or from an auction if flow must travel far, as between points in a plane.
  Csr<int64_t> solve() {
    const std::vector<double> zeros(graph_.cols());
    if (profile_.spread > 0) {
      start(zeros, profile_.unmatched_cost, profile_.spread / 4, 0);
      if (send_all(kShortPaths)) return paths_.plan().amounts();
      if (solve_from_estimates() && !profile_.dwarfs(paths_.plan())) {
        return paths_.plan().amounts();
      }
    }
    start(zeros, profile_.unmatched_cost, kInfinity, 0);
    send_all(kToTheEnd);
    return paths_.plan().amounts();
  }

 private:
  enum Persistence { kShortPaths, kUntilStalled, kToTheEnd };

  double max_noise() const { return 0x1p-44 * profile_.spread; }

  // The highest of the rows' least costs, of those that beat staying unmatched.
  double worst_best_cost() const {
    const std::vector<double> zeros(graph_.cols());
    double worst = -kInfinity;
    for (int32_t row = 0; row < graph_.rows(); ++row) {
      const double least = graph_.least_value(row, zeros, kInfinity);
      if (least < profile_.unmatched_cost) worst = std::max(worst, least);
    }
    return worst;
  }

  bool solve_from_estimates() {
    // Prices move by a few times the first temperature, so a very high unmatched cost is put off.
    double unmatched_cost = profile_.unmatched_cost, heat = profile_.spread / 2;
    if (problem_.unmatched_cost) {
      const double worst = worst_best_cost();
      unmatched_cost = std::min(unmatched_cost, worst + 24 * profile_.spread);
      heat = std::max(heat, (unmatched_cost - worst) / 8);
    }
    const auto [prices, temperature, has_lagged] = [&] {
      const double capacity = 1.0 * problem_.edge_capacity / problem_.supply;
      Sinkhorn sinkhorn(graph_, reverse(), capacity, unmatched_cost, profile_.has_slack, context_);
      const double last = sinkhorn.anneal(heat);
      return std::tuple(sinkhorn.prices(), last, sinkhorn.has_lagged());
    }();
    const bool is_put_off = unmatched_cost < profile_.unmatched_cost;
    const bool may_be_far = has_lagged || (is_put_off && !profile_.has_ties);
    const Persistence if_far = can_auction(problem_, profile_) ? kUntilStalled : kToTheEnd;
    start(prices, unmatched_cost, 4 * temperature, max_noise());
    if (send_all(may_be_far ? if_far : kToTheEnd)) {
      residuals_.unmatched_cost = profile_.unmatched_cost;
      if (!is_put_off || send_all(if_far)) return true;
    }
    return solve_by_auction(prices);
  }

  bool solve_by_auction(const std::vector<double>& opening) {
    const auto prices = auction_prices(
        graph_, [&]() -> SparseGraph<T>& { return reverse(); }, problem_, profile_, opening,
        0.4 * profile_.spread, context_);
    if (!prices) return false;
    start(*prices, profile_.unmatched_cost, profile_.spread / 100, max_noise());
    return send_all(kToTheEnd);
  }

  void start(const std::vector<double>& prices, double unmatched_cost, double horizon,
             double max_noise) {
    horizon_ = horizon;
    paths_.reset(graph_.rows(), graph_.cols(), binding_capacity(problem_), max_noise);
    std::ranges::copy(prices, paths_.prices().begin());
    residuals_.unmatched_cost = unmatched_cost;
    residuals_.rows.assign(graph_.rows(), problem_.supply);
    residuals_.cols.assign(graph_.cols(), problem_.supply);
    context_.parallel_tiles(graph_.rows(), 1 << 14, [&](int64_t begin, int64_t end, int) {
      for (auto row = static_cast<int32_t>(begin); row < end; ++row) {
        const double least = graph_.least_value(row, prices, unmatched_cost);
        if (least == kInfinity) throw Infeasible();
        paths_.row_potential(row) = least;
      }
    });
  }

  // Rounds in which each side searches, with a budget that grows. If they stall, global updates
  // take over for as long as those do better. False if it gives up.
  bool send_all(Persistence persistence) {
    // The unmatched cost of each side; a column with room must have no price.
    const std::array ceilings{residuals_.unmatched_cost, profile_.has_slack ? 0 : kInfinity};
    // Work counts visits to edges.
    const double pass = graph_.edges(0, graph_.rows()) + 1e3;
    const bool is_trial = persistence == kShortPaths;
    const double most_work =
        (4 + 2 * std::ceil(1.0 * problem_.supply / problem_.edge_capacity)) * pass;
    const size_t most_left = is_trial ? 100 + graph_.rows() / 100 : graph_.cols();
    std::array<std::vector<int32_t>, 2> sources;
    double budget = 4 * pass / graph_.rows(), local_rate = 0;
    bool is_global = false, is_minimal = false;
    for (double were = kInfinity;;) {
      const int64_t before = paths_.work();
      for (const int side : {0, 1}) {
        if (were == kInfinity) sources[side] = find_sources();
        const double share = pass / 4 / (sources[side].size() + 1);
        const double limit = is_global ? std::min(budget, share) : budget;
        if (!take_turn(side, sources[side], limit, most_left)) return false;
        if (is_global) {
          const double floor = -ceilings[1 - side];
          if (!is_minimal) paths_.minimize_potentials(graph(side), residuals_, floor);
          is_minimal = true;
          paths_.update_globally(graph(side), residuals_, floor);
        } else {
          budget *= 1.5;
        }
        paths_.transpose();
        residuals_.transpose(ceilings[1 - side]);
      }
      const double left = sources[0].size() + sources[1].size();
      if (left == 0) return true;
      if (is_trial && paths_.work() > most_work) return false;
      const double work = paths_.work() - before + 1.0, rate = (were - left) / work;
      if (is_global) {
        is_global = rate > local_rate;
      } else {
        is_global = left > std::max(16.0, 0.7 * were) && work > pass;
        if (is_global && is_minimal && persistence == kUntilStalled) return false;
        local_rate = rate;
      }
      were = left;
    }
  }

  std::vector<int32_t> find_sources() {
    std::vector<int32_t> sources;
    for (int32_t row = 0; row < std::ssize(residuals_.rows); ++row) {
      if (paths_.is_source(residuals_, row)) sources.push_back(row);
    }
    return sources;
  }

  // Keeps the sources that ran out of budget, or gives false once they are too many. The first has
  // no limit, so that every turn gets somewhere.
  bool take_turn(int side, std::vector<int32_t>& sources, double budget, size_t most_left) {
    size_t left = 0;
    int64_t limit = kUnlimited;
    for (const int32_t row : sources) {
      while (paths_.is_source(residuals_, row)) {
        const int64_t supply = residuals_.rows[row];
        const int64_t sent = paths_.advance(graph(side), residuals_, row, supply, horizon_, limit);
        limit = static_cast<int64_t>(std::min(budget, 1e18));
        if (sent == 0) sources[left++] = row;
        // Nothing changes if the row stays unmatched.
        if ((residuals_.rows[row] -= sent) == supply) break;
      }
      if (left > most_left) return false;
    }
    sources.resize(left);
    return true;
  }

  SparseGraph<T>& graph(int side) { return side == 0 ? graph_ : reverse(); }

  SparseGraph<T>& reverse() {
    if (!reverse_) reverse_.emplace(graph_.transposed());
    return *reverse_;
  }

  SparseGraph<T> graph_;
  std::optional<SparseGraph<T>> reverse_;
  const Transport& problem_;
  Context& context_;
  const CostProfile profile_;
  BidirectionalPaths paths_;
  Residuals residuals_;
  double horizon_ = kInfinity;
};

}  // namespace interlign::matching
