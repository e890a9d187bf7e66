#include "sentences/features.hpp"

#include <algorithm>

#include "runtime/rows.hpp"
#include "sentences/segment.hpp"

namespace interlign::sentences {
namespace {

// These define the features, so the network must be refitted when one changes.
// A candidate with less evidence, or this far behind a competitor, gets no features.
constexpr float kLeastEvidence = -3, kLargestDeficit = 8;
constexpr DiagonalPrior kDiagonal{0.9f, 0.06f, 0.5f};
constexpr float kLargestGain = 20;      // One rare name must not carry a sentence.
constexpr float kLeastGain = 0.5f;      // Of a term that counts as translated.
constexpr float kUsualEvidence = 0.5f;  // Of a term in a translation.
constexpr float kRareShare = 0.003f;    // Of the sentences of its document.
constexpr float kUnknown = 0.9f;        // The chance of a miss.
constexpr float kStrongestCompetitor = 15, kStrongestEvidence = 30;
// The network knows no shorter document and no longer sentence.
constexpr int32_t kFewestSentences = 30;
constexpr float kMostTerms = 100;

constexpr int64_t kCandidatesPerTile = 1024;

// Sums over the terms of one sentence, as the other explains them.
struct TermSums {
  float positional = 0;  // The evidence of pair.hpp under the diagonal prior,
  float negative = 0;    // its negative part,
  float shortfall = 0;   // and how far its worst stretch falls short of a translation's.
  float translated = 0, rare_translated = 0, in_order = 0;
  float missed = 0, rare_missed = 0;  // By their chance of being translated.
  float unknown_missed = 0, numbers_missed = 0;
};

struct Measures {
  std::array<TermSums, 2> sums;
  float evidence = 0, terms = 1, lengths = 0, endings = 0, sentences = 1;
  std::array<float, 2> competitors{};
};

// Calls emit(name, suffix, value) for each feature: the one place that names and orders them.
template <class Emit>
void each_feature(const Measures& m, Emit&& emit) {
  // A longer sentence is described as if it were a sample of kMostTerms of its terms.
  const float root = std::sqrt(std::min(m.terms, kMostTerms)), scale = root / m.terms;
  const auto both = [&](const char* name, float TermSums::* sum) {
    emit(name, "_min", scale * std::min(m.sums[0].*sum, m.sums[1].*sum));
    emit(name, "_max", scale * std::max(m.sums[0].*sum, m.sums[1].*sum));
  };
  both("positional", &TermSums::positional);
  both("negative", &TermSums::negative);
  both("shortfall", &TermSums::shortfall);
  both("translated", &TermSums::translated);
  both("rare_translated", &TermSums::rare_translated);
  both("in_order", &TermSums::in_order);
  both("missed", &TermSums::missed);
  both("rare_missed", &TermSums::rare_missed);
  both("unknown_missed", &TermSums::unknown_missed);
  both("numbers_missed", &TermSums::numbers_missed);
  const float positional = kEachDirection * (m.sums[0].positional + m.sums[1].positional);
  const auto [weaker, stronger] = std::minmax(m.competitors[0], m.competitors[1]);
  emit("evidence", "", std::min(m.evidence, kStrongestEvidence));
  emit("evidence", "_by_root_terms", m.evidence / std::sqrt(m.terms));
  emit("evidence", "_by_terms", m.evidence / m.terms);
  emit("positional", "_by_terms", positional / m.terms);
  emit("positional", "", std::min(positional, kStrongestEvidence));
  emit("lengths", "", m.lengths);
  emit("endings", "", m.endings);
  emit("competitor", "_min", std::min(weaker, kStrongestCompetitor));
  emit("competitor", "_max", std::min(stronger, kStrongestCompetitor));
  emit("margin", "", std::clamp(m.evidence - stronger, 0.f, kStrongestCompetitor));
  emit("deficit", "", std::max(stronger - m.evidence, 0.f));
  emit("root_terms", "", root);
  emit("inverse_root_terms", "", 1 / root);
  emit("log_sentences", "", fast_log(m.sentences));
}

class TermExplainer {
 public:
  TermExplainer(const Document& from, const Document& to)
      : from_(from), to_(to), prediction_(from, to) {}

  TermSums operator()(int32_t i, int32_t j) {
    const auto terms = to_[j];
    links_.assign(terms.size(), BestLink());
    prediction_.each_link(from_[i], terms, kDiagonal,
                          [&](int32_t p, int32_t q, float gain, float prior) {
                            BestLink& link = links_[q];
                            link.total += gain * prior / (1 + gain / kLargestGain);
                            if (gain * prior > link.gain) link = {link.total, gain * prior, p};
                          });

    const float rare_count = kRareShare * static_cast<float>(to_.size()) + 2;
    TermSums sums;
    float shortfall = 0;
    int32_t last = -1;
    for (size_t q = 0; q < terms.size(); ++q) {
      const float miss = to_.miss[terms[q]], evidence = fast_log(miss + links_[q].total);
      const bool is_rare = static_cast<float>(to_.counts[terms[q]]) < rare_count;
      sums.positional += evidence;
      sums.negative += std::min(evidence, 0.f);
      shortfall = std::max(shortfall + kUsualEvidence - evidence, 0.f);
      sums.shortfall = std::max(sums.shortfall, shortfall);
      if (const int32_t place = links_[q].place; place >= 0) {
        sums.translated += 1;
        sums.rare_translated += is_rare;
        sums.in_order += place > last && place <= last + 3;
        last = place;
      } else {
        sums.missed += 1 - miss;
        sums.rare_missed += is_rare ? 1 - miss : 0;
        sums.unknown_missed += miss > kUnknown;
        sums.numbers_missed += to_.is_number[terms[q]];
      }
    }
    return sums;
  }

 private:
  // The gains of all of a term's links, and the strongest with the place of its other end.
  struct BestLink {
    float total = 0, gain = kLeastGain;
    int32_t place = -1;
  };

  const Document &from_, &to_;
  PositionalPrediction prediction_;
  std::vector<BestLink> links_;
};

// The two best candidates of a sentence. An equal one is a copy of the first, and no competitor.
struct TopTwo {
  float first = kLeastEvidence, second = kLeastEvidence;

  void add(float evidence) {
    if (evidence != first) second = std::max(second, std::min(first, evidence));
    first = std::max(first, evidence);
  }
  float competitor_of(float evidence) const { return evidence == first ? second : first; }
};

}  // namespace

std::vector<std::string> feature_names() {
  std::vector<std::string> names;
  each_feature(
      {}, [&](std::string name, const char* suffix, float) { names.push_back(name + suffix); });
  return names;
}

CandidateFeatures compute_features(Context& context, const std::vector<Candidate>& candidates,
                                   const DocumentPair& pair, const SentenceModel& model,
                                   const std::function<bool(const Candidate&)>& wanted) {
  const Document &source = pair[0], &target = pair[1];
  std::vector<TopTwo> of_source(source.size()), of_target(target.size());
  for (const auto& [i, j, evidence] : candidates) {
    of_source[i].add(evidence);
    of_target[j].add(evidence);
  }
  CandidateFeatures out;
  for (const Candidate& c : candidates) {
    const float best = std::max(of_source[c.source].first, of_target[c.target].first);
    if (c.evidence > std::max(kLeastEvidence, best - kLargestDeficit) &&
        !source[c.source].empty() && !target[c.target].empty() && (!wanted || wanted(c)))
      out.candidates.push_back(c);
  }

  out.features.resize(out.candidates.size() * kFeatureCount);
  PerWorker<TermExplainer> forwards(context, [&] { return TermExplainer(source, target); });
  PerWorker<TermExplainer> backwards(context, [&] { return TermExplainer(target, source); });
  context.parallel_tiles(
      std::ssize(out.candidates), kCandidatesPerTile, [&](int64_t begin, int64_t end, int worker) {
        float* feature = out.features.data() + begin * kFeatureCount;
        for (int64_t k = begin; k < end; ++k) {
          const auto [i, j, evidence] = out.candidates[k];
          const Measures measures{
              .sums = {forwards[worker](i, j), backwards[worker](j, i)},
              .evidence = evidence,
              .terms = 0.5f * static_cast<float>(source[i].size() + target[j].size()),
              .lengths = length_evidence(source.lengths[i], target.lengths[j]),
              .endings = model.endings(ending_of(source.shapes[i]), ending_of(target.shapes[j])),
              .sentences =
                  static_cast<float>(std::max({source.size(), target.size(), kFewestSentences})),
              .competitors = {of_source[i].competitor_of(evidence),
                              of_target[j].competitor_of(evidence)}};
          each_feature(measures,
                       [&](const char*, const char*, float value) { *feature++ = value; });
        }
      });
  return out;
}

}  // namespace interlign::sentences
