#include "sentences/learn.hpp"

#include <algorithm>

#include "runtime/rows.hpp"

namespace interlign::sentences {
namespace {

constexpr int64_t kTermsPerTile = 256;
constexpr int64_t kBeadsPerTerm = 100;
constexpr int kRounds = 4;
constexpr float kFirstGuess = 0.3f;
constexpr float kLeastProbability = 0.01f;
constexpr float kMostExplained = 0.97f;

// EM for one term at a time, which is possible because the rows share no parameter.
class Learner {
 public:
  Learner(ListsView other, std::span<const float> frequency, float prior_weight)
      : other_(other),
        frequency_(frequency),
        prior_weight_(prior_weight),
        slots_(frequency.size(), -1) {}

  void learn(std::span<const int32_t> beads, std::span<const int32_t> prior_terms,
             std::span<const float> prior_values, Csr<float>& out) {
    options_.clear();
    for (size_t k = 0; k < prior_terms.size(); ++k) option(prior_terms[k]).prior = prior_values[k];
    gather(beads.size() > 1 ? beads : beads.first(0));
    for (int round = 0; round < kRounds && !shares_.empty(); ++round) improve();
    for (const Option& option : options_) {
      slots_[option.term] = -1;
      if (option.prior == 0 && option.probability < kLeastProbability) continue;
      out.indices.push_back(option.term);
      out.values.push_back(option.probability);
    }
  }

 private:
  struct Option {
    int32_t term;
    int32_t together = 0;
    float prior = 0, probability = 0, rarity = 0, count = 0, largest = 0;
  };

  Option& option(int32_t term) {
    if (slots_[term] < 0) {
      slots_[term] = static_cast<int32_t>(options_.size());
      options_.push_back({.term = term, .rarity = 1 / frequency_[term]});
    }
    return options_[slots_[term]];
  }

  // Keeps of each bead the terms that the prior names or that come more often than by chance.
  void gather(std::span<const int32_t> beads) {
    const int64_t count = std::min<int64_t>(std::ssize(beads), kBeadsPerTerm);
    const auto terms_of = [&](int64_t k) { return other_[beads[k * std::ssize(beads) / count]]; };
    float size = 0;
    for (int64_t k = 0; k < count; ++k) {
      for (const int32_t term : terms_of(k)) ++option(term).together;
      size += static_cast<float>(terms_of(k).size());
    }
    float total = 0;
    for (Option& option : options_) {
      const float excess = static_cast<float>(option.together - 1) - size / option.rarity;
      total += option.probability = std::max(excess, 0.f);
    }
    for (Option& option : options_) {
      const float guess = total > 0 ? kFirstGuess * option.probability / total : 0;
      option.probability = total > 0 ? (1 - kFirstGuess) * option.prior + guess : option.prior;
    }
    members_.clear();
    ends_.clear();
    shares_.clear();
    for (int64_t k = 0; k < count; ++k) {
      for (const int32_t term : terms_of(k)) {
        if (option(term).probability > 0) members_.push_back(slots_[term]);
      }
      ends_.push_back(members_.size());
      shares_.push_back(1 / (static_cast<float>(terms_of(k).size()) + 0.5f));
    }
    live_.clear();
    for (int32_t slot = 0; slot < std::ssize(options_); ++slot) {
      if (options_[slot].probability > 0) live_.push_back(slot);
    }
  }

  void improve() {
    float miss = 1;
    for (const int32_t slot : live_) miss -= options_[slot].probability;
    for (size_t k = 0, begin = 0; k < ends_.size(); begin = ends_[k++]) {
      const auto members = std::span(members_).subspan(begin, ends_[k] - begin);
      float total = miss / shares_[k];
      for (const int32_t slot : members)
        total += options_[slot].probability * options_[slot].rarity;
      for (const int32_t slot : members) {
        Option& option = options_[slot];
        const float count = option.probability * option.rarity / total;
        option.count += count;
        option.largest = std::max(option.largest, count);
      }
    }
    // Each pair's best bead is left out, or a wrong bead would confirm itself.
    const float trials = static_cast<float>(ends_.size() - 1) + prior_weight_;
    for (const int32_t slot : live_) {
      Option& option = options_[slot];
      const float count = kMostExplained * (option.count - option.largest);
      option.probability = (count + prior_weight_ * option.prior) / trials;
      option.count = option.largest = 0;
    }
  }

  ListsView other_;
  std::span<const float> frequency_;
  float prior_weight_;
  std::vector<int32_t> slots_, members_, live_;
  std::vector<size_t> ends_;
  std::vector<float> shares_;
  std::vector<Option> options_;
};

}  // namespace

Csr<float> learn_translations(Context& context, ListsView holders, ListsView other,
                              CsrView<float> prior, std::span<const float> other_frequency,
                              float prior_weight) {
  PerWorker<Learner> learners(context,
                              [&] { return Learner(other, other_frequency, prior_weight); });
  return build_rows<float>(
      context, prior.rows(), prior.cols, kTermsPerTile,
      [&](int64_t term, Csr<float>& out, int worker) {
        const int64_t begin = prior.offsets[term], size = prior.offsets[term + 1] - begin;
        learners[worker].learn(holders[term], prior.indices.subspan(begin, size),
                               prior.values.subspan(begin, size), out);
      });
}

}  // namespace interlign::sentences
