// Finds the few translations among the sentences of comparable documents, in any order.
#pragma once

#include <vector>

#include "sentences/candidates.hpp"

namespace interlign::sentences {

// Pairs of single sentences outside the beads of `taken`, in source order, scored by probability.
std::vector<Bead> align_comparable(Context& context, const std::vector<Candidate>& candidates,
                                   const DocumentPair& pair, const SentenceModel& model,
                                   const std::vector<Bead>& taken = {});

}  // namespace interlign::sentences
