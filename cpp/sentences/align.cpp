#include "sentences/align.hpp"

#include <algorithm>

#include "runtime/rows.hpp"
#include "sentences/comparable.hpp"
#include "sentences/monotone.hpp"

namespace interlign::sentences {
namespace {

constexpr int64_t kSentencesForAllThreads = 2000;
constexpr int32_t kTooFewToAnchor = 12;
constexpr float kSimilarLength = 0.25f;  // The log ratio of two documents' lengths.
constexpr float kSizeWeight = 0.5f;      // Merges are how a path makes related text fit.
constexpr double kMostOutOfOrder = 1.2;  // Convincing pairs in any order, for each on the path.
constexpr float kLeastMoved = 0.5f;      // The score of a pair off the path.

double share_known(const Document& document) {
  double known = 0;
  for (const int32_t term : document.terms) known += 1 - document.miss[term];
  return known / static_cast<double>(document.terms.size() + 1);
}

// Whether most pairs follow on the one before, as where a part of a document is translated.
template <class Item, class Place>
bool is_dense(const std::vector<Item>& pairs, Place place) {
  size_t close = 0;
  for (size_t k = 1; k < pairs.size(); ++k) {
    const Node here = place(pairs[k]), before = place(pairs[k - 1]);
    close += here[0] - before[0] <= 2 && here[1] - before[1] <= 2;
  }
  return close >= kTooFewToAnchor && 4 * close >= 3 * pairs.size();
}

// Saves the lattice where the lexicon would have found more anchors in a translation. Documents of
// a similar length need fewer, since a free translation has few.
bool may_be_monotone(const std::vector<Candidate>& anchors, const DocumentPair& pair,
                     const Config& config) {
  const auto [fewer, more] = std::minmax({pair[0].size(), pair[1].size()});
  const float ratio =
      (pair[0].length(0, pair[0].size()) + 1) / (pair[1].length(0, pair[1].size()) + 1);
  const float least = config.least_anchored / (std::abs(std::log(ratio)) < kSimilarLength ? 2 : 1);
  return more <= kTooFewToAnchor ||
         static_cast<float>(anchors.size()) >= least * static_cast<float>(fewer) ||
         is_dense(anchors, [](const Candidate& c) { return Node{c.source, c.target}; }) ||
         std::min(share_known(pair[0]), share_known(pair[1])) < config.least_known;
}

// A mixture of translations and of beads that share only `rate` times as many terms, fitted by EM.
// Multiplies each score by the chance of the first kind, and gives that kind's share.
double discount_unfaithful(std::vector<Bead>& beads, const DocumentPair& pair,
                           const SentenceModel& model, float rate) {
  std::array predictions{BagPrediction(pair[0], pair[1]), BagPrediction(pair[1], pair[0])};
  std::vector<double> odds_against;
  for (const Bead& bead : beads) {
    const auto length = [&](int side) {
      return log_length(pair[side].length(bead.start[side], bead.end(side)), model);
    };
    float evidence = length_evidence(length(0), length(1));
    if (rate > 0) evidence += kSizeWeight * model.sizes(bead.size[0] - 1, bead.size[1] - 1);
    for (const int side : {0, 1}) {
      BagPrediction& prediction = predictions[side];
      prediction.set(bead.start[side], bead.end(side));
      const auto terms = pair[1 - side].span(bead.start[1 - side], bead.end(1 - side));
      evidence += kEachDirection *
                  (prediction.evidence(terms) - (rate > 0 ? prediction.evidence(terms, rate) : 0));
    }
    odds_against.push_back(fast_exp(std::min(-evidence, 50.f)));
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

// The sentences of each side that the beads hold: all of them, or by their scores.
std::array<double, 2> covered(const std::vector<Bead>& beads, bool by_score) {
  std::array<double, 2> counts{};
  for (const Bead& bead : beads) {
    for (const int side : {0, 1}) counts[side] += (by_score ? bead.score : 1) * bead.size[side];
  }
  return counts;
}

// The share of a document's length that lies in the beads.
float share_held(const std::vector<Bead>& beads, const DocumentPair& pair, int side) {
  float held = 1;
  for (const Bead& bead : beads) held += pair[side].length(bead.start[side], bead.end(side));
  return held / (pair[side].length(0, pair[side].size()) + 1);
}

// The log likelihood ratio of pairs in any order, each of which pays for its place; and how many
// of them beat chance.
std::pair<double, double> unordered_fit(const std::vector<Candidate>& candidates,
                                        const DocumentPair& pair, const Config& config) {
  const double chance = std::log(std::max(pair[0].size(), pair[1].size()));
  std::vector<Candidate> convincing;
  std::ranges::copy_if(candidates, std::back_inserter(convincing),
                       [&](const Candidate& c) { return c.evidence > chance; });
  convincing = one_to_one(std::move(convincing), pair);
  double log_ratio = 0;
  for (const Candidate& c : convincing)
    log_ratio += std::max(config.lexical_weight / kEachDirection * c.evidence - chance, 0.0);
  return {log_ratio, convincing.size()};
}

Alignment align_pair(Context& context, const DocumentPair& pair, const SentenceModel& model,
                     Mode mode) {
  const Config& config = model.config;
  const int32_t n = pair[0].size(), m = pair[1].size();
  if (n == 0 || m == 0) return {{}, mode == Mode::comparable ? kComparable : kPartial};
  const auto candidates = find_candidates(context, pair, model);
  const auto [unordered, convincing] = unordered_fit(candidates, pair, config);
  const auto anchors = chain_anchors(candidates, pair);
  if (mode == Mode::monotone ||
      (mode != Mode::comparable && may_be_monotone(anchors, pair, config))) {
    Path path = align_monotone(context, pair, model, anchors);
    const auto held = covered(path.beads, false);
    const bool is_whole = std::min(share_held(path.beads, pair, 0),
                                   share_held(path.beads, pair, 1)) >= config.whole_coverage;
    // Articles on one subject also share terms in the same order, only fewer. So a path with many
    // gaps must beat related text as well, and be dense or cover much of one document.
    const double translated =
        discount_unfaithful(path.beads, pair, model, is_whole ? 0 : config.related_rate);
    const auto sure = covered(path.beads, true);
    const bool anchored =
        static_cast<float>(anchors.size()) >=
        config.partial_coverage * static_cast<float>(std::min(n, m)) + kTooFewToAnchor;
    const bool plausible =
        (anchored || translated > config.least_translated) &&
        (is_whole || std::max(sure[0] / n, sure[1] / m) >= config.partial_coverage ||
         is_dense(path.beads, [](const Bead& bead) { return bead.start; })) &&
        convincing <= kMostOutOfOrder * std::max(sure[0], sure[1]) + kTooFewToAnchor;
    // Unordered pairs leave their other sentences out for nothing, so the path may too.
    const GapModel& gaps = model.gaps[kPartial];
    const double log_ratio =
        path.log_ratio - gaps.extend[0] * (n - held[0]) - gaps.extend[1] * (m - held[1]);
    if (mode == Mode::monotone ||
        (plausible && log_ratio + config.monotone_log_prior > unordered)) {
      if (mode == Mode::automatic) {
        for (const Bead& moved : align_comparable(context, candidates, pair, model, path.beads)) {
          if (moved.score >= kLeastMoved) path.beads.push_back(moved);
        }
        std::ranges::sort(path.beads, {}, &Bead::start);
      }
      return {std::move(path.beads), static_cast<PairKind>(path.gap_model), log_ratio};
    }
  }
  return {align_comparable(context, candidates, pair, model), kComparable, unordered};
}

}  // namespace

std::vector<Alignment> align(Context& context, const std::array<SentenceBatch, 2>& batches,
                             const SentenceModel& model, Mode mode) {
  const int64_t count = std::ssize(batches[0].documents) - 1;
  const auto is_long = [&](int64_t k) {
    return std::ranges::any_of(batches, [&](const SentenceBatch& side) {
      return side.documents[k + 1] - side.documents[k] > kSentencesForAllThreads;
    });
  };
  std::vector<Alignment> alignments(count);
  PerWorker<PairReader> readers(context, [&] { return PairReader(batches, model); });
  context.parallel_for(count, [&](int64_t k, int worker) {
    Context one_thread;
    if (!is_long(k)) alignments[k] = align_pair(one_thread, readers[worker].read(k), model, mode);
  });
  for (int64_t k = 0; k < count; ++k) {
    if (is_long(k)) alignments[k] = align_pair(context, readers[0].read(k), model, mode);
  }
  return alignments;
}

}  // namespace interlign::sentences
