// What tells a translation from a sentence on the same topic, or of the same formula. Those share
// rare words too, but not all along their length, and they have competitors that are as good.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sentences/candidates.hpp"

namespace interlign::sentences {

constexpr int kFeatureCount = 34;

// In the order of the columns. Every feature stays the same if the sides are swapped.
std::vector<std::string> feature_names();

struct CandidateFeatures {
  std::vector<Candidate> candidates;  // Those that have a chance.
  std::vector<float> features;        // [candidate][feature]
};

// Candidates that are not `wanted` only compete.
CandidateFeatures compute_features(Context& context, const std::vector<Candidate>& candidates,
                                   const DocumentPair& pair, const SentenceModel& model,
                                   const std::function<bool(const Candidate&)>& wanted = {});

}  // namespace interlign::sentences
