#include "evidence/prediction.hpp"

#include <algorithm>

namespace interlign {
namespace {
constexpr float kNegligible = 1e-3f;
}

void Prediction::predict(int64_t document) {
  for (const Term& old : terms()) slots_[old.term] = 0;
  terms_.resize(1);

  const auto bag = direction_.from.terms()[document];
  reliabilities_.assign(bag.size(), 0);
  const float own = direction_.partners[document] < 0 ? 0 : direction_.weights[document];
  explain_partner(document, [&](int32_t entry, int64_t edge, float share) {
    float strength = direction_.strengths.values[edge];
    if (own > 0) {
      const float support = direction_.support[bag[entry]];
      strength = (strength * support - own * share) / (support - own);
    }
    if (strength < kNegligible) return;
    reliabilities_[entry] += strength;

    const int32_t term = direction_.strengths.indices[edge];
    int32_t& slot = slots_[term];
    if (slot == 0) {
      slot = static_cast<int32_t>(terms_.size());
      terms_.push_back({term, entry, strength, strength, 0, kWord});
      return;
    }
    Term& expected = terms_[slot];
    expected.strength += strength;
    if (strength > expected.strongest) {
      expected.strongest = strength;
      expected.cause = entry;
    }
  });

  for (Term& expected : std::span(terms_).subspan(1)) {
    expected.lift = std::min(expected.strength, 1.0f) / direction_.to.rates[expected.term];
    expected.kind = static_cast<TermKind>(direction_.to.kinds[expected.term]);
  }
}

}  // namespace interlign
