#include "evidence/compare.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/rows.hpp"

namespace interlign {
namespace {

constexpr int64_t kDocumentsPerTile = 32;

// Positions count half words.
constexpr float kTitleEnd = 8, kOpeningEnd = 50;
constexpr int kRunGap = 8;

float nearness(float distance, float scale) {
  return scale * scale / (scale * scale + distance * distance);
}

float extent(const BagsView& bags, int64_t row) {
  const bool empty = bags.offsets[row] == bags.offsets[row + 1];
  return empty ? 1.0f : position_of(bags.values[bags.offsets[row + 1] - 1]) + 2.0f;
}

// The worth of finding an expected term in one candidate.
class Worth {
 public:
  Worth(const Direction& direction, int64_t document, const float* sizes) : to_(direction.to) {
    // A longer candidate holds more by chance; a shorter one leaves more of the document out.
    for (int i = 0; i < 2; ++i) sizes_[i] = std::max(direction.from.sizes(document, i), sizes[i]);
  }

  float operator()(const Prediction::Term& expected) const {
    const float chance = to_.rates[expected.term] * sizes_[to_.kinds[expected.term] == kSound];
    return quick_log1p(expected.strength / chance);
  }

 private:
  const Side& to_;
  float sizes_[2];
};

void measure(const Direction& direction, const Prediction& prediction,
             std::span<const float> penalties, int64_t document, int64_t candidate,
             std::vector<int32_t>& found, float* out) {
  const Side& to = direction.to;
  const auto terms = to.terms()[candidate];
  const Occurrence* occurrences = to.bags.values.data() + to.bags.offsets[candidate];
  const Worth worth_of(direction, document, to.sizes.row(candidate));
  const float length = extent(to.bags, candidate);
  const float stretch = length / extent(direction.from.bags, document);

  if (found.size() <= terms.size()) found.resize(terms.size() + 1);
  size_t count = 0;
  for (size_t k = 0; k < terms.size(); ++k) {
    found[count] = static_cast<int32_t>(k);
    count += prediction.slot_of(terms[k]) != 0;
  }

  float sums[kMeasures] = {};
  float last_worth = 0;
  int last_here = -kRunGap - 1, last_there = 0;
  for (size_t next = 0; next < count;) {
    // The terms at one position are one word's, and only the best of them counts in full.
    const int here = position_of(occurrences[found[next]]);
    float as_word = 0, as_sound = 0, worth = 0;
    int there = 0;
    for (; next < count && position_of(occurrences[found[next]]) == here; ++next) {
      const int32_t term = terms[found[next]];
      const auto& expected = prediction.at(prediction.slot_of(term));
      const float value = worth_of(expected);
      if (value > worth) worth = value, there = position_of(expected.where);
      if (to.kinds[term] == kSound) {
        as_sound = std::max(as_sound, value);
        sums[kSoundsAll] += value;
        continue;
      }
      as_word = std::max(as_word, value);
      sums[kWordsAll] += value;
      const float covered = penalties[term] * std::min(1.0f, 4 * expected.strength);
      sums[kMissed] += covered;
      sums[kMissedOpening] += covered * nearness(here, kOpeningEnd);
      if (to.kinds[term] == kNumber) sums[kNumbers] += value, sums[kMissedNumbers] += covered;
      sums[kCover] +=
          -std::log(std::min(to.rates[term], 1.0f)) * std::min(1.0f, 4 * expected.strength);
      const auto [fewer, more] =
          std::minmax({count_of(occurrences[found[next]]), count_of(expected.where)});
      if (more > 1) {
        const float shared = quick_log1p(fewer - 1.0f);
        sums[kRepeats] += value * shared;
        sums[kCountGap] += value * (quick_log1p(more - 1.0f) - shared);
      }
    }
    sums[kWords] += as_word;
    sums[kSounds] += as_sound;
    sums[kSoundsOnly] += worth - as_word;
    sums[kSquares] += worth * worth;
    sums[kTitle] += worth * nearness(here, kTitleEnd) * nearness(there, kTitleEnd);
    sums[kOpening] += worth * nearness(here, kOpeningEnd) * nearness(there, kOpeningEnd);
    sums[kDiagonal] += worth * nearness(here - there * stretch, 12 + 0.05f * length);
    if (worth < 1) continue;
    if (here - last_here <= kRunGap && there != last_there &&
        std::abs(there - last_there) <= kRunGap) {
      sums[kRuns] += std::min(worth, last_worth);
    }
    if (here - last_here <= 4 * kRunGap && there != last_there &&
        std::abs(there - last_there) <= 4 * kRunGap) {
      sums[kTight] += std::min(worth, last_worth);
    }
    last_worth = worth, last_here = here, last_there = there;
  }
  std::copy_n(sums, kMeasures, out);
}

}  // namespace

Csr<float> make_queries(Context& context, const Direction& direction,
                        std::span<const int32_t> documents, float sound_weight) {
  PerWorker<Prediction> predictions(context, [&] { return Prediction(direction); });
  return build_rows<float>(
      context, std::ssize(documents), direction.to.bags.cols, kDocumentsPerTile,
      [&](int64_t row, Csr<float>& out, int worker) {
        const int32_t document = documents[row];
        const Worth worth_of(direction, document, direction.from.sizes.row(document));
        predictions[worker].predict(document);
        for (const auto& expected : predictions[worker].terms()) {
          const float weight = direction.to.kinds[expected.term] == kSound ? sound_weight : 1;
          const float early = 1 + nearness(position_of(expected.where), kOpeningEnd);
          out.indices.push_back(expected.term);
          out.values.push_back(worth_of(expected) * weight * early);
        }
      });
}

void compare(Context& context, const Direction& direction, std::span<const float> penalties,
             std::span<const int32_t> documents, ListsView candidates, MatrixView<float> measures) {
  PerWorker<Prediction> predictions(context, [&] { return Prediction(direction); });
  context.parallel_tiles(candidates.size(), kDocumentsPerTile,
                         [&](int64_t begin, int64_t end, int worker) {
                           std::vector<int32_t> found;
                           for (int64_t row = begin; row < end; ++row) {
                             if (candidates[row].empty()) continue;
                             for (const int32_t candidate : candidates[row]) {
                               prefetch(direction.to.terms()[candidate].data());
                             }
                             predictions[worker].predict(documents[row]);
                             int64_t edge = candidates.offsets[row];
                             for (const int32_t candidate : candidates[row]) {
                               measure(direction, predictions[worker], penalties, documents[row],
                                       candidate, found, measures.row(edge++));
                             }
                           }
                         });
}

Support find_support(const Direction& direction, int64_t document, int64_t candidate) {
  Prediction prediction(direction);
  prediction.predict(document);
  const Worth worth_of(direction, document, direction.to.sizes.row(candidate));
  Support support;
  for (const int32_t term : direction.to.terms()[candidate]) {
    if (prediction.slot_of(term) == 0) continue;
    const auto& expected = prediction.at(prediction.slot_of(term));
    support.causes.push_back(expected.cause);
    support.terms.push_back(term);
    support.worths.push_back(worth_of(expected));
  }
  return support;
}

}  // namespace interlign
