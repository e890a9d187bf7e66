#include "sentences/comparable.hpp"

#include <algorithm>

#include "sentences/features.hpp"

namespace interlign::sentences {
namespace {

// Of the sentences that the network is fitted on, 5% have a partner, and this share a candidate
// for it that scores.
constexpr double kTrainingShare = 0.04;
constexpr int kShareSteps = 5;

}  // namespace

std::vector<Bead> align_comparable(Context& context, const std::vector<Candidate>& candidates,
                                   const DocumentPair& pair, const SentenceModel& model) {
  auto [scored, features] = compute_features(context, candidates, pair, model);
  std::vector<float> log_odds(scored.size());
  nn::Workspace workspace;
  model.network.forward({features.data(), std::ssize(scored), kFeatureCount}, log_odds.data(),
                        workspace);
  for (size_t k = 0; k < scored.size(); ++k) scored[k].evidence = log_odds[k];
  auto chosen = one_to_one(std::move(scored), pair);
  std::ranges::sort(chosen, {}, &Candidate::source);

  // The odds follow this pair's share of partnered sentences, by the EM of Saerens et al. (2002).
  std::vector<Bead> beads(chosen.size());
  const double fewer = std::min(pair[0].size(), pair[1].size());
  double share = kTrainingShare;
  for (int step = 0; step < kShareSteps; ++step) {
    const double prior = share / (1 - share) * (1 - kTrainingShare) / kTrainingShare;
    double expected = 0;
    for (size_t k = 0; k < chosen.size(); ++k) {
      const double score = 1 / (1 + fast_exp(std::min(-chosen[k].evidence, 80.f)) / prior);
      beads[k] = {{chosen[k].source, chosen[k].target}, {1, 1}, static_cast<float>(score)};
      expected += score;
    }
    share = (expected + 1) / (fewer + 1 / kTrainingShare);
  }
  return beads;
}

}  // namespace interlign::sentences
