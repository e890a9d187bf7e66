// Scores candidate links with a stack of small networks, each of which sees the last one's result.
#pragma once

#include "words/features.hpp"

namespace interlign::words {

struct Layer {
  MatrixView<const float> weights;  // [input][output]; outputs are a multiple of kColumnBlock
  std::span<const float> bias;
};

// Rectified layers, then a weighted sum. With no layers it is the paper's linear model.
struct Network {
  std::vector<Layer> layers;
  std::span<const float> output;  // The weights of the sum, then its bias.
  // Learned for the commonest words, and empty without labels. A word's row is added to the first
  // layer, and a pair's cell to the score.
  BothSides<MatrixView<const float>> words;
  MatrixView<const float> word_pairs;
};

// Sentence s has the edges offsets[s] to offsets[s + 1], in row-major order.
struct Edges {
  std::vector<int64_t> offsets{0};
  std::vector<int32_t> sources, targets;
  std::vector<float> values;  // A score for each, or kFeatures features.
};

// The log-odds of each candidate link that scores above `floor`.
Edges score_links(const Statistics& statistics, std::span<const Network> stages, bool every_link,
                  float floor, const Bitext& bitext, Context& context);

// The features that one more stage would see.
Edges describe_links(const Statistics& statistics, std::span<const Network> stages, bool every_link,
                     const Bitext& bitext, Context& context);

}  // namespace interlign::words
