// From the evidence for each candidate pair to the odds that it is in the true matching.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/views.hpp"

namespace interlign {

struct EdgeList {
  std::span<const int32_t> rows, cols;  // In order of row.
  // By row and by column: its block. An edge joins two documents of one block.
  std::span<const int32_t> row_blocks, col_blocks;
};

// Adjusts the estimated number of pairs k among the n documents of a block's smaller side.
struct ShareConfig {
  double doubted = 0;  // A k below doubted * min(n, large) counts for less, down to half.
  double assumed = 0;  // This share of the documents beyond the first `large` is added to k.
  double large = 0;
};

// Belief propagation over matchings in which any document may stay single (Williams and Lau 2014).
// `evidence` is each edge's log likelihood ratio. The prior odds of a pair follow from the number
// of pairs in its block, which is estimated on the way.
std::vector<double> pair_odds(Context& context, const EdgeList& edges,
                              std::span<const float> evidence, ShareConfig config);

// Fills each node's row of `leaders` with its highest scores, best first, but none below `floor`.
void leading_scores(std::span<const int32_t> nodes, std::span<const float> scores, float floor,
                    MatrixView<float> leaders);

}  // namespace interlign
