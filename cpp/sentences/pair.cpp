#include "sentences/pair.hpp"

namespace interlign::sentences {

PairReader::PairReader(const std::array<SentenceBatch, 2>& batches, const SentenceModel& model)
    : batches_(batches), model_(model) {
  for (const int side : {0, 1}) local_[side].assign(model.sides[side].miss.size(), -1);
}

const DocumentPair& PairReader::read(int64_t document) {
  for (const int side : {0, 1}) number_terms(side, document);
  for (const int side : {0, 1}) {
    link_terms(side);
    measure(side, document);
  }
  return pair_;
}

void PairReader::number_terms(int side, int64_t document) {
  const SentenceBatch& batch = batches_[side];
  Document& out = pair_[side];
  auto &local = local_[side], &global = global_[side];
  for (const int32_t term : global) local[term] = -1;

  const int64_t first = batch.documents[document], end = batch.documents[document + 1];
  const int64_t base = batch.terms.offsets[first], count = batch.terms.offsets[end] - base;
  out.shapes = batch.shapes.subspan(first, end - first);
  out.offsets.clear();
  for (int64_t i = first; i <= end; ++i) out.offsets.push_back(batch.terms.offsets[i] - base);
  out.terms.resize(count);
  global.resize(count + 1);
  int32_t distinct = 0;
  for (int64_t k = 0; k < count; ++k) {
    const int32_t term = global[distinct] = batch.terms.ids[base + k], known = local[term];
    out.terms[k] = local[term] = known < 0 ? distinct : known;
    distinct += known < 0;
  }
  global.resize(distinct);
  out.counts.assign(distinct, 0);
  for (const int32_t term : out.terms) ++out.counts[term];
  out.miss.resize(distinct);
  out.is_number.resize(distinct);
  for (int32_t k = 0; k < distinct; ++k) {
    out.miss[k] = model_.sides[side].miss[global[k]];
    out.is_number[k] = model_.sides[side].is_number[global[k]];
  }
}

// A term's frequency is mostly that in its own document, so a shared topic is no evidence.
void PairReader::link_terms(int side) {
  const SideModel& own = model_.sides[side];
  const CsrView<float>& links = own.links;
  const auto& terms = global_[side];
  Csr<float>& gains = pair_[side].gains;
  gains.offsets.resize(terms.size() + 1);
  const float background = model_.config.background_terms;
  const float total = static_cast<float>(pair_[side].terms.size()) + background;
  size_t count = 0;
  for (size_t s = 0; s < terms.size(); ++s) {
    if (s + 8 < terms.size()) prefetch(links.indices.data() + links.offsets[terms[s + 8]]);
    const int64_t begin = links.offsets[terms[s]], end = links.offsets[terms[s] + 1];
    if (gains.indices.size() < count + (end - begin)) {
      gains.indices.resize(2 * (count + end - begin));
      gains.values.resize(gains.indices.size());
    }
    const float rarity =
        total / (static_cast<float>(pair_[side].counts[s]) + background * own.frequency[terms[s]]);
    for (int64_t k = begin; k < end; ++k) {
      const int32_t other = gains.indices[count] = local_[1 - side][links.indices[k]];
      gains.values[count] = links.values[k] * rarity;
      count += other >= 0;
    }
    gains.offsets[s + 1] = static_cast<int64_t>(count);
  }
}

void PairReader::measure(int side, int64_t document) {
  Document& out = pair_[side];
  const SentenceBatch& batch = batches_[side];
  const int64_t first = batch.documents[document];
  const float scale = side == 0 ? std::exp(model_.log_length_ratio) : 1;
  out.lengths.resize(out.size());
  out.before.resize(out.size() + 1);
  for (int32_t i = 0; i < out.size(); ++i) {
    const float length = scale * batch.lengths[first + i];
    uint64_t digits = 0;
    for (uint64_t packed = batch.digits[first + i], k = 0; packed && k < 9; packed >>= 5, ++k)
      digits |= (packed & 31) << 7 * k;
    out.lengths[i] = log_length(length, model_);
    const Document::Prefix& sums = out.before[i];
    out.before[i + 1] = {sums.length + length, sums.join + model_.sides[side].join[out.shapes[i]],
                         sums.digits + digits};
  }
}

}  // namespace interlign::sentences
