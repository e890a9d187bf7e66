// The inputs of sentence alignment. All weights are natural logarithms of probabilities or of
// their ratios; python/interlign/sentences/learning.py estimates them.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "nn/network.hpp"
#include "runtime/views.hpp"

namespace interlign::sentences {

// One language's sentences, document after document.
struct SentenceBatch {
  ListsView terms;  // Distinct within a sentence, in order of position.
  std::span<const float> lengths;
  std::span<const uint8_t> shapes;     // See segment.hpp.
  std::span<const int64_t> digits;     // How often each of 1 to 9 stands, at 5 bits a digit.
  std::span<const int64_t> documents;  // Each one's first sentence, then the end.
};

struct SideModel {
  CsrView<float> links;              // Row s, column t of the other side: P(s translates t | t).
  std::span<const float> miss;       // By term: the chance that nothing translates it.
  std::span<const float> frequency;  // By term: its share of all occurrences.
  std::span<const uint8_t> is_number;
  // By shape: the log odds ratios of a merge with the next sentence, and of having no partner.
  std::span<const float> join, skip;
};

// Two-piece affine gap weights (Gotoh 1990): lone sentences, and long stretches.
struct GapModel {
  std::array<float, 2> skip, open, extend;  // By side.
  float bead, paired;                       // For each bead, and for each sentence in one.
};

// SentenceConfig in python/interlign/sentences/config.py explains each field.
struct Config {
  float lexical_weight, positional_weight, diagonal_share, diagonal_width, diagonal_slack;
  float length_weight, length_noise, number_conflict, number_subset, number_missing;
  float background_terms, document_prior_beads, least_bead_posterior;
  float least_anchored, least_known, whole_coverage, partial_coverage, related_rate;
  float least_translated, monotone_log_prior;
};

struct SentenceModel {
  std::array<SideModel, 2> sides;
  MatrixView<const float> sizes;       // (a - 1, b - 1): a bead of a source and b target sentences.
  MatrixView<const float> endings;     // For the final marks of two sentences.
  MatrixView<const float> boundaries;  // For the shapes of a bead's last sentences.
  std::array<GapModel, 2> gaps;        // Of a whole translation, and of a partial one.
  float log_length_ratio;              // Of target to source,
  float length_spread;                 // and how far that of long sentences strays from it.
  nn::Network network;                 // Of comparable mode.
  Config config;
};

// Sentences [start[side], start[side] + size[side]) of each side.
struct Bead {
  std::array<int32_t, 2> start, size;
  float score = 0;

  int32_t end(int side) const { return start[side] + size[side]; }
};

}  // namespace interlign::sentences
