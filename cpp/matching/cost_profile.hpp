// The scale of a transport problem's costs, from a sample of its rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "matching/plan.hpp"
#include "matching/transport.hpp"

namespace interlign::matching {

class CostProfile {
 public:
  template <class Graph>
  CostProfile(const Graph& graph, const Transport& problem, Context& context)
      : has_slack(problem.unmatched_cost || graph.rows() < graph.cols()),
        rows_(graph.rows()),
        scale_(scale_of(problem)) {
    if (problem.unmatched_cost) unmatched_cost = scale_ * *problem.unmatched_cost;
    sample_rows(graph);
    if (problem.unmatched_cost && unmatched_cost > 1e4 * spread) {
      limit_unmatched_cost(graph, context);
    }
  }

  // Whether prices of the size of the spread could have rounded away the costs that the plan pays.
  // Huge entries that stand for forbidden edges do that.
  bool dwarfs(const Plan& plan) const {
    std::vector<double> sizes;
    for (int32_t row = 0; row < rows_; row += sample_step()) {
      plan.by_row().for_each(row, [&](int32_t, int64_t, double cost) {
        if (cost != 0) sizes.push_back(std::abs(cost));
      });
    }
    return spread > 1e6 * median(sizes);
  }

  bool has_slack;  // A column may be left with room.
  double unmatched_cost = kInfinity;
  // Of a typical row: the size of its best cost, how far that lies below the second, and how far
  // the next dozen distinct costs lie apart.
  double best_size, margin, spread;
  bool has_ties;

 private:
  static double median(std::vector<double>& values) {
    std::sort(values.begin(), values.end());
    return values.empty() ? 0 : values[values.size() / 2];
  }

  int32_t sample_step() const { return 1 + rows_ / 32; }

  template <class Graph>
  void sample_rows(const Graph& graph) {
    constexpr size_t kBest = 13;
    std::vector<double> spreads, margins, sizes, ties, best;
    for (int32_t row = 0; row < rows_; row += sample_step()) {
      best.clear();
      double limit = unmatched_cost;
      for (const double entry : graph.entries(row)) {
        const double cost = scale_ * entry;
        if (!(cost < limit)) continue;
        const auto place = std::lower_bound(best.begin(), best.end(), cost);
        if (place == best.end() || *place != cost) best.insert(place, cost);
        if (best.size() > kBest) best.pop_back();
        if (best.size() == kBest) limit = best.back();
      }
      if (best.size() < 2) continue;
      const auto is_good = [&](double entry) { return scale_ * entry <= best.back(); };
      ties.push_back(1.0 * std::ranges::count_if(graph.entries(row), is_good) / best.size());
      sizes.push_back(std::abs(best[0]));
      spreads.push_back(best.back() - best[best.size() > 2]);
      margins.push_back(best[1] - best[0]);
    }
    spread = median(spreads);
    margin = median(margins);
    best_size = median(sizes);
    has_ties = median(ties) > 1.5;
  }

  // Above the cost of the longest path, a higher price changes nothing but the rounding errors.
  template <class Graph>
  void limit_unmatched_cost(const Graph& graph, Context& context) {
    double least = kInfinity, most = -kInfinity;
    for (int32_t row = 0; row < rows_; ++row) {
      if (row % 256 == 255) context.poll();
      for (const double entry : graph.entries(row)) {
        if (std::isinf(entry)) continue;
        least = std::min(least, scale_ * entry);
        most = std::max(most, scale_ * entry);
      }
    }
    const double longest = rows_ * (most - least) + std::abs(most);
    if (longest > 0) unmatched_cost = std::min(unmatched_cost, most + longest);
  }

  int32_t rows_;
  double scale_;
};

}  // namespace interlign::matching
