// Learns translations from document pairs.
#pragma once

#include "lexicon/prediction.hpp"
#include "runtime/context.hpp"

namespace interlign {

// For each word of `from`, the words of `to` that stand in its partners most surprisingly often.
// Values are the share of the word's pairs that hold both, beyond chance.
Csr<float> propose_translations(Context& context, const TranslationTable& table);

// The expectation step: for each edge, how often it accounts for its target; for each term of
// `from`, how often it could have.
struct ExpectedCounts {
  std::vector<float> edges, terms;
};
ExpectedCounts count_translations(Context& context, const TranslationTable& table);

}  // namespace interlign
