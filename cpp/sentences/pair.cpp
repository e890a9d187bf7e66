#include "sentences/pair.hpp"

#include <algorithm>

namespace interlign::sentences {
namespace {
// The whole sample counts as this many terms of a document.
constexpr float kBackgroundSize = 1000;
constexpr float kLengthNoise = 1;  // Short sentences stray further from the usual ratio of lengths.
}  // namespace

PairReader::PairReader(const std::array<Texts, 2>& texts, const Model& model)
    : texts_(texts), model_(model) {
  for (const int side : {0, 1}) local_[side].assign(model.sides[side].miss.size(), -1);
}

const Pair& PairReader::read(int64_t document) {
  for (const int side : {0, 1}) number_terms(side, document);
  for (const int side : {0, 1}) {
    link_terms(side);
    measure(side, document);
  }
  return pair_;
}

void PairReader::number_terms(int side, int64_t document) {
  const Texts& texts = texts_[side];
  Document& out = pair_[side];
  auto &local = local_[side], &global = global_[side], &counts = out.counts;
  for (const int32_t term : global) local[term] = -1;
  global.clear();
  counts.clear();
  out.terms.clear();
  out.miss.clear();
  out.is_number.clear();
  out.offsets.assign(1, 0);

  const int64_t first = texts.documents[document], end = texts.documents[document + 1];
  for (int64_t sentence = first; sentence < end; ++sentence) {
    for (const int32_t term : texts.terms[sentence]) {
      if (local[term] < 0) {
        local[term] = static_cast<int32_t>(global.size());
        global.push_back(term);
        counts.push_back(0);
        out.miss.push_back(model_.sides[side].miss[term]);
        out.is_number.push_back(model_.sides[side].is_number[term]);
      }
      ++counts[local[term]];
      out.terms.push_back(local[term]);
    }
    out.offsets.push_back(std::ssize(out.terms));
  }
  out.shapes = texts.shapes.subspan(first, end - first);
}

// A term's frequency is mostly that in its own document, so a shared topic is no evidence.
void PairReader::link_terms(int side) {
  const Language& language = model_.sides[side];
  const CsrView<float>& links = language.links;
  Csr<float>& gains = pair_[side].gains;
  gains.offsets.assign(1, 0);
  gains.indices.clear();
  gains.values.clear();
  const float total = static_cast<float>(pair_[side].terms.size()) + kBackgroundSize;
  for (size_t s = 0; s < global_[side].size(); ++s) {
    const int32_t term = global_[side][s];
    const float rarity = total / (static_cast<float>(pair_[side].counts[s]) +
                                  kBackgroundSize * language.frequency[term]);
    for (int64_t k = links.offsets[term]; k < links.offsets[term + 1]; ++k) {
      const int32_t other = local_[1 - side][links.indices[k]];
      if (other < 0) continue;
      gains.indices.push_back(other);
      gains.values.push_back(links.values[k] * rarity);
    }
    gains.offsets.push_back(std::ssize(gains.indices));
  }
}

void PairReader::measure(int side, int64_t document) {
  Document& out = pair_[side];
  const auto lengths = texts_[side].lengths.subspan(texts_[side].documents[document]);
  const float scale = side == 0 ? std::exp(model_.log_length_ratio) : 1;
  const float spread = model_.length_spread * model_.length_spread;
  out.lengths.resize(out.size());
  for (int32_t i = 0; i < out.size(); ++i) {
    float length = 1;
    for (int a = 0; a < std::min(kLongestMerge, i + 1); ++a) {
      length += scale * lengths[i - a];
      const float sharpness = 1 / std::sqrt(spread + kLengthNoise / length);
      out.lengths[i][a] = {std::log(length), sharpness, std::log(sharpness)};
    }
  }
}

}  // namespace interlign::sentences
