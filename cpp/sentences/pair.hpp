// One document pair, and the evidence that some of its sentences translate each other.
//
// Evidence is a log likelihood ratio: how much likelier the terms of one side are given the
// sentences of the other than given only their own document. A term t that is predicted from
// sentences S has the ratio
//     miss(t) + sum over s in S of P(s translates t | t) / (|S| * frequency(s)),
// which is IBM model 1 turned round by Bayes' rule, and averages 1 over unrelated sentences.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/views.hpp"

namespace interlign::sentences {

constexpr int kLongestMerge = 5;
// Each direction's evidence counts half, as both tell of the same links. Beside the other weights
// of a path it counts less still, since the terms of a sentence are far from independent.
constexpr float kEachDirection = 0.5f, kEachDirectionInPath = 0.3f;

// One language's sentences, document after document.
struct Texts {
  ListsView terms;  // Distinct within a sentence.
  std::span<const float> lengths;
  std::span<const uint8_t> shapes;     // The caller's classes, by punctuation and the like.
  std::span<const int64_t> documents;  // Each one's first sentence, then the end.
};

struct Language {
  CsrView<float> links;         // Row s, column t of the other language: P(s translates t | t).
  std::span<const float> miss;  // For each term, the chance that nothing translates it.
  std::span<const float> frequency;  // Each term's share of all occurrences.
  std::span<const float> join;  // For each shape, the log weight of merging with the next sentence.
  std::span<const uint8_t> is_number;  // For each term.
};

// From the features of description.hpp to log odds: a rectified layer, then a weighted sum.
struct Network {
  MatrixView<const float> weights;  // (feature, unit)
  std::span<const float> bias;
  std::span<const float> output;  // The weights of the sum, then its bias.
};

// What a run learns. All weights are logarithms of probabilities or of their ratios.
struct Model {
  std::array<Language, 2> sides;
  MatrixView<const float> sizes;    // (a - 1, b - 1): a bead of a source and b target sentences.
  MatrixView<const float> endings;  // For the shapes of a bead's last sentences.
  float log_length_ratio;           // Of target to source,
  float length_spread;              // and how far that of long sentences strays from it.
  Network network;                  // Not learned, but shipped.
};

// Sentences [source, source + source_size) with [target, target + target_size).
struct Bead {
  int32_t source, source_size, target, target_size;
  float score;
};

// The length of a sentence, or of several, as the length model wants it.
struct Length {
  float log = 0, sharpness = 0, log_sharpness = 0;
};

// A document with its terms numbered afresh, so that the tables are small.
struct Document {
  std::vector<int32_t> terms;
  std::vector<int64_t> offsets;
  std::vector<float> miss;
  std::vector<int32_t> counts;
  std::vector<uint8_t> is_number;
  Csr<float> gains;  // For each term, those of the other document that it makes likelier.
  std::span<const uint8_t> shapes;
  std::vector<std::array<Length, kLongestMerge>> lengths;  // [i][a]: sentences i - a to i.

  int32_t size() const { return static_cast<int32_t>(shapes.size()); }
  std::span<const int32_t> operator[](int32_t i) const { return ListsView{terms, offsets}[i]; }
  // 1 / |S| for the sentences [begin, end).
  float share(int32_t begin, int32_t end) const {
    return 1 / (static_cast<float>(offsets[end] - offsets[begin]) + 0.5f);
  }

  // Calls visit(term of the other document, gain) for all that sentence i predicts.
  template <class Visit>
  void predict(int32_t i, Visit&& visit) const {
    for (const int32_t term : (*this)[i]) {
      for (int64_t k = gains.offsets[term]; k < gains.offsets[term + 1]; ++k)
        visit(gains.indices[k], gains.values[k]);
    }
  }
};

using Pair = std::array<Document, 2>;

class PairReader {
 public:
  PairReader(const std::array<Texts, 2>& texts, const Model& model);

  // Valid until the next call.
  const Pair& read(int64_t document);

 private:
  void number_terms(int side, int64_t document);
  void link_terms(int side);
  void measure(int side, int64_t document);

  const std::array<Texts, 2>& texts_;
  const Model& model_;
  Pair pair_;
  std::array<std::vector<int32_t>, 2> local_, global_;
};

// The log ratio of lengths is Laplace distributed in translations, and about flat otherwise.
inline float length_evidence(const Length& source, const Length& target) {
  return 0.5f * (source.log_sharpness + target.log_sharpness -
                 std::abs(source.log - target.log) * (source.sharpness + target.sharpness));
}

// A product of many ratios, with one logarithm for each stretch that a double can hold.
class LogProduct {
 public:
  void multiply(float ratio) {
    product_ *= ratio;
    if (product_ > 1e250 || product_ < 1e-250) {
      log_ += std::log(product_);
      product_ = 1;
    }
  }
  float log() const { return static_cast<float>(log_ + std::log(product_)); }

 private:
  double product_ = 1, log_ = 0;
};

// What a run of sentences predicts of the other document's terms.
class Prediction {
 public:
  Prediction(const Document& from, const Document& to)
      : from_(from), to_(to), gains_(to.miss.size()) {}

  void set(int32_t begin, int32_t end) {
    for (const int32_t term : terms_) gains_[term] = 0;
    terms_.clear();
    const float share = from_.share(begin, end);
    for (int32_t sentence = begin; sentence < end; ++sentence) {
      from_.predict(sentence, [&](int32_t term, float gain) {
        if (gains_[term] == 0) terms_.push_back(term);
        gains_[term] += gain * share;
      });
    }
  }

  const std::vector<int32_t>& terms() const { return terms_; }
  float lift(int32_t term) const { return 1 + gains_[term] / to_.miss[term]; }

  // For a sentence of the other document, if `rate` times the usual share of terms carries over.
  float evidence(int32_t other, float rate = 1) const {
    LogProduct ratio;
    for (const int32_t term : to_[other])
      ratio.multiply(1 - rate + rate * (to_.miss[term] + gains_[term]));
    return ratio.log();
  }

 private:
  const Document &from_, &to_;
  std::vector<float> gains_;
  std::vector<int32_t> terms_;
};

}  // namespace interlign::sentences
