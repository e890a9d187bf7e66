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

// A few for each sentence of the shorter document, in source order. The work for each is bounded.
std::vector<Candidate> find_candidates(Context& context, const DocumentPair& pair,
                                       const SentenceModel& model);

// Sets the evidence of given candidates.
void score_candidates(Context& context, std::vector<Candidate>& candidates,
                      const DocumentPair& pair, const SentenceModel& model);

// The heaviest chain that rises on both sides, of candidates whose evidence exceeds chance.
std::vector<Candidate> chain_anchors(const std::vector<Candidate>& candidates,
                                     const DocumentPair& pair);

// Competitive linking (Melamed 2000): the best candidate, then the best of those that share no
// sentence with it, and so on.
std::vector<Candidate> one_to_one(std::vector<Candidate> candidates, const DocumentPair& pair);

}  // namespace interlign::sentences
