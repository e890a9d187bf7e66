#include "sentences/description.hpp"

#include <algorithm>

#include "runtime/rows.hpp"

namespace interlign::sentences {
namespace {

// A candidate with less evidence, or this far behind a rival, gets no second look.
constexpr float kHopeless = -3, kOutrun = 8;
constexpr int64_t kCandidatesPerTile = 1024;

// A term's translation stands near the same relative place, give or take kSway of the sentence.
constexpr float kInPlace = 0.9f, kSway = 0.06f;
constexpr float kLargestGain = 20;      // One rare name must not carry a sentence.
constexpr float kLeastGain = 0.5f;      // Of a term that counts as translated.
constexpr float kUsualEvidence = 0.5f;  // Of a term in a translation.
constexpr float kRareShare = 0.003f;    // Of the sentences of its document.
constexpr float kUnknown = 0.9f;        // The chance of a miss.
constexpr float kStrongestRival = 15, kStrongestEvidence = 30;
// The network knows no shorter document and no longer sentence.
constexpr int32_t kFewestSentences = 30;
constexpr float kMostTerms = 100;

// Sums over the terms of one sentence, as the other explains them.
enum Tally {
  kPlaced,   // The evidence of pair.hpp, with each gain weighted by where the two terms stand,
  kAgainst,  // its negative part,
  kGap,      // and how far its worst stretch falls short of a translation's.
  kTranslated,
  kRareTranslated,
  kInOrder,
  kMissed,  // By their chance of being translated.
  kRareMissed,
  kUnknownMissed,
  kNumbersMissed,
  kTallies
};
using Tallies = std::array<float, kTallies>;

class Explainer {
 public:
  Explainer(const Document& from, const Document& to)
      : from_(from), to_(to), places_(to.miss.size(), -1) {}

  Tallies operator()(int32_t i, int32_t j) {
    const auto terms = to_[j];
    link(i, terms);
    const float rare_count = kRareShare * static_cast<float>(to_.size()) + 2;
    Tallies sums{};
    float gap = 0;
    int32_t last = -1;
    for (size_t q = 0; q < terms.size(); ++q) {
      const float miss = to_.miss[terms[q]], evidence = std::log(miss + takers_[q].gain);
      const bool is_rare = static_cast<float>(to_.counts[terms[q]]) < rare_count;
      sums[kPlaced] += evidence;
      sums[kAgainst] += std::min(evidence, 0.f);
      gap = std::max(gap + kUsualEvidence - evidence, 0.f);
      sums[kGap] = std::max(sums[kGap], gap);
      if (const int32_t giver = takers_[q].giver; giver >= 0) {
        sums[kTranslated] += 1;
        sums[kRareTranslated] += is_rare;
        sums[kInOrder] += giver > last && giver <= last + 3;
        last = giver;
      } else {
        sums[kMissed] += 1 - miss;
        sums[kRareMissed] += is_rare ? 1 - miss : 0;
        sums[kUnknownMissed] += miss > kUnknown;
        sums[kNumbersMissed] += to_.is_number[terms[q]];
      }
    }
    return sums;
  }

 private:
  struct Taker {
    float gain = 0, largest = kLeastGain;
    int32_t giver = -1;  // The place of the term that gives the largest gain.
  };

  void link(int32_t i, std::span<const int32_t> terms) {
    const auto givers = from_[i];
    const auto size = static_cast<float>(givers.size());
    const float stretch = size / static_cast<float>(terms.size());
    const float sway = kSway * size + 0.5f, share = from_.share(i, i + 1);
    const float peak = kInPlace * std::max(1.f, size * std::tanh(0.5f / sway));
    for (int32_t q = 0; q < std::ssize(terms); ++q) places_[terms[q]] = q;
    takers_.assign(terms.size(), Taker());

    const Csr<float>& links = from_.gains;
    for (int32_t p = 0; p < std::ssize(givers); ++p) {
      for (int64_t k = links.offsets[givers[p]]; k < links.offsets[givers[p] + 1]; ++k) {
        const int32_t q = places_[links.indices[k]];
        if (q < 0) continue;
        const float gain = links.values[k] * share;
        const float away = static_cast<float>(p) + 0.5f - (static_cast<float>(q) + 0.5f) * stretch;
        const float placed = gain * (1 - kInPlace + peak * std::exp(-std::abs(away) / sway));
        Taker& taker = takers_[q];
        taker.gain += placed / (1 + gain / kLargestGain);
        if (placed > taker.largest) taker = {taker.gain, placed, p};
      }
    }
    for (const int32_t term : terms) places_[term] = -1;
  }

  const Document &from_, &to_;
  std::vector<int32_t> places_;
  std::vector<Taker> takers_;
};

// The two best candidates of a sentence. An equal one is a copy of the first, and no rival.
struct Leaders {
  float first = kHopeless, second = kHopeless;

  void add(float evidence) {
    if (evidence != first) second = std::max(second, std::min(first, evidence));
    first = std::max(first, evidence);
  }
  float rival_of(float evidence) const { return evidence == first ? second : first; }
};

// All but the tallies. Like those, they stay the same if the sides are swapped.
std::array<float, kFeatures - 2 * kTallies> overall(const Candidate& candidate,
                                                    std::array<float, 2> rivals, float placed,
                                                    const Pair& pair, const Model& model) {
  const Document &source = pair[0], &target = pair[1];
  const auto [i, j, evidence] = candidate;
  const float terms = 0.5f * static_cast<float>(source[i].size() + target[j].size());
  const float root = std::sqrt(std::min(terms, kMostTerms));
  const float lengths = length_evidence(source.lengths[i][0], target.lengths[j][0]);
  const float weaker = std::min(rivals[0], rivals[1]), stronger = std::max(rivals[0], rivals[1]);
  const int32_t sentences = std::max({source.size(), target.size(), kFewestSentences});
  return {std::min(evidence, kStrongestEvidence),
          evidence / std::sqrt(terms),
          evidence / terms,
          placed / terms,
          std::min(placed, kStrongestEvidence),
          lengths,
          model.endings(source.shapes[i], target.shapes[j]),
          std::min(weaker, kStrongestRival),
          std::min(stronger, kStrongestRival),
          std::clamp(evidence - stronger, 0.f, kStrongestRival),
          std::max(stronger - evidence, 0.f),
          root,
          1 / root,
          std::log(static_cast<float>(sentences))};
}

}  // namespace

std::vector<Description> describe(Context& context, const std::vector<Candidate>& candidates,
                                  const Pair& pair, const Model& model) {
  std::vector<Leaders> of_source(pair[0].size()), of_target(pair[1].size());
  for (const auto& [i, j, evidence] : candidates) {
    of_source[i].add(evidence);
    of_target[j].add(evidence);
  }
  std::vector<Candidate> hopeful;
  for (const Candidate& c : candidates) {
    const float best = std::max(of_source[c.source].first, of_target[c.target].first);
    if (c.evidence > std::max(kHopeless, best - kOutrun)) hopeful.push_back(c);
  }

  std::vector<Description> described(hopeful.size());
  PerWorker<Explainer> forwards(context, [&] { return Explainer(pair[0], pair[1]); });
  PerWorker<Explainer> backwards(context, [&] { return Explainer(pair[1], pair[0]); });
  context.parallel_tiles(
      std::ssize(hopeful), kCandidatesPerTile, [&](int64_t begin, int64_t end, int worker) {
        for (int64_t k = begin; k < end; ++k) {
          const auto [i, j, evidence] = hopeful[k];
          const Tallies forward = forwards[worker](i, j), backward = backwards[worker](j, i);
          const float terms = 0.5f * static_cast<float>(pair[0][i].size() + pair[1][j].size());
          // A longer sentence is described as if it were a sample of kMostTerms of its terms.
          const float scale = std::sqrt(std::min(terms, kMostTerms)) / terms;
          described[k] = {i, j, {}};
          float* feature = described[k].features.data();
          for (int tally = 0; tally < kTallies; ++tally) {
            *feature++ = scale * std::min(forward[tally], backward[tally]);
            *feature++ = scale * std::max(forward[tally], backward[tally]);
          }
          const std::array rivals{of_source[i].rival_of(evidence), of_target[j].rival_of(evidence)};
          const float placed = kEachDirection * (forward[kPlaced] + backward[kPlaced]);
          std::ranges::copy(overall(hopeful[k], rivals, placed, pair, model), feature);
        }
      });
  return described;
}

}  // namespace interlign::sentences
