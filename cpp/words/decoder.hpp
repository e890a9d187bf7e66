// Quadratic assignment (Lacoste-Julien, Taskar, Klein and Jordan 2006): choose links to maximise
// their scores, less the costs of fertility, plus bonuses for pairs of neighbouring
// links.
#pragma once

#include <utility>
#include <vector>

#include "runtime/context.hpp"
#include "words/bitext.hpp"

namespace interlign::words {

// How a link (i, j) stands to the second link of a pair.
enum Pattern {
  kMonotonePair,  // (i + 1, j + 1)
  kInvertedPair,  // (i + 1, j - 1)
  kOneToTwo,      // (i, j + 1)
  kTwoToOne,      // (i + 1, j)
  kPatterns
};

// Sentence s has the edges offsets[s] to offsets[s + 1], in row-major order.
struct EdgeView {
  std::span<const int64_t> offsets;
  std::span<const int32_t> sources, targets;
};

struct EdgePair {
  int32_t first, second, pattern;
};

// Every pair of neighbouring edges, with edges numbered through the whole bitext.
std::vector<EdgePair> neighbouring_edges(const EdgeView& edges);

// A row for each word of one side.
struct WordPotentials {
  MatrixView<const float>
      fertility_costs;  // Of its second link, its third and so on; they must not fall.
  // A pair gets those of its first link's two words; not negative.
  MatrixView<const float> bonuses;
};

// Whether each edge is chosen. Starts from the best choice without bonuses, a min-cost flow, and
// improves it by chains of flips in the manner of Kernighan and Lin.
std::vector<uint8_t> decode(const Bitext& bitext, const EdgeView& edges,
                            std::span<const float> scores, const BothSides<WordPotentials>& terms,
                            Context& context);

}  // namespace interlign::words
