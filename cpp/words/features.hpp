// The candidate links of a sentence pair, and what a scorer knows about each.
#pragma once

#include <string>

#include "words/posteriors.hpp"

namespace interlign::words {

// A candidate's features are the paper's, the HMM's, ours, its two tokens', and its context in the
// previous stage's probabilities.
inline constexpr int kPaperFeatures = 16;
inline constexpr int kHmmFeatures = 3;
inline constexpr int kProfile = 10;  // What Python knows of each word; see words/unsupervised.py.
inline constexpr int kTokenFeatures = kProfile + kWordClasses + 16;
inline constexpr int kFixedFeatures =
    kPaperFeatures + kHmmFeatures + 4 * kViews + 22 + 2 * kTokenFeatures;
inline constexpr int kFeatures = kFixedFeatures + 51;

// Weights find their columns by these. tests/words/test_features.py defines each.
std::vector<std::string> feature_names();

// What is known of a bitext without labels.
struct BitextStatistics {
  const Parameters* parameters;
  PairTable dice;
  BothSides<std::vector<float>> profiles;  // [word][kProfile]
};

struct Link {
  int32_t source;
  int32_t target;
};

// Scratch space for one thread.
class LinkFeatures {
 public:
  explicit LinkFeatures(const BitextStatistics& statistics)
      : statistics_(statistics), posteriors_(*statistics.parameters) {}

  // Picks the candidates, in row-major order, and describes them. Their surroundings come from the
  // HMM.
  void read(const Bitext& bitext, int64_t index, bool every_link);

  // Describes the surroundings again, from a probability for each candidate.
  void surround(std::span<const float> probabilities);

  const std::vector<Link>& candidates() const { return candidates_; }

  // [candidate][kFeatures]
  const float* values() const { return values_.data(); }

 private:
  // The links of one token.
  struct Line {
    float sum = 0;
    float best = 0;
    float second = 0;
    int best_at = 0;
    // Where the nearest firmly linked tokens before and after it point, and how far off they are.
    BothSides<int> anchor_at{};
    BothSides<int> anchor_distance{};
  };

  void pick_candidates(bool every_link);
  void describe_tokens(int side);
  void describe(Link link, float* values) const;
  void summarise_lines();

  const BitextStatistics& statistics_;
  Posteriors posteriors_;
  SentencePair pair_;
  Directions hmm_, model2_;
  Grid dice_, map_;
  std::vector<Link> candidates_;
  std::vector<float> values_, probabilities_;
  BothSides<std::vector<float>> tokens_, linked_, best_gloss_;
  BothSides<std::vector<Line>> lines_;
};

}  // namespace interlign::words
