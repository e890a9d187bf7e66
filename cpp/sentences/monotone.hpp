// Aligns a translation in time about linear in its length, by following anchors.
#pragma once

#include <vector>

#include "sentences/candidates.hpp"
#include "sentences/lattice.hpp"

namespace interlign::sentences {

Path align_monotone(Context& context, const DocumentPair& pair, const SentenceModel& model,
                    const std::vector<Candidate>& anchors);

}  // namespace interlign::sentences
