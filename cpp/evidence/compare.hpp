// Search queries, and the close look at each document's candidates.
#pragma once

#include "evidence/prediction.hpp"
#include "runtime/context.hpp"

namespace interlign {

// Sums over the candidate's words; docs/method.md defines them.
enum Measure {
  kWords,
  kWordsAll,
  kSounds,
  kSoundsAll,
  kSoundsOnly,
  kNumbers,
  kTitle,
  kOpening,
  kDiagonal,
  kRuns,
  kRepeats,
  kTight,
  kMissed,
  kMissedNumbers,
  kMissedOpening,
  kCountGap,
  kCover,
  kSquares,
  kMeasures
};

// For each document, the worth of each term that its partner is expected to hold.
Csr<float> make_queries(Context& context, const Direction& direction,
                        std::span<const int32_t> documents, float sound_weight);

// Fills a row of `measures` for each of each document's candidates. `penalties` gives, by term of
// the candidates' side, the cost of its having no cause in the document.
void compare(Context& context, const Direction& direction, std::span<const float> penalties,
             std::span<const int32_t> documents, ListsView candidates, MatrixView<float> measures);

// The terms of a candidate that a document expects: the cause of each, and its worth.
struct Support {
  std::vector<int32_t> causes, terms;
  std::vector<float> worths;
};
Support find_support(const Direction& direction, int64_t document, int64_t candidate);

}  // namespace interlign
