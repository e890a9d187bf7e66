#include "evidence/posterior.hpp"

#include <algorithm>
#include <cmath>

namespace interlign {
namespace {

constexpr int kSweeps = 16;
constexpr float kLargestEvidence = 30;

// The prior odds of one more pair, if every number of pairs is equally likely.
double prior_odds(double pairs, const EdgeList& edges, double doubted_share) {
  const double most = static_cast<double>(std::min(edges.row_count, edges.col_count));
  pairs = std::min(pairs, most);
  const double doubted = doubted_share * most;
  const double credible = pairs < doubted ? pairs * (1 + pairs / doubted) / 2 : pairs;
  return (credible + 0.5) / ((edges.row_count - pairs + 0.5) * (edges.col_count - pairs + 0.5));
}

// Given what each edge claims of its node, the chance that the node is free for it.
void share_out(std::span<const int32_t> nodes, const std::vector<double>& ratios, double prior,
               const std::vector<double>& incoming, std::vector<double>& totals,
               std::vector<double>& outgoing) {
  std::fill(totals.begin(), totals.end(), 0.0);
  for (size_t k = 0; k < nodes.size(); ++k) totals[nodes[k]] += ratios[k] * incoming[k];
  for (size_t k = 0; k < nodes.size(); ++k) {
    outgoing[k] = 1 / (1 + prior * std::max(totals[nodes[k]] - ratios[k] * incoming[k], 0.0));
  }
}

}  // namespace

std::vector<double> pair_odds(Context& context, const EdgeList& edges,
                              std::span<const float> evidence, double known_pairs,
                              double doubted_share) {
  const size_t count = evidence.size();
  std::vector<double> ratios(count), row_free(count, 1.0), col_free(count, 1.0);
  for (size_t k = 0; k < count; ++k) ratios[k] = std::exp(std::min(evidence[k], kLargestEvidence));
  std::vector<double> row_totals(edges.row_count), col_totals(edges.col_count);

  const double most = static_cast<double>(std::min(edges.row_count, edges.col_count));
  double pairs = known_pairs >= 0 ? known_pairs : most / 2, prior = 0;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    context.poll();
    prior = prior_odds(pairs, edges, doubted_share);
    share_out(edges.rows, ratios, prior, col_free, row_totals, row_free);
    share_out(edges.cols, ratios, prior, row_free, col_totals, col_free);
    if (known_pairs >= 0) continue;
    pairs = 0;
    for (const double total : col_totals) pairs += prior * total / (1 + prior * total);
  }
  for (size_t k = 0; k < count; ++k) ratios[k] *= prior * row_free[k] * col_free[k];
  return ratios;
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
