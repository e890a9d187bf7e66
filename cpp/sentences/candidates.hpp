// Pairs of single sentences that may be translations, wherever they stand.
#pragma once

#include <vector>

#include "runtime/context.hpp"
#include "sentences/pair.hpp"

namespace interlign::sentences {

struct Candidate {
  int32_t source, target;
  float evidence;
};

// A few for each source sentence, in source order. The work for each sentence is bounded.
std::vector<Candidate> find_candidates(Context& context, const Pair& pair, const Model& model);

// The heaviest chain of convincing candidates that rises on both sides.
std::vector<Candidate> chain_anchors(const std::vector<Candidate>& candidates, const Pair& pair);

}  // namespace interlign::sentences
