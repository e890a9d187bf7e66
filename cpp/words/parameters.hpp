// The parameters of IBM Model 1, IBM Model 2 and the HMM, in both directions.
#pragma once

#include <cmath>
#include <vector>

#include "words/pair_table.hpp"

namespace interlign::words {

// The commonest words have jump distributions of their own; the rest share the last one.
inline constexpr int kJumpClasses = 1024;
inline int jump_class(int32_t word) { return std::min(word, kJumpClasses - 1); }

// Model 2 weighs a link by its distance from the diagonal, in this many steps.
inline constexpr int kDiagonals = 32;
inline float relative_position(int position, int size) {
  return (static_cast<float>(position) + 0.5f) / static_cast<float>(size);
}
inline int diagonal(float source_position, float target_position) {
  return static_cast<int>(std::abs(source_position - target_position) * kDiagonals);
}

// association(s, t) = c(s, t) scale(s) scale(t) + (1 - interpolation(s) interpolation(t)) backoff,
// where c is expected links, and the backoff is the next view's association (Witten-Bell).
struct Term {
  float interpolation;  // c / (c + prior)
  float scale;          // sqrt(all links) / (c + prior)
  float share;          // 1 / frequency
};

// The parameters for one language.
struct SideParameters {
  std::array<std::vector<Term>, kViews> terms;
  std::vector<float> null;        // [word]: the odds that it has no link
  std::vector<float> jumps_from;  // [class][jump]: when the other side is emitted
  std::vector<float> jumps_into;  // [class][jump]: when this side is emitted
};

// Both directions share one table of expected links for each view, as they are trained to agree.
struct Parameters {
  std::array<PairTable, kViews> links;
  BothSides<SideParameters> sides;
  std::vector<float> diagonals;
};

}  // namespace interlign::words
