#include "lexicon/prediction.hpp"

#include <algorithm>

namespace interlign {
namespace {
constexpr float kNegligible = 1e-3f;
}

void Prediction::predict(int64_t document) {
  for (const Term& old : terms()) slots_[old.term] = 0;
  terms_.resize(1);

  const auto bag = table_.from.terms()[document];
  // Without these passes, each term would wait for its row twice.
  const CsrView<float>& rows = table_.probabilities;
  for (const int32_t term : bag) prefetch(&rows.offsets[term]);
  for (const int32_t term : bag) {
    prefetch(rows.indices.data() + rows.offsets[term]);
    prefetch(rows.values.data() + rows.offsets[term]);
  }
  reliabilities_.assign(bag.size(), 0);
  const float own = table_.partners[document] < 0 ? 0 : table_.weights[document];
  explain_partner(document, [&](int32_t entry, int64_t edge, float share) {
    float probability = table_.probabilities.values[edge];
    if (own > 0) {
      const float support = table_.support[bag[entry]];
      probability = (probability * support - own * share) / (support - own);
    }
    if (probability < kNegligible) return;
    reliabilities_[entry] += probability;

    const int32_t term = table_.probabilities.indices[edge];
    int32_t& slot = slots_[term];
    if (slot == 0) {
      slot = static_cast<int32_t>(terms_.size());
      terms_.push_back({term, entry, probability, probability, 0, kWord});
      return;
    }
    Term& expected = terms_[slot];
    expected.probability += probability;
    if (probability > expected.strongest) {
      expected.strongest = probability;
      expected.cause = entry;
    }
  });

  for (Term& expected : std::span(terms_).subspan(1)) {
    const float odds = std::max(1 / table_.to.rates[expected.term] - 1, 0.0f);
    expected.lift = std::min(expected.probability, 1.0f) * odds;
    expected.kind = static_cast<TermKind>(table_.to.kinds[expected.term]);
  }
}

}  // namespace interlign
