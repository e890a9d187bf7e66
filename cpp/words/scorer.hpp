// Scores candidate links with a stack of small networks, each of which sees the last one's result.
#pragma once

#include "nn/network.hpp"
#include "words/features.hpp"

namespace interlign::words {

struct Stage {
  nn::Network network;  // Without hidden layers it is the paper's linear model.
  // Learned for the commonest words, and empty without labels. A word's row is added to the first
  // layer, and a pair's cell to the score.
  BothSides<MatrixView<const float>> words;
  MatrixView<const float> word_pairs;
};

// Sentence s has the edges offsets[s] to offsets[s + 1], in row-major order.
struct WordLinks {
  std::vector<int64_t> offsets{0};
  std::vector<int32_t> sources, targets;
  std::vector<float> values;  // A score for each, or kFeatures features.
};

// The log-odds of each candidate link that scores above `floor`.
WordLinks score_links(const BitextStatistics& statistics, std::span<const Stage> stages,
                      bool every_link, float floor, const Bitext& bitext, Context& context);

// The features that one more stage would see.
WordLinks describe_links(const BitextStatistics& statistics, std::span<const Stage> stages,
                         bool every_link, const Bitext& bitext, Context& context);

}  // namespace interlign::words
