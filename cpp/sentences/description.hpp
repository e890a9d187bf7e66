// What tells a translation from a sentence on the same topic, or of the same formula. Those share
// rare words too, but not all along their length, and they have rivals that are as good.
#pragma once

#include <vector>

#include "sentences/candidates.hpp"

namespace interlign::sentences {

constexpr int kFeatures = 34;
using Features = std::array<float, kFeatures>;

struct Description {
  int32_t source, target;
  Features features;
};

// Of the candidates that have a chance.
std::vector<Description> describe(Context& context, const std::vector<Candidate>& candidates,
                                  const Pair& pair, const Model& model);

}  // namespace interlign::sentences
