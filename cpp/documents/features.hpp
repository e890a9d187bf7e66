// Search queries, and the features of each document's candidates.
#pragma once

#include <array>

#include "lexicon/prediction.hpp"
#include "runtime/context.hpp"
#include "search/search.hpp"

namespace interlign {

// The features of a candidate, given a document. Weights and tests know them by these names.
// clang-format off
#define INTERLIGN_DOCUMENT_FEATURES(X) \
  X(kWords, words) /* Sums of the matched terms' log likelihood ratios (LLR), over each word's best term, */ \
  X(kWordsAll, words_all) /* every term, overlapping phrases too, */ \
  X(kSounds, sounds) /* each word's best phonetic n-gram, */ \
  X(kSoundsAll, sounds_all) /* every n-gram, */ \
  X(kSoundsOnly, sounds_only) /* what the n-gram adds to the word's term, */ \
  X(kNumbers, numbers) /* numbers, */ \
  X(kDiagonal, diagonal) /* words at the same relative position, */ \
  X(kAdjacent, adjacent) /* words that follow each other closely in both, */ \
  X(kNearby, nearby) /* and less closely, */ \
  X(kRepeats, repeats) /* words that both repeat, */ \
  X(kUnevenRepeats, uneven_repeats) /* and that only one does, */ \
  X(kExclusive, exclusive) /* words divided by the candidates that have them, */ \
  X(kLocalIdf, local_idf) /* words by their IDF among the candidates, */ \
  X(kFirst, first) /* words at the very start of both, */ \
  X(kTitle, title) /* in the first few, */ \
  X(kOpening, opening) /* in the first few dozen, */ \
  X(kSquares, squares) /* and squared. */ \
  X(kInverted, inverted) /* Neighbouring matches whose order is reversed. */ \
  X(kOverall, overall) /* The log of a fixed blend of these. */ \
  X(kLead, lead) /* Directed from here on. Overall less its mean over the runners-up. */ \
  X(kGain, gain) /* The LLR of the terms that it has and its best competitor lacks, */ \
  X(kLoss, loss) /* the reverse, */ \
  X(kContested, contested) /* and of those that it lacks and any competitor has. */ \
  X(kMissed, missed) /* -log P(the candidate lacks what it does of the document's terms), */ \
  X(kMissedNumbers, missed_numbers) /* for numbers alone. */ \
  X(kMissedRarest, missed_rarest) /* The IDF of the rarest number or symbol that it lacks. */ \
  X(kFound, found) /* The share of that penalty which it escapes, */ \
  X(kFoundOpening, found_opening) /* in the opening. */ \
  X(kCovered, covered) /* The share of the document's IDF that it has, */ \
  X(kTitleKept, title_kept) /* and of the first few words' that it has among its own first few. */ \
  X(kMissedTitle, missed_title) /* Missed, for those first few, */ \
  X(kMissedRepeats, missed_repeats) /* and the IDF of the repeated terms that it lacks. */
// clang-format on

#define INTERLIGN_ENUMERATOR(enumerator, name) enumerator,
enum Feature { INTERLIGN_DOCUMENT_FEATURES(INTERLIGN_ENUMERATOR) kFeatures };
#undef INTERLIGN_ENUMERATOR
#define INTERLIGN_NAME(enumerator, name) #name,
inline constexpr std::array kFeatureNames{INTERLIGN_DOCUMENT_FEATURES(INTERLIGN_NAME)};
#undef INTERLIGN_NAME

// Features are stored as multiples of this, to halve the memory of the candidate graph.
constexpr float kFeatureUnit = 1.0f / 512;

// For each document, the terms that its partner is expected to hold.
Csr<search::QueryTerm> make_queries(Context& context, const TranslationTable& table,
                                    std::span<const int32_t> documents);

// Fills a row of `features` for each of each document's candidates.
void compare(Context& context, const TranslationTable& table, std::span<const int32_t> documents,
             ListsView candidates, MatrixView<int16_t> features);

// The terms of a candidate that a document expects: the cause of each, and its llr.
struct Support {
  std::vector<int32_t> causes, terms;
  std::vector<float> llrs;
};
Support find_support(const TranslationTable& table, int64_t document, int64_t candidate);

}  // namespace interlign
