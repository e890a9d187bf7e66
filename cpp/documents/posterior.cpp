#include "documents/posterior.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/memory.hpp"

namespace interlign {
namespace {

constexpr int kSweeps = 16;
constexpr size_t kEdgesPerPart = 1 << 16, kMostParts = 8;
constexpr float kLargestEvidence = 30;

// The prior odds of one more pair, if every number of pairs is equally likely.
double prior_odds(double pairs, const EdgeList& edges, double doubted_share) {
  const double most = static_cast<double>(std::min(edges.row_count, edges.col_count));
  pairs = std::min(pairs, most);
  const double doubted = doubted_share * most;
  const double credible = pairs < doubted ? pairs * (1 + pairs / doubted) / 2 : pairs;
  return (credible + 0.5) / ((edges.row_count - pairs + 0.5) * (edges.col_count - pairs + 0.5));
}

// Fixed stretches of whole rows, so that sums do not depend on the number of threads.
std::vector<size_t> cut_into_parts(std::span<const int32_t> rows) {
  const size_t parts = std::min(rows.size() / kEdgesPerPart + 1, kMostParts);
  std::vector<size_t> bounds;
  for (size_t part = 0; part < parts && !rows.empty(); ++part) {
    const int32_t row = rows[rows.size() * part / parts];
    bounds.push_back(std::ranges::lower_bound(rows, row) - rows.begin());
  }
  bounds.push_back(rows.size());
  return bounds;
}

// The chance that a node is free for one edge, given what its edges claim of it.
double free_for(double claim, double all_claims, double prior) {
  return 1 / (1 + prior * std::max(all_claims - claim, 0.0));
}

}  // namespace

std::vector<double> pair_odds(Context& context, const EdgeList& edges,
                              std::span<const float> evidence, double known_pairs,
                              double doubted_share) {
  const std::vector<size_t> bounds = cut_into_parts(edges.rows);
  const int64_t parts = std::ssize(bounds) - 1;
  const auto each_edge = [&](auto&& visit) {
    context.parallel_for(parts, [&](int64_t part, int) {
      for (size_t k = bounds[part]; k < bounds[part + 1]; ++k) visit(k);
    });
  };
  WorkVector<float> ratios(evidence.size());
  std::vector<double> claims(evidence.size());  // Of each edge on its column.
  each_edge([&](size_t k) { ratios[k] = std::exp(std::min(evidence[k], kLargestEvidence)); });
  std::vector<double> totals(edges.col_count);
  std::vector<std::vector<double>> part_totals(parts);

  const double most = static_cast<double>(std::min(edges.row_count, edges.col_count));
  double pairs = known_pairs >= 0 ? known_pairs : most / 2, prior = 0;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    const double earlier = std::exchange(prior, prior_odds(pairs, edges, doubted_share));
    context.parallel_for(parts, [&](int64_t part, int) {
      std::vector<double>& sums = part_totals[part];
      sums.assign(edges.col_count, 0);
      for (size_t first = bounds[part], k = first; first < bounds[part + 1]; first = k) {
        double on_row = 0;
        for (; k < bounds[part + 1] && edges.rows[k] == edges.rows[first]; ++k) {
          on_row += claims[k] = ratios[k] * free_for(claims[k], totals[edges.cols[k]], earlier);
        }
        for (size_t j = first; j < k; ++j) {
          sums[edges.cols[j]] += claims[j] = ratios[j] * free_for(claims[j], on_row, prior);
        }
      }
    });
    double taken = 0;
    for (int64_t col = 0; col < edges.col_count; ++col) {
      totals[col] = 0;
      for (const auto& sums : part_totals) totals[col] += sums[col];
      taken += prior * totals[col] / (1 + prior * totals[col]);
    }
    if (known_pairs < 0) pairs = taken;
  }
  each_edge(
      [&](size_t k) { claims[k] *= prior * free_for(claims[k], totals[edges.cols[k]], prior); });
  return claims;
}

void leading_scores(std::span<const int32_t> nodes, std::span<const float> scores, float floor,
                    MatrixView<float> leaders) {
  std::fill_n(leaders.data, leaders.rows * leaders.cols, floor);
  for (size_t k = 0; k < nodes.size(); ++k) {
    float score = scores[k];
    for (float& leader : std::span(leaders.row(nodes[k]), leaders.cols)) {
      const float lesser = std::min(leader, score);
      leader = std::max(leader, score);
      score = lesser;
    }
  }
}

}  // namespace interlign
