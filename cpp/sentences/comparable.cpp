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
                                   const DocumentPair& pair, const SentenceModel& model,
                                   const std::vector<Bead>& taken) {
  std::array unpaired{std::vector(pair[0].size(), true), std::vector(pair[1].size(), true)};
  for (const Bead& bead : taken) {
    for (const int side : {0, 1})
      std::fill_n(unpaired[side].begin() + bead.start[side], bead.size[side], false);
  }
  auto [scored, features] = compute_features(
      context, candidates, pair, model,
      [&](const Candidate& c) { return unpaired[0][c.source] && unpaired[1][c.target]; });
  std::vector<float> log_odds(scored.size());
  nn::Workspace workspace;
  model.network.forward({features.data(), std::ssize(scored), kFeatureCount}, log_odds.data(),
                        workspace);
  for (size_t k = 0; k < scored.size(); ++k) scored[k].evidence = log_odds[k];
  auto chosen = one_to_one(std::move(scored), pair);
  std::ranges::sort(chosen, {}, &Candidate::source);

  // The odds follow this pair's share of partnered sentences, by the EM of Saerens et al. (2002).
  std::vector<Bead> beads(chosen.size());
  const auto fewer = static_cast<double>(
      std::min(std::ranges::count(unpaired[0], true), std::ranges::count(unpaired[1], true)));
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
