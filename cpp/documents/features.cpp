#include "documents/features.hpp"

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

float extent(const TermBags& side, int64_t document) {
  const size_t size = side.terms()[document].size();
  return size == 0 ? 1.0f : position_of(side.occurrences(document)[size - 1]) + 2.0f;
}

// The llr of finding an expected term in a candidate of the given sizes.
class TermLlr {
 public:
  TermLlr(const TranslationTable& table, int64_t document, const float* sizes) {
    // A longer candidate holds more by chance; a shorter one leaves more of the document out.
    for (int i = 0; i < 2; ++i) scales_[i] = 1 / std::max(table.from.sizes(document, i), sizes[i]);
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
  explicit Comparer(const TranslationTable& table) : table_(table), prediction_(table) {}

  std::span<const Features> compare(int64_t document, std::span<const int32_t> candidates) {
    for (const int32_t candidate : candidates) {
      const auto bag = table_.to.terms()[candidate];
      prefetch_list(bag.data(), bag.size());
      prefetch(table_.to.sizes.row(candidate));
      prefetch(&table_.to.idf_sums[candidate]);
    }
    document_ = document;
    prediction_.predict(document);
    weigh_own_terms();
    find_matches(candidates);
    results_.clear();
    hits_.clear();
    hit_starts_.assign(1, 0);
    for (size_t i = 0; i < candidates.size(); ++i) {
      const auto matches = std::span(matches_).subspan(starts_[i], starts_[i + 1] - starts_[i]);
      results_.push_back(scaled(add_up(candidates[i], matches), candidates[i]));
    }
    add_leads();
    add_contrasts();
    return results_;
  }

 private:
  struct Match {
    int32_t slot;
    int32_t entry;  // Of the candidate's bag.
  };

  // The best LLR with which a candidate answers an entry of the document's bag.
  struct Hit {
    int32_t entry;
    float llr;
  };

  // The weights of one of the own terms in the directed features.
  struct TermState {
    float penalty = 0, number = 0, opening = 0, title = 0;
    float information = 0, title_information = 0, repeats = 0;
    float best = 0;   // The LLR of the current candidate's best answer.
    float found = 0;  // How far the current candidate has answered it,
    float kept = 0;   // how far in its first few words,
    float llr = 0;    // and what share of its information the best answer is llr.
  };

  void weigh_own_terms() {
    const TermBags& from = table_.from;
    const auto bag = from.terms()[document_];
    states_.assign(bag.size(), {});
    total_ = {};
    numbers_.clear();
    for (size_t entry = 0; entry < bag.size(); ++entry) {
      const uint8_t kind = from.kinds[bag[entry]];
      if (kind == kSound) continue;
      const float rate = std::min(from.rates[bag[entry]], 1.0f);
      const float reliability = std::min(prediction_.reliabilities()[entry], 0.9f);
      const float position = position_of(from.occurrences(document_)[entry]);
      TermState& state = states_[entry];
      state.penalty = quick_log1p(reliability / (1 - reliability)) * (1 - rate);
      total_.penalty += state.penalty;
      total_.number += state.number = kind == kNumber ? state.penalty : 0;
      total_.opening += state.opening = state.penalty * nearness(position, kOpeningEnd);
      total_.information += state.information = quick_log1p(1 / rate - 1);
      if (kind == kNumber) numbers_.push_back(static_cast<int32_t>(entry));
      const float early = nearness(position, kTitleEnd);
      total_.title += state.title = state.penalty * early;
      total_.title_information += state.title_information = state.information * early;
      const float count = count_of(from.occurrences(document_)[entry]);
      total_.repeats += state.repeats = state.information * quick_log1p(count - 1);
    }
  }

  void find_matches(std::span<const int32_t> candidates) {
    starts_.assign(1, 0);
    size_t count = 0;
    for (const int32_t candidate : candidates) {
      const auto bag = table_.to.terms()[candidate];
      prefetch_list(table_.to.occurrences(candidate), bag.size());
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
    const Occurrence* own = table_.from.occurrences(document_);
    const Occurrence* theirs = table_.to.occurrences(candidate);
    const TermLlr llr_of(table_, document_, table_.to.sizes.row(candidate));
    const float length = extent(table_.to, candidate);
    const float stretch = length / extent(table_.from, document_);
    const float crowd = static_cast<float>(starts_.size());

    Features sums{};
    float last_llr = 0;
    int last_here = 0, last_there = 0;
    for (auto match = matches.begin(); match != matches.end();) {
      // The terms at one position are one word's, and only the best of them counts in full.
      const int here = position_of(theirs[match->entry]);
      float as_word = 0, as_sound = 0, llr = 0;
      int32_t best = match->slot;
      for (; match != matches.end() && position_of(theirs[match->entry]) == here; ++match) {
        const auto& expected = prediction_.at(match->slot);
        const float value = llr_of(expected);
        best = value > llr ? match->slot : best;
        llr = std::max(llr, value);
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
      sums[kSoundsOnly] += llr - as_word;
      sums[kSquares] += llr * llr;
      sums[kExclusive] += llr / holders_[best];
      sums[kLocalIdf] += std::min(llr, quick_log1p(crowd / holders_[best] - 1));
      sums[kFirst] += llr * nearness(std::max(x, y), kFirstEnd);
      sums[kTitle] += llr * nearness(x, kTitleEnd) * nearness(y, kTitleEnd);
      sums[kOpening] += llr * nearness(x, kOpeningEnd) * nearness(y, kOpeningEnd);
      sums[kDiagonal] += llr * nearness(x - y * stretch, 12 + 0.05f * length);

      if (llr < 1) continue;
      const int gap = std::max(here - last_here, std::abs(there - last_there));
      const float linked = there != last_there ? std::min(llr, last_llr) : 0;
      sums[kInverted] += there < last_there ? linked : 0;
      sums[kAdjacent] += gap <= kAdjacentGap ? linked : 0;
      sums[kNearby] += gap <= kNearbyGap ? linked : 0;
      last_llr = llr;
      last_here = here;
      last_there = there;
    }
    for (const int32_t entry : numbers_) {
      const TermState& state = states_[entry];
      sums[kMissedRarest] = std::max(sums[kMissedRarest], (1 - state.found) * state.information);
    }
    for (const Match& match : matches) {
      TermState& state = states_[prediction_.at(match.slot).cause];
      if (state.best > 0) hits_.push_back({prediction_.at(match.slot).cause, state.best});
      state.found = state.kept = state.llr = state.best = 0;
    }
    hit_starts_.push_back(hits_.size());
    return sums;
  }

  void add_term(const Prediction::Term& expected, float llr, Occurrence own, Occurrence theirs,
                Features& sums) {
    const int own_count = count_of(own), their_count = count_of(theirs);
    sums[kWordsAll] += llr;
    sums[kNumbers] += expected.kind == kNumber ? llr : 0;
    if (own_count > 1 || their_count > 1) {
      const float shared = quick_log1p(std::min(own_count, their_count) - 1.0f);
      sums[kRepeats] += llr * shared;
      sums[kUnevenRepeats] += llr * (quick_log1p(std::max(own_count, their_count) - 1.0f) - shared);
    }
    // A weak translation answers its cause only in part.
    TermState& state = states_[expected.cause];
    const float gain = std::min(1 - state.found, 5 * expected.strongest);
    state.found += gain;
    state.best = std::max(state.best, quick_log1p(expected.lift));
    sums[kFound] += gain * state.penalty;
    sums[kMissedNumbers] += gain * state.number;
    sums[kFoundOpening] += gain * state.opening;
    sums[kCovered] += gain * state.information;

    const auto raise = [](float& level, float to) {
      return to > level ? to - std::exchange(level, to) : 0.0f;
    };
    const float early = nearness(position_of(theirs), 2 * kTitleEnd);
    sums[kTitleKept] +=
        raise(state.kept, std::min(1.0f, 5 * expected.strongest) * early) * state.title_information;
    const float answer = raise(state.llr, std::min(1.0f, llr / (0.6f * state.information + 0.1f)));
    sums[kMissedTitle] += answer * state.title;
    sums[kMissedRepeats] += answer * state.repeats;
  }

  // Brings the sums to scales that mean about the same for short and long documents.
  Features scaled(const Features& sums, int64_t candidate) const {
    const float size = std::sqrt(
        std::sqrt((table_.from.idf_sums[document_] + 10) * (table_.to.idf_sums[candidate] + 10)));
    const auto root = [](float x) { return std::sqrt(std::max(x, 0.0f) + 0.05f); };
    Features out{};
    for (int i = kWords; i <= kUnevenRepeats; ++i) out[i] = root(sums[i] / size);
    for (const int i : {kExclusive, kLocalIdf}) out[i] = root(sums[i] / std::sqrt(size)) / 2;
    for (const int i : {kFirst, kTitle, kOpening}) out[i] = root(sums[i]) / 3;
    out[kInverted] = quick_log1p(4 * sums[kInverted] / std::sqrt(size));
    out[kMissedRarest] = sums[kMissedRarest] / 3;
    out[kSquares] = root(root(sums[kSquares] / size));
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

  // Among documents of one template, only the few terms in which they differ count.
  void add_contrasts() {
    const size_t count = results_.size();
    if (count < 2) return;
    const auto hits = [&](size_t i) {
      return std::span(hits_).subspan(hit_starts_[i], hit_starts_[i + 1] - hit_starts_[i]);
    };
    totals_.assign(count, 0);
    competitor_.assign(states_.size(), 0);
    for (size_t i = 0; i < count; ++i) {
      for (const auto [entry, llr] : hits(i)) {
        totals_[i] += llr;
        competitor_[entry] = std::max(competitor_[entry], llr);
      }
    }
    const float attainable = std::accumulate(competitor_.begin(), competitor_.end(), 0.0f);
    const auto best_but = [&](size_t other) {
      size_t best = other == 0;
      for (size_t i = best + 1; i < count; ++i) {
        if (i != other && results_[i][kOverall] > results_[best][kOverall]) best = i;
      }
      return best;
    };
    const size_t first = best_but(count);
    for (const size_t rival : {first, best_but(first)}) {
      competitor_.assign(states_.size(), 0);
      for (const auto [entry, llr] : hits(rival)) competitor_[entry] = llr;
      for (size_t i = 0; i < count; ++i) {
        if ((i == first) == (rival == first)) continue;
        float common = 0;
        for (const auto [entry, llr] : hits(i)) common += std::min(llr, competitor_[entry]);
        const auto excess = [](float x) { return quick_log1p(std::max(x, 0.0f)) / 2; };
        results_[i][kGain] = excess(totals_[i] - common);
        results_[i][kLoss] = excess(totals_[rival] - common);
        results_[i][kContested] = excess(attainable - totals_[i]);
      }
    }
  }

  const TranslationTable& table_;
  Prediction prediction_;
  int64_t document_ = 0;
  std::vector<TermState> states_;
  TermState total_;
  std::vector<Match> matches_;
  std::vector<size_t> starts_;    // Of each candidate's matches.
  std::vector<float> holders_;    // By slot: the candidates that have the term.
  std::vector<int32_t> numbers_;  // Entries of the bag.
  std::vector<Hit> hits_;
  std::vector<size_t> hit_starts_;
  std::vector<float> overall_, totals_, competitor_;
  std::vector<Features> results_;
};

}  // namespace

Csr<search::QueryTerm> make_queries(Context& context, const TranslationTable& table,
                                    std::span<const int32_t> documents) {
  PerWorker<Prediction> predictions(context, [&] { return Prediction(table); });
  return build_rows<search::QueryTerm>(
      context, std::ssize(documents), table.to.bags.cols, kDocumentsPerTile,
      [&](int64_t row, Csr<search::QueryTerm>& out, int worker) {
        const int32_t document = documents[row];
        const TermLlr llr_of(table, document, table.from.sizes.row(document));
        predictions[worker].predict(document);
        for (const auto& expected : predictions[worker].terms()) {
          const float position = position_of(table.from.occurrences(document)[expected.cause]);
          const float early = 1 + nearness(position, kOpeningEnd) + nearness(position, kTitleEnd);
          out.indices.push_back(expected.term);
          const float share = expected.kind == kSound ? kQuerySoundWeight : 1;
          out.values.push_back(
              {llr_of(expected) * early * share, std::min(expected.probability, 1.0f)});
        }
      });
}

void compare(Context& context, const TranslationTable& table, std::span<const int32_t> documents,
             ListsView candidates, MatrixView<int16_t> features) {
  PerWorker<Comparer> comparers(context, [&] { return Comparer(table); });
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

Support find_support(const TranslationTable& table, int64_t document, int64_t candidate) {
  Prediction prediction(table);
  prediction.predict(document);
  const TermLlr llr_of(table, document, table.to.sizes.row(candidate));
  Support support;
  for (const int32_t term : table.to.terms()[candidate]) {
    if (prediction.slot_of(term) == 0) continue;
    const auto& expected = prediction.at(prediction.slot_of(term));
    if (expected.strongest < kWorthShowing) continue;
    support.causes.push_back(table.from.terms()[document][expected.cause]);
    support.terms.push_back(term);
    support.llrs.push_back(llr_of(expected));
  }
  return support;
}

}  // namespace interlign
