#include "sentences/align.hpp"

#include <algorithm>

#include "runtime/rows.hpp"
#include "sentences/comparable.hpp"
#include "sentences/monotone.hpp"

namespace interlign::sentences {
namespace {

constexpr int64_t kSentencesForAllThreads = 2000;
// Shares of the shorter document.
constexpr double kLeastAnchored = 0.15, kLeastAligned = 0.5;
constexpr int32_t kTooFewToAnchor = 12;
// If the model expects less of the terms to be translated, a lack of anchors says nothing.
constexpr double kLeastKnown = 0.2;
constexpr float kRelatedRate = 0.5f;      // Of the terms that a translation would share.
constexpr float kSizeWeight = 0.5f;       // Merges are how a path makes related text fit.
constexpr double kLeastTranslated = 0.6;  // Of a path's beads.
constexpr double kMostOutOfOrder = 1.2;   // Convincing pairs in any order, for each on the path.
constexpr double kBenefitOfDoubt = 5;  // A path pays to open its gaps, and unordered pairs do not.

double share_known(const Document& document) {
  double known = 0;
  for (const int32_t term : document.terms) known += 1 - document.miss[term];
  return known / static_cast<double>(document.terms.size() + 1);
}

// Articles on one subject also share terms in the same order, only fewer. Lowers each score by the
// chance that its bead is such a pair, and gives the estimated share of beads that are not.
double discount_related(std::vector<Bead>& beads, const Pair& pair, const Model& model) {
  std::array predictions{Prediction(pair[0], pair[1]), Prediction(pair[1], pair[0])};
  std::vector<double> odds_against;
  for (const Bead& bead : beads) {
    const int32_t begins[] = {bead.source, bead.target};
    const int32_t ends[] = {bead.source + bead.source_size, bead.target + bead.target_size};
    double evidence = length_evidence(pair[0].lengths[ends[0] - 1][bead.source_size - 1],
                                      pair[1].lengths[ends[1] - 1][bead.target_size - 1]) +
                      kSizeWeight * model.sizes(bead.source_size - 1, bead.target_size - 1);
    for (const int side : {0, 1}) {
      Prediction& prediction = predictions[side];
      prediction.set(begins[side], ends[side]);
      for (int32_t other = begins[1 - side]; other < ends[1 - side]; ++other)
        evidence += kEachDirection *
                    (prediction.evidence(other) - prediction.evidence(other, kRelatedRate));
    }
    odds_against.push_back(std::exp(std::min(-evidence, 50.0)));
  }
  double share = 0.5;
  const auto chance = [&](size_t k) { return share / (share + (1 - share) * odds_against[k]); };
  for (int step = 0; step < 5; ++step) {
    double expected = 0;
    for (size_t k = 0; k < beads.size(); ++k) expected += chance(k);
    share = (expected + 0.05) / (static_cast<double>(beads.size()) + 0.1);
  }
  for (size_t k = 0; k < beads.size(); ++k) beads[k].score *= static_cast<float>(chance(k));
  return share;
}

// Whether most pairs follow on the one before, as where a part of a document is translated.
template <class Paired>
bool is_dense(const std::vector<Paired>& pairs) {
  size_t close = 0;
  for (size_t k = 1; k < pairs.size(); ++k) {
    close +=
        pairs[k].source - pairs[k - 1].source <= 2 && pairs[k].target - pairs[k - 1].target <= 2;
  }
  return close >= kTooFewToAnchor && 4 * close >= 3 * pairs.size();
}

// The path must be dense or cover much of one document, and explain the text better than unordered
// pairs do.
bool is_translation(const Path& path, const std::vector<Candidate>& candidates, const Pair& pair) {
  double sources = 0, targets = 0;
  for (const Bead& bead : path.beads) {
    sources += bead.score * bead.source_size;
    targets += bead.score * bead.target_size;
  }
  if (sources < kLeastAligned * pair[0].size() && targets < kLeastAligned * pair[1].size() &&
      !is_dense(path.beads))
    return false;

  const double chance = std::log(std::max(pair[0].size(), pair[1].size()));
  double evidence = 0, convincing = 0;
  for (const Candidate& candidate : one_to_one(candidates, pair)) {
    evidence += std::max(kEachDirectionInPath / kEachDirection * candidate.evidence - chance, 0.0);
    convincing += candidate.evidence > chance;
  }
  if (convincing > kMostOutOfOrder * std::max(sources, targets) + kTooFewToAnchor) return false;
  const double unaligned = pair[0].size() + pair[1].size() - sources - targets;
  return path.evidence + kBenefitOfDoubt > evidence + kGapExtension * unaligned;
}

Alignment align_pair(Context& context, const Pair& pair, const Model& model) {
  const int32_t fewer = std::min(pair[0].size(), pair[1].size());
  if (fewer == 0) return {{}, true};
  const auto candidates = find_candidates(context, pair, model);
  const auto anchors = chain_anchors(candidates, pair);
  if (fewer <= kTooFewToAnchor || static_cast<double>(anchors.size()) >= kLeastAnchored * fewer ||
      is_dense(anchors) || std::min(share_known(pair[0]), share_known(pair[1])) < kLeastKnown) {
    Path path = align_monotone(context, pair, model, anchors);
    const double translated = discount_related(path.beads, pair, model);
    // However free its wording, related text does not match sentence by sentence for this long.
    const bool follows =
        static_cast<double>(anchors.size()) >= kLeastAligned * fewer + kTooFewToAnchor;
    if ((follows || translated > kLeastTranslated) && is_translation(path, candidates, pair))
      return {std::move(path.beads), true};
  }
  return {align_comparable(context, candidates, pair, model), false};
}

}  // namespace

std::vector<Alignment> align(Context& context, const std::array<Texts, 2>& texts,
                             const Model& model) {
  const int64_t count = std::ssize(texts[0].documents) - 1;
  const auto is_long = [&](int64_t k) {
    return std::ranges::any_of(texts, [&](const Texts& side) {
      return side.documents[k + 1] - side.documents[k] > kSentencesForAllThreads;
    });
  };
  std::vector<Alignment> alignments(count);
  PerWorker<PairReader> readers(context, [&] { return PairReader(texts, model); });
  context.parallel_for(count, [&](int64_t k, int worker) {
    Context one_thread;
    if (!is_long(k)) alignments[k] = align_pair(one_thread, readers[worker].read(k), model);
  });
  for (int64_t k = 0; k < count; ++k) {
    if (is_long(k)) alignments[k] = align_pair(context, readers[0].read(k), model);
  }
  return alignments;
}

}  // namespace interlign::sentences
