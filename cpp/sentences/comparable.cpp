#include "sentences/comparable.hpp"

#include <algorithm>
#include <tuple>

#include "sentences/description.hpp"

namespace interlign::sentences {
namespace {

// Of the sentences that the network was fitted on, 5% have a partner, and this share a candidate
// for it that scores.
constexpr double kUsualShare = 0.04;
constexpr int kShareSteps = 5;

float log_odds(const Network& network, const Features& features, std::vector<float>& hidden) {
  hidden.assign(network.bias.begin(), network.bias.end());
  for (int k = 0; k < kFeatures; ++k) {
    const float* weights = network.weights.row(k);
    for (size_t unit = 0; unit < hidden.size(); ++unit) hidden[unit] += features[k] * weights[unit];
  }
  float sum = network.output.back();
  for (size_t unit = 0; unit < hidden.size(); ++unit)
    sum += network.output[unit] * std::max(hidden[unit], 0.f);
  return sum;
}

}  // namespace

std::vector<Candidate> one_to_one(std::vector<Candidate> candidates, const Pair& pair) {
  // Of copies of a sentence, the earliest go together.
  std::ranges::sort(candidates, {},
                    [](const Candidate& c) { return std::tuple(-c.evidence, c.source, c.target); });
  std::vector<Candidate> chosen;
  std::vector<bool> sources(pair[0].size()), targets(pair[1].size());
  for (const Candidate& candidate : candidates) {
    if (sources[candidate.source] || targets[candidate.target]) continue;
    sources[candidate.source] = targets[candidate.target] = true;
    chosen.push_back(candidate);
  }
  return chosen;
}

std::vector<Bead> align_comparable(Context& context, const std::vector<Candidate>& candidates,
                                   const Pair& pair, const Model& model) {
  std::vector<Candidate> scored;
  std::vector<float> hidden;
  for (const auto& [i, j, features] : describe(context, candidates, pair, model))
    scored.push_back({i, j, log_odds(model.network, features, hidden)});
  auto chosen = one_to_one(std::move(scored), pair);
  std::ranges::sort(chosen, {}, &Candidate::source);

  // The more sentences of this pair have a partner, the higher the odds of each: a few EM steps.
  std::vector<Bead> beads(chosen.size());
  const double fewer = std::min(pair[0].size(), pair[1].size());
  double share = kUsualShare;
  for (int step = 0; step < kShareSteps; ++step) {
    const double prior = share / (1 - share) * (1 - kUsualShare) / kUsualShare;
    double expected = 0;
    for (size_t k = 0; k < chosen.size(); ++k) {
      const double score = 1 / (1 + std::exp(-chosen[k].evidence) / prior);
      beads[k] = {chosen[k].source, 1, chosen[k].target, 1, static_cast<float>(score)};
      expected += score;
    }
    share = (expected + 1) / (fewer + 1 / kUsualShare);
  }
  return beads;
}

}  // namespace interlign::sentences
