#include "evidence/compare.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "runtime/rows.hpp"

namespace interlign {
namespace {

constexpr int64_t kDocumentsPerTile = 32;

// Positions count half words.
constexpr float kFirstEnd = 3, kTitleEnd = 8, kOpeningEnd = 50;
constexpr int kAdjacentGap = 8, kNearbyGap = 32;

constexpr float kQuerySoundWeight = 0.3f;  // A word has many sounds.
constexpr int kRunnersUp = 6;
constexpr float kWorthShowing = 0.1f;  // Weaker links are associations, not translations.

using Features = std::array<float, kFeatures>;

float nearness(float distance, float scale) {
  return scale * scale / (scale * scale + distance * distance);
}

float extent(const Side& side, int64_t document) {
  const size_t size = side.terms()[document].size();
  return size == 0 ? 1.0f : position_of(side.occurrences(document)[size - 1]) + 2.0f;
}

// The worth of finding an expected term in a candidate of the given sizes.
class Worth {
 public:
  Worth(const Direction& direction, int64_t document, const float* sizes) {
    // A longer candidate holds more by chance; a shorter one leaves more of the document out.
    for (int i = 0; i < 2; ++i)
      scales_[i] = 1 / std::max(direction.from.sizes(document, i), sizes[i]);
  }

  float operator()(const Prediction::Term& expected) const {
    return quick_log1p(expected.lift * scales_[expected.kind == kSound]);
  }

 private:
  float scales_[2];
};

// Compares one document at a time with all of its candidates.
class Comparer {
 public:
  explicit Comparer(const Direction& direction) : direction_(direction), prediction_(direction) {}

  std::span<const Features> compare(int64_t document, std::span<const int32_t> candidates) {
    for (const int32_t candidate : candidates) {
      const auto bag = direction_.to.terms()[candidate];
      prefetch_list(bag.data(), bag.size());
      prefetch(direction_.to.sizes.row(candidate));
      prefetch(&direction_.to.masses[candidate]);
    }
    document_ = document;
    prediction_.predict(document);
    weigh_own_terms();
    find_matches(candidates);
    results_.clear();
    for (size_t i = 0; i < candidates.size(); ++i) {
      const auto matches = std::span(matches_).subspan(starts_[i], starts_[i + 1] - starts_[i]);
      results_.push_back(scaled(add_up(candidates[i], matches), candidates[i]));
    }
    add_leads();
    return results_;
  }

 private:
  struct Match {
    int32_t slot;
    int32_t entry;  // Of the candidate's bag.
  };

  // What is at stake for a term of the document itself.
  struct Stake {
    float penalty = 0, number = 0, opening = 0, title = 0;
    float information = 0, title_information = 0, repeats = 0;
    float found = 0;  // How far the current candidate has answered it,
    float kept = 0;   // how far in its first few words,
    float worth = 0;  // and what share of its information the best answer is worth.
  };

  void weigh_own_terms() {
    const Side& from = direction_.from;
    const auto bag = from.terms()[document_];
    stakes_.assign(bag.size(), {});
    total_ = {};
    for (size_t entry = 0; entry < bag.size(); ++entry) {
      const uint8_t kind = from.kinds[bag[entry]];
      if (kind == kSound) continue;
      const float rate = std::min(from.rates[bag[entry]], 1.0f);
      const float reliability = std::min(prediction_.reliabilities()[entry], 0.9f);
      const float position = position_of(from.occurrences(document_)[entry]);
      Stake& stake = stakes_[entry];
      stake.penalty = quick_log1p(reliability / (1 - reliability)) * (1 - rate);
      total_.penalty += stake.penalty;
      total_.number += stake.number = kind == kNumber ? stake.penalty : 0;
      total_.opening += stake.opening = stake.penalty * nearness(position, kOpeningEnd);
      total_.information += stake.information = quick_log1p(1 / rate - 1);
      const float early = nearness(position, kTitleEnd);
      total_.title += stake.title = stake.penalty * early;
      total_.title_information += stake.title_information = stake.information * early;
      const float count = count_of(from.occurrences(document_)[entry]);
      total_.repeats += stake.repeats = stake.information * quick_log1p(count - 1);
    }
  }

  void find_matches(std::span<const int32_t> candidates) {
    starts_.assign(1, 0);
    size_t count = 0;
    for (const int32_t candidate : candidates) {
      const auto bag = direction_.to.terms()[candidate];
      prefetch_list(direction_.to.occurrences(candidate), bag.size());
      if (matches_.size() <= count + bag.size()) matches_.resize(2 * (count + bag.size()) + 1);
      Match* const matches = matches_.data();
      for (size_t entry = 0; entry < bag.size(); ++entry) {
        const int32_t slot = prediction_.slot_of(bag[entry]);
        matches[count] = {slot, static_cast<int32_t>(entry)};
        count += slot != 0;
      }
      starts_.push_back(count);
    }
    holders_.assign(prediction_.terms().size() + 1, 0);
    for (const Match& match : std::span(matches_).first(count)) ++holders_[match.slot];
  }

  Features add_up(int64_t candidate, std::span<const Match> matches) {
    const Occurrence* own = direction_.from.occurrences(document_);
    const Occurrence* theirs = direction_.to.occurrences(candidate);
    const Worth worth_of(direction_, document_, direction_.to.sizes.row(candidate));
    const float length = extent(direction_.to, candidate);
    const float stretch = length / extent(direction_.from, document_);
    const float crowd = static_cast<float>(starts_.size());

    Features sums{};
    float last_worth = 0;
    int last_here = 0, last_there = 0;
    for (auto match = matches.begin(); match != matches.end();) {
      // The terms at one position are one word's, and only the best of them counts in full.
      const int here = position_of(theirs[match->entry]);
      float as_word = 0, as_sound = 0, worth = 0;
      int32_t best = match->slot;
      for (; match != matches.end() && position_of(theirs[match->entry]) == here; ++match) {
        const auto& expected = prediction_.at(match->slot);
        const float value = worth_of(expected);
        best = value > worth ? match->slot : best;
        worth = std::max(worth, value);
        if (expected.kind == kSound) {
          as_sound = std::max(as_sound, value);
          sums[kSoundsAll] += value;
        } else {
          as_word = std::max(as_word, value);
          add_term(expected, value, own[expected.cause], theirs[match->entry], sums);
        }
      }

      const int there = position_of(own[prediction_.at(best).cause]);
      const float x = static_cast<float>(here), y = static_cast<float>(there);
      sums[kWords] += as_word;
      sums[kSounds] += as_sound;
      sums[kSoundsOnly] += worth - as_word;
      sums[kStrongest] += worth * worth;
      sums[kUnrivalled] += worth / holders_[best];
      sums[kLocal] += std::min(worth, quick_log1p(crowd / holders_[best] - 1));
      sums[kFirst] += worth * nearness(std::max(x, y), kFirstEnd);
      sums[kTitle] += worth * nearness(x, kTitleEnd) * nearness(y, kTitleEnd);
      sums[kOpening] += worth * nearness(x, kOpeningEnd) * nearness(y, kOpeningEnd);
      sums[kDiagonal] += worth * nearness(x - y * stretch, 12 + 0.05f * length);

      if (worth < 1) continue;
      const int gap = std::max(here - last_here, std::abs(there - last_there));
      const float linked = there != last_there ? std::min(worth, last_worth) : 0;
      sums[kAdjacent] += gap <= kAdjacentGap ? linked : 0;
      sums[kNearby] += gap <= kNearbyGap ? linked : 0;
      last_worth = worth;
      last_here = here;
      last_there = there;
    }
    for (const Match& match : matches) {
      Stake& stake = stakes_[prediction_.at(match.slot).cause];
      stake.found = stake.kept = stake.worth = 0;
    }
    return sums;
  }

  void add_term(const Prediction::Term& expected, float worth, Occurrence own, Occurrence theirs,
                Features& sums) {
    const int own_count = count_of(own), their_count = count_of(theirs);
    sums[kWordsAll] += worth;
    sums[kNumbers] += expected.kind == kNumber ? worth : 0;
    if (own_count > 1 || their_count > 1) {
      const float shared = quick_log1p(std::min(own_count, their_count) - 1.0f);
      sums[kRepeats] += worth * shared;
      sums[kUnevenRepeats] +=
          worth * (quick_log1p(std::max(own_count, their_count) - 1.0f) - shared);
    }
    // A weak translation answers its cause only in part.
    Stake& stake = stakes_[expected.cause];
    const float gain = std::min(1 - stake.found, 5 * expected.strongest);
    stake.found += gain;
    sums[kFound] += gain * stake.penalty;
    sums[kMissedNumbers] += gain * stake.number;
    sums[kFoundOpening] += gain * stake.opening;
    sums[kCovered] += gain * stake.information;

    const auto raise = [](float& level, float to) {
      return to > level ? to - std::exchange(level, to) : 0.0f;
    };
    const float early = nearness(position_of(theirs), 2 * kTitleEnd);
    sums[kTitleKept] +=
        raise(stake.kept, std::min(1.0f, 5 * expected.strongest) * early) * stake.title_information;
    const float answer =
        raise(stake.worth, std::min(1.0f, worth / (0.6f * stake.information + 0.1f)));
    sums[kMissedTitle] += answer * stake.title;
    sums[kMissedRepeats] += answer * stake.repeats;
  }

  // Brings the sums to scales that mean about the same for short and long documents.
  Features scaled(const Features& sums, int64_t candidate) const {
    const float size = std::sqrt(std::sqrt((direction_.from.masses[document_] + 10) *
                                           (direction_.to.masses[candidate] + 10)));
    const auto root = [](float x) { return std::sqrt(std::max(x, 0.0f) + 0.05f); };
    Features out{};
    for (int i = kWords; i <= kUnevenRepeats; ++i) out[i] = root(sums[i] / size);
    for (const int i : {kUnrivalled, kLocal}) out[i] = root(sums[i] / std::sqrt(size)) / 2;
    for (const int i : {kFirst, kTitle, kOpening}) out[i] = root(sums[i]) / 3;
    out[kStrongest] = root(root(sums[kStrongest] / size));
    const float overall = sums[kWords] + sums[kSoundsOnly] + sums[kTitle] + sums[kOpening] +
                          0.5f * sums[kAdjacent] + 0.1f * sums[kSoundsAll];
    out[kOverall] = std::log(overall / size + 0.05f);
    out[kMissed] = quick_log1p(std::max(total_.penalty - sums[kFound], 0.0f)) / 2;
    out[kMissedNumbers] = quick_log1p(std::max(total_.number - sums[kMissedNumbers], 0.0f));
    out[kFound] = 3 * sums[kFound] / (total_.penalty + 1);
    out[kFoundOpening] = 3 * sums[kFoundOpening] / (total_.opening + 1);
    out[kCovered] = 3 * sums[kCovered] / (total_.information + 2);
    out[kTitleKept] = 3 * sums[kTitleKept] / (total_.title_information + 2);
    out[kMissedTitle] = quick_log1p(std::max(total_.title - sums[kMissedTitle], 0.0f));
    out[kMissedRepeats] =
        quick_log1p(std::max(total_.repeats - sums[kMissedRepeats], 0.0f) + 1) / 2;
    return out;
  }

  // Some documents resemble many. What counts is the lead over the other candidates.
  void add_leads() {
    overall_.clear();
    for (const Features& result : results_) overall_.push_back(result[kOverall]);
    std::sort(overall_.begin(), overall_.end(), std::greater());
    const int count = std::min(static_cast<int>(overall_.size()) - 1, kRunnersUp);
    if (count < 1) return;
    const float mean = std::accumulate(&overall_[1], &overall_[1] + count, 0.0f) / count;
    for (Features& result : results_) result[kLead] = 2 * (result[kOverall] - mean);
  }

  const Direction& direction_;
  Prediction prediction_;
  int64_t document_ = 0;
  std::vector<Stake> stakes_;
  Stake total_;
  std::vector<Match> matches_;
  std::vector<size_t> starts_;  // Of each candidate's matches.
  std::vector<float> holders_;  // By slot: the candidates that have the term.
  std::vector<float> overall_;
  std::vector<Features> results_;
};

}  // namespace

Csr<search::QueryTerm> make_queries(Context& context, const Direction& direction,
                                    std::span<const int32_t> documents) {
  PerWorker<Prediction> predictions(context, [&] { return Prediction(direction); });
  return build_rows<search::QueryTerm>(
      context, std::ssize(documents), direction.to.bags.cols, kDocumentsPerTile,
      [&](int64_t row, Csr<search::QueryTerm>& out, int worker) {
        const int32_t document = documents[row];
        const Worth worth_of(direction, document, direction.from.sizes.row(document));
        predictions[worker].predict(document);
        for (const auto& expected : predictions[worker].terms()) {
          const float position = position_of(direction.from.occurrences(document)[expected.cause]);
          const float early = 1 + nearness(position, kOpeningEnd) + nearness(position, kTitleEnd);
          out.indices.push_back(expected.term);
          const float share = expected.kind == kSound ? kQuerySoundWeight : 1;
          out.values.push_back(
              {worth_of(expected) * early * share, std::min(expected.strength, 1.0f)});
        }
      });
}

void compare(Context& context, const Direction& direction, std::span<const int32_t> documents,
             ListsView candidates, MatrixView<int16_t> features) {
  PerWorker<Comparer> comparers(context, [&] { return Comparer(direction); });
  context.parallel_tiles(
      candidates.size(), kDocumentsPerTile, [&](int64_t begin, int64_t end, int worker) {
        int16_t* out = features.row(candidates.offsets[begin]);
        for (int64_t row = begin; row < end; ++row) {
          if (candidates[row].empty()) continue;
          for (const Features& result :
               comparers[worker].compare(documents[row], candidates[row])) {
            for (const float value : result) {
              *out++ = static_cast<int16_t>(std::clamp(value / kFeatureUnit, -16000.0f, 16000.0f));
            }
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
    if (expected.strongest < kWorthShowing) continue;
    support.causes.push_back(direction.from.terms()[document][expected.cause]);
    support.terms.push_back(term);
    support.worths.push_back(worth_of(expected));
  }
  return support;
}

}  // namespace interlign
