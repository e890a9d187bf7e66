// One document pair, and the evidence that some of its sentences translate each other.
//
// Evidence is a log likelihood ratio: how much likelier the terms of one side are given the
// sentences of the other than given only their own document. A term t that is predicted from
// sentences S has the ratio
//     miss(t) + sum over s in S of P(s translates t | t) / (|S| * frequency(s)),
// which is IBM model 1 turned round by Bayes' rule, and averages 1 over unrelated sentences.
#pragma once

#include <bit>
#include <cmath>
#include <vector>

#include "sentences/model.hpp"

namespace interlign::sentences {

// Each direction's evidence counts half, as both tell of the same links.
constexpr float kEachDirection = 0.5f;

// log(x) within 1e-4, by a polynomial in the mantissa. Loops over it vectorise.
inline float fast_log(float x) {
  const int32_t bits = std::bit_cast<int32_t>(x);
  const float f = static_cast<float>(bits & 0x7FFFFF) * (1.0f / 0x800000);
  return 0.69314718f * static_cast<float>((bits >> 23) - 127) +
         f * (0.9972620f + f * (-0.4698700f + f * (0.2231700f - f * 0.0574148f)));
}

// exp(x) within a ten-thousandth of itself, for x up to 80.
inline float fast_exp(float x) {
  const float power = (x < -80 ? -80 : x) * 1.44269504f + 127;
  const auto whole = static_cast<int32_t>(power);
  const float f = power - static_cast<float>(whole);
  return std::bit_cast<float>(whole << 23) *
         (1 + f * (0.695502f + f * (0.226270f + f * 0.078228f)));
}

// The log of a length, and the inverse scale of the Laplace distribution of its translation's.
struct LogLength {
  float log = 0, precision = 0, log_precision = 0;
};

// The log ratio of lengths is Laplace distributed in translations, and about flat otherwise.
inline float length_evidence(const LogLength& source, const LogLength& target, float shift = 0) {
  const float distance = std::abs(source.log + shift - target.log);
  return 0.5f * (source.log_precision + target.log_precision -
                 distance * (source.precision + target.precision));
}

// A document with its terms numbered afresh, so that the tables are small.
struct Document {
  std::vector<int32_t> terms;
  std::vector<int64_t> offsets;
  std::vector<float> miss;
  std::vector<int32_t> counts;
  std::vector<uint8_t> is_number;
  Csr<float> gains;  // For each term, those of the other document that it makes likelier.
  std::span<const uint8_t> shapes;
  std::vector<LogLength> lengths;
  // Sums over the sentences before each one. Lengths are on the target's scale.
  struct Prefix {
    double length = 0, join = 0;
    uint64_t digits = 0;  // At 7 bits a digit.
  };
  std::vector<Prefix> before;

  int32_t size() const { return static_cast<int32_t>(shapes.size()); }
  std::span<const int32_t> span(int32_t begin, int32_t end) const {
    return std::span(terms).subspan(offsets[begin], offsets[end] - offsets[begin]);
  }
  std::span<const int32_t> operator[](int32_t i) const { return span(i, i + 1); }
  float length(int32_t begin, int32_t end) const {
    return static_cast<float>(before[end].length - before[begin].length);
  }
  // 1 / |S| for the sentences [begin, end).
  float share(int32_t begin, int32_t end) const {
    return 1 / (static_cast<float>(offsets[end] - offsets[begin]) + 0.5f);
  }

  // Calls visit(term of the other document, gain) for all that a term predicts.
  template <class Visit>
  void predict(int32_t term, Visit&& visit) const {
    for (int64_t k = gains.offsets[term]; k < gains.offsets[term + 1]; ++k)
      visit(gains.indices[k], gains.values[k]);
  }
};

using DocumentPair = std::array<Document, 2>;

inline LogLength log_length(float length, const SentenceModel& model) {
  const float variance =
      model.length_spread * model.length_spread + model.config.length_noise / (length + 1);
  return {fast_log(length + 1), 1 / std::sqrt(variance), -0.5f * fast_log(variance)};
}

// The weight of the digits of two runs of sentences, compared as multisets so that grouping,
// order and zeros do not matter.
inline float number_evidence(uint64_t source, uint64_t target, const Config& config) {
  if (source == target) return 0;
  if (source == 0 || target == 0) return config.number_missing;
  constexpr uint64_t kGuards = 0x4081020408102040;  // The top bit of each count.
  const auto covers = [](uint64_t a, uint64_t b) {
    return (((a | kGuards) - b) & kGuards) == kGuards;
  };
  return covers(source, target) || covers(target, source) ? config.number_subset
                                                          : config.number_conflict;
}

class PairReader {
 public:
  PairReader(const std::array<SentenceBatch, 2>& batches, const SentenceModel& model);

  // Valid until the next call.
  const DocumentPair& read(int64_t document);

 private:
  void number_terms(int side, int64_t document);
  void link_terms(int side);
  void measure(int side, int64_t document);

  const std::array<SentenceBatch, 2>& batches_;
  const SentenceModel& model_;
  DocumentPair pair_;
  std::array<std::vector<int32_t>, 2> local_, global_;
};

// The sum of log(ratio(k)) for k below `count`, with one logarithm for four factors.
template <class Ratio>
float sum_of_logs(size_t count, Ratio&& ratio) {
  float sum = 0, product = 1;
  size_t k = 0;
  for (; k + 4 <= count; k += 4)
    sum += fast_log((ratio(k) * ratio(k + 1)) * (ratio(k + 2) * ratio(k + 3)));
  for (; k < count; ++k) product *= ratio(k);
  return sum + fast_log(product);
}

// What a run of sentences predicts of the other document's terms, wherever they stand.
class BagPrediction {
 public:
  BagPrediction(const Document& from, const Document& to)
      : from_(from), to_(to), ratios_(to.miss), terms_(to.miss.size() + 1) {}

  void set(int32_t begin, int32_t end) {
    for (const int32_t term : terms()) ratios_[term] = to_.miss[term];
    count_ = 0;
    const float share = from_.share(begin, end);
    for (const int32_t own : from_.span(begin, end)) {
      from_.predict(own, [&](int32_t term, float gain) {
        const float old = ratios_[term];
        ratios_[term] += gain * share;
        terms_[count_] = term;
        count_ += int{old == to_.miss[term]} & int{ratios_[term] != old};
      });
    }
  }

  std::span<const int32_t> terms() const { return std::span(terms_).first(count_); }
  float lift(int32_t term) const { return ratios_[term] / to_.miss[term]; }

  // For terms of the other document, if `rate` times the usual share of terms carries over.
  float evidence(std::span<const int32_t> terms, float rate = 1) const {
    return sum_of_logs(terms.size(), [&](size_t k) { return 1 - rate + rate * ratios_[terms[k]]; });
  }

 private:
  const Document &from_, &to_;
  std::vector<float> ratios_;
  std::vector<int32_t> terms_;
  size_t count_ = 0;
};

// The same with the diagonal prior of Dyer et al. (2013): a share of translations stands near the
// same relative place, at a Laplace-distributed distance of scale `width` * |S| + `slack` terms.
struct DiagonalPrior {
  float share, width, slack;
};

class PositionalPrediction {
 public:
  PositionalPrediction(const Document& from, const Document& to)
      : from_(from), last_(to.miss.size(), -1) {}

  // Calls visit(place in `sources`, place in `targets`, gain, the prior's factor) for each link.
  template <class Visit>
  void each_link(std::span<const int32_t> sources, std::span<const int32_t> targets,
                 DiagonalPrior prior, Visit&& visit) {
    const auto size = static_cast<float>(sources.size());
    const float stretch = size / static_cast<float>(targets.size()), share = 1 / (size + 0.5f);
    const float decay = 1 / (prior.width * size + prior.slack);
    const float peak = prior.share * std::max(1.f, size * std::tanh(0.5f * decay));
    earlier_.resize(targets.size());
    for (int32_t q = 0; q < std::ssize(targets); ++q) {
      earlier_[q] = last_[targets[q]];
      last_[targets[q]] = q;
    }
    for (int32_t p = 0; p < std::ssize(sources); ++p) {
      from_.predict(sources[p], [&](int32_t term, float gain) {
        for (int32_t q = last_[term]; q >= 0; q = earlier_[q]) {
          const float away =
              static_cast<float>(p) + 0.5f - (static_cast<float>(q) + 0.5f) * stretch;
          visit(p, q, gain * share, 1 - prior.share + peak * fast_exp(-std::abs(away) * decay));
        }
      });
    }
    for (const int32_t term : targets) last_[term] = -1;
  }

 private:
  const Document& from_;
  std::vector<int32_t> last_, earlier_;  // Linked lists of each term's places in `targets`.
};

}  // namespace interlign::sentences
