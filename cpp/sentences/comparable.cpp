// With no order to lean on, the danger is a sentence on the same topic. It shares rare words too,
// but not all along its length, and it has rivals that are as good. A logistic model weighs these.
#include "sentences/comparable.hpp"

#include <algorithm>
#include <tuple>

namespace interlign::sentences {
namespace {

constexpr float kHopeless = -3;  // Evidence below this gets no second look.
constexpr int64_t kCandidatesBetweenPolls = 1024;

// A term's translation stands near the same relative place, give or take kSway of the sentence.
constexpr float kInPlace = 0.9f, kSway = 0.06f;
constexpr float kLargestGain = 20;  // One rare name must not carry a sentence.

// Fitted on Europarl (English with Spanish and German), with kUsualShare of the sentences paired.
constexpr float kTermsWeight = 2.0f, kLengthWeight = 0.65f, kEndingWeight = 1.5f;
constexpr float kRivalWeight = -0.5f, kLogSizeWeight = -0.25f, kBias = -1.9f;
constexpr float kStrongestRival = 15;
constexpr int32_t kSmallestSize = 500;  // Shorter documents have recall to spare.
constexpr double kUsualShare = 0.05;

// The evidence of pair.hpp, with each gain weighted by where the two terms stand.
class PlacedEvidence {
 public:
  PlacedEvidence(const Document& from, const Document& to)
      : from_(from), to_(to), places_(to.miss.size(), -1) {}

  float operator()(int32_t i, int32_t j) {
    const auto givers = from_[i], takers = to_[j];
    const auto size = static_cast<float>(givers.size());
    const float stretch = size / static_cast<float>(takers.size());
    const float sway = kSway * size + 0.5f, share = from_.share(i, i + 1);
    const float peak = kInPlace * std::max(1.f, size * std::tanh(0.5f / sway));
    for (int32_t q = 0; q < std::ssize(takers); ++q) places_[takers[q]] = q;
    gains_.assign(takers.size(), 0);

    const Csr<float>& links = from_.gains;
    for (size_t p = 0; p < givers.size(); ++p) {
      for (int64_t k = links.offsets[givers[p]]; k < links.offsets[givers[p] + 1]; ++k) {
        const int32_t q = places_[links.indices[k]];
        if (q < 0) continue;
        const float gain = links.values[k] * share;
        const float away = static_cast<float>(p) + 0.5f - (static_cast<float>(q) + 0.5f) * stretch;
        const float nearness = 1 - kInPlace + peak * std::exp(-std::abs(away) / sway);
        gains_[q] += nearness * gain / (1 + gain / kLargestGain);
      }
    }
    LogProduct ratio;
    for (size_t q = 0; q < takers.size(); ++q) {
      ratio.multiply(to_.miss[takers[q]] + gains_[q]);
      places_[takers[q]] = -1;
    }
    return ratio.log();
  }

 private:
  const Document &from_, &to_;
  std::vector<int32_t> places_;
  std::vector<float> gains_;
};

// The two best candidates of a sentence. An equal one is a copy of the first, and no rival.
struct Leaders {
  float first = kHopeless, second = kHopeless;

  void add(float evidence) {
    if (evidence != first) second = std::max(second, std::min(first, evidence));
    first = std::max(first, evidence);
  }
  float rival_of(float evidence) const {
    return std::min(evidence == first ? second : first, kStrongestRival);
  }
};

// The hopeful candidates, with log odds in place of their evidence.
std::vector<Candidate> with_log_odds(Context& context, std::vector<Candidate> candidates,
                                     const Pair& pair, const Model& model) {
  const Document &source = pair[0], &target = pair[1];
  std::erase_if(candidates, [](const Candidate& c) { return c.evidence <= kHopeless; });
  std::vector<Leaders> of_source(source.size()), of_target(target.size());
  for (const auto& [i, j, evidence] : candidates) {
    of_source[i].add(evidence);
    of_target[j].add(evidence);
  }
  PlacedEvidence forward(source, target), backward(target, source);
  const auto log_size =
      static_cast<float>(std::log(std::max({source.size(), target.size(), kSmallestSize})));
  for (int64_t k = 0; k < std::ssize(candidates); ++k) {
    if (k % kCandidatesBetweenPolls == 0) context.poll();
    auto& [i, j, evidence] = candidates[k];
    const float terms = 0.5f * static_cast<float>(source[i].size() + target[j].size());
    const float rival = 0.5f * (of_source[i].rival_of(evidence) + of_target[j].rival_of(evidence));
    evidence = kTermsWeight * kEachDirection * (forward(i, j) + backward(j, i)) / std::sqrt(terms) +
               kLengthWeight * length_evidence(source.lengths[i][0], target.lengths[j][0]) +
               kEndingWeight * model.endings(source.shapes[i], target.shapes[j]) +
               kRivalWeight * rival + kLogSizeWeight * log_size + kBias;
  }
  return candidates;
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
  auto chosen = one_to_one(with_log_odds(context, candidates, pair, model), pair);
  std::ranges::sort(chosen, {}, &Candidate::source);

  // The more sentences of this pair have a partner, the higher the odds of each: a few EM steps.
  std::vector<Bead> beads(chosen.size());
  const double fewer = std::min(pair[0].size(), pair[1].size());
  double share = kUsualShare;
  for (int step = 0; step < 3; ++step) {
    const double prior = std::sqrt(share / (1 - share) / kUsualShare);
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
