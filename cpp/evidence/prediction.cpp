#include "evidence/prediction.hpp"

#include <algorithm>

namespace interlign {
namespace {
constexpr float kNegligible = 1e-3f;
}

void Prediction::predict(int64_t document) {
  for (const Term& old : terms()) slots_[old.term] = 0;
  terms_.resize(1);

  const BagsView& bags = direction_.from.bags;
  const float own = direction_.partners[document] < 0 ? 0 : direction_.weights[document];
  explain_partner(document, [&](int64_t k, int64_t edge, float share) {
    const int32_t cause = bags.indices[k], term = direction_.strengths.indices[edge];
    const float support = direction_.support[cause];
    const float strength =
        (direction_.strengths.values[edge] * support - own * share) / (support - own);
    if (strength < kNegligible) return;
    int32_t& slot = slots_[term];
    if (slot == 0) {
      slot = static_cast<int32_t>(terms_.size());
      terms_.push_back({term, std::min(strength, 1.0f), strength, cause, bags.values[k]});
      return;
    }
    Term& expected = terms_[slot];
    expected.strength = std::min(expected.strength + strength, 1.0f);
    if (strength > expected.strongest) {
      expected.strongest = strength;
      expected.cause = cause;
      expected.where = bags.values[k];
    }
  });
}

}  // namespace interlign
