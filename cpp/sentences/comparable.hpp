// Finds the few translations among the sentences of comparable documents, in any order.
#pragma once

#include <vector>

#include "sentences/candidates.hpp"

namespace interlign::sentences {

// The best candidate, then the best of those that share no sentence with it, and so on.
std::vector<Candidate> one_to_one(std::vector<Candidate> candidates, const Pair& pair);

// Pairs of single sentences, in source order, scored by probability.
std::vector<Bead> align_comparable(Context& context, const std::vector<Candidate>& candidates,
                                   const Pair& pair, const Model& model);

}  // namespace interlign::sentences
