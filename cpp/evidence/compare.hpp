// Search queries, and the close look at each document's candidates.
#pragma once

#include "evidence/prediction.hpp"
#include "runtime/context.hpp"
#include "search/search.hpp"

namespace interlign {

// What a candidate shows of a document's prediction. The scorer's weights depend on their order.
enum Feature {
  // The worth of the candidate's expected words, counting...
  kWords,          // each word's best term,
  kWordsAll,       // every term, overlapping phrases too,
  kSounds,         // each word's best sound,
  kSoundsAll,      // every sound,
  kSoundsOnly,     // what a sound adds to the word's term,
  kNumbers,        // numbers,
  kDiagonal,       // words at the same relative place in both,
  kAdjacent,       // words that follow each other closely in both,
  kNearby,         // and less closely,
  kRepeats,        // words that both repeat,
  kUnevenRepeats,  // and that only one does,
  kUnrivalled,     // words divided among the candidates that have them,
  kLocal,          // words by their rarity among the candidates,
  kFirst,          // words at the very start of both,
  kTitle,          // in the first few,
  kOpening,        // in the first few dozen,
  kStrongest,      // and the strongest words most.
  kOverall,        // The logarithm of a fixed blend of these.
  // The rest describe the document more than the pair.
  kLead,           // kOverall over that of the runners-up.
  kMissed,         // The document's reliable terms that the candidate lacks,
  kMissedNumbers,  // and the numbers among them.
  kFound,          // The share of them that it has,
  kFoundOpening,   // and that share in the opening.
  kCovered,        // The share of the document's information that it has,
  kTitleKept,      // and of its first few words' that it has among its own first few.
  kMissedTitle,    // The reliable terms among those first few that it lacks,
  kMissedRepeats,  // and the information in the repeated terms that it lacks.
  kFeatures
};

// Features are stored as multiples of this, to halve the memory of the candidate graph.
constexpr float kFeatureUnit = 1.0f / 512;

// For each document, the terms that its partner is expected to hold.
Csr<search::QueryTerm> make_queries(Context& context, const Direction& direction,
                                    std::span<const int32_t> documents);

// Fills a row of `features` for each of each document's candidates.
void compare(Context& context, const Direction& direction, std::span<const int32_t> documents,
             ListsView candidates, MatrixView<int16_t> features);

// The terms of a candidate that a document expects: the cause of each, and its worth.
struct Support {
  std::vector<int32_t> causes, terms;
  std::vector<float> worths;
};
Support find_support(const Direction& direction, int64_t document, int64_t candidate);

}  // namespace interlign
