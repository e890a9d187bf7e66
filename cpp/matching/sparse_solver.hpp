// The steps of solving a transport problem on a sparse matrix.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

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
        has_slack_(problem.unmatched_cost || graph_.rows() < graph_.cols()) {}

  // Most problems need only short paths. The others get their prices from Sinkhorn's scaling first.
  Csr<int64_t> solve() {
    const std::vector<double> zeros(graph_.cols());
    if (profile_.spread > 0) {
      start(zeros, profile_.unmatched_cost, profile_.spread / 4);
      if (send_all(true)) return paths_.plan().amounts();
      solve_from_scaling();
      if (!profile_.dwarfs(paths_.plan())) return paths_.plan().amounts();
    }
    start(zeros, profile_.unmatched_cost, kInfinity);
    send_all(false);
    return paths_.plan().amounts();
  }

 private:
  // Scaling moves prices by a few spreads, so a higher unmatched cost is put off until the end.
  void solve_from_scaling() {
    double unmatched_cost = profile_.unmatched_cost;
    if (problem_.unmatched_cost) {
      double worst = -kInfinity;
      for (int32_t row = 0; row < graph_.rows(); ++row) {
        double least = kInfinity;
        for (const double entry : graph_.entries(row)) {
          least = std::min(least, scale_of(problem_) * entry);
        }
        if (least < unmatched_cost) worst = std::max(worst, least);
      }
      unmatched_cost = std::min(unmatched_cost, worst + 24 * profile_.spread);
    }
    const auto [prices, temperature] = [&] {
      const double capacity = 1.0 * problem_.edge_capacity / problem_.supply;
      Sinkhorn sinkhorn(graph_, reverse(), capacity, unmatched_cost, has_slack_, context_);
      const double last = sinkhorn.anneal(profile_.spread * 0.5);
      return std::pair(sinkhorn.prices(), last);
    }();
    start(prices, unmatched_cost, 4 * temperature);
    send_all(false);
    if (unmatched_cost == profile_.unmatched_cost) return;
    residuals_.unmatched_cost = profile_.unmatched_cost;
    send_all(false);
  }

  void start(const std::vector<double>& prices, double unmatched_cost, double horizon) {
    horizon_ = horizon > 0 ? horizon : kInfinity;
    paths_.reset(graph_.rows(), graph_.cols(), binding_capacity(problem_));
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
  // take over for as long as those do better. False if it may give up and the paths are long.
  bool send_all(bool may_give_up) {
    // The unmatched cost of each side; a column with room must have no price.
    const std::array<double, 2> ceilings{residuals_.unmatched_cost, has_slack_ ? 0 : kInfinity};
    std::array<std::vector<int32_t>, 2> sources;
    const auto count = [&] { return 1.0 * (sources[0].size() + sources[1].size()); };
    // Work counts visits to edges.
    const double pass = graph_.edges(0, graph_.rows()) + 1e3;
    const double needed = std::ceil(1.0 * problem_.supply / problem_.edge_capacity);
    double budget = 4 * pass / graph_.rows(), local_rate = 0;
    bool is_global = false;
    for (bool first = true; first || count() > 0; first = false) {
      const double were = first ? kInfinity : count();
      const int64_t before = paths_.work();
      for (const int side : {0, 1}) {
        if (first) sources[side] = find_sources();
        const double share = pass / 4 / (sources[side].size() + 1);
        const size_t most_left = may_give_up ? 100 + graph_.rows() / 100 : graph_.cols();
        const double limit = is_global ? std::min(budget, share) : budget;
        if (!take_turn(side, sources[side], limit, most_left)) return false;
        if (is_global) paths_.update_globally(graph(side), residuals_, -ceilings[1 - side]);
        if (!is_global) budget *= 1.5;
        paths_.transpose();
        residuals_.transpose(ceilings[1 - side]);
      }
      if (may_give_up && count() > 0 && paths_.work() > (4 + 2 * needed) * pass) return false;
      const double work = paths_.work() - before + 1.0, rate = (were - count()) / work;
      if (!is_global) local_rate = rate;
      const bool has_stalled = count() > std::max(16.0, 0.7 * were) && work > pass;
      is_global = is_global ? rate > local_rate : has_stalled;
    }
    return true;
  }

  bool is_source(int32_t row) {
    return residuals_.rows[row] > 0 && paths_.row_potential(row) < residuals_.unmatched_cost;
  }

  std::vector<int32_t> find_sources() {
    std::vector<int32_t> sources;
    for (int32_t row = 0; row < std::ssize(residuals_.rows); ++row) {
      if (is_source(row)) sources.push_back(row);
    }
    return sources;
  }

  // Keeps the sources that ran out of budget, or gives false once they are too many. The first has
  // no limit, so that every turn gets somewhere.
  bool take_turn(int side, std::vector<int32_t>& sources, double budget, size_t most_left) {
    size_t left = 0;
    int64_t limit = kUnlimited;
    for (const int32_t row : sources) {
      while (is_source(row)) {
        paths_.poll(context_);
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
  const bool has_slack_;
  BidirectionalPaths paths_;
  Residuals residuals_;
  double horizon_ = kInfinity;
};

}  // namespace interlign::matching
