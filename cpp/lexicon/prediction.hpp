// What a document leads us to expect in its partner.
//
// A term e of one document brings a term f into the partner with probability theta(e, f); f also
// turns up by chance. Finding f is llr log(1 + sum of probabilities / chance).
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/views.hpp"
#include "text/bags.hpp"

namespace interlign {

enum TermKind : uint8_t { kWord, kNumber, kSound };

// The documents of one language.
struct TermBags {
  BagsView bags;
  std::span<const uint8_t> kinds;   // By term.
  std::span<const float> rates;     // By term: its chance to stand in a document of size 1.
  MatrixView<const float> sizes;    // By document: its words and its sounds, over the usual number.
  std::span<const float> idf_sums;  // By document: the sum of -log(rate) over its words.

  ListsView terms() const { return {bags.indices, bags.offsets}; }
  const Occurrence* occurrences(int64_t document) const {
    return bags.values.data() + bags.offsets[document];
  }
};

// One way of translating, with the pairs that it was learned from.
struct TranslationTable {
  TermBags from, to;
  CsrView<float> probabilities;
  std::span<const float> support;     // By term of `from`: the pairs behind its probabilities.
  std::span<const int32_t> partners;  // By document of `from`: its pair in learning, or -1.
  std::span<const float> weights;     // By document of `from`: how much that pair counted.
};

// log(1 + x) within 0.004, by the bits of the float.
inline float quick_log1p(float x) {
  const uint32_t bits = std::bit_cast<uint32_t>(1 + x);
  const float fraction = static_cast<float>(bits & 0x7FFFFF) * (1.0f / 0x800000);
  const float exponent = static_cast<float>(static_cast<int>(bits >> 23) - 127);
  return 0.693147f * (exponent + fraction * (1.3466f - 0.3466f * fraction));
}

class Prediction {
 public:
  struct Term {
    int32_t term;
    int32_t cause;      // The entry of the document's bag that calls for it most,
    float strongest;    // with this probability.
    float probability;  // Of all causes together.
    float lift;         // Strength over chance in a document of size 1.
    TermKind kind;
  };

  explicit Prediction(const TranslationTable& table)
      : table_(table), slots_(table.to.bags.cols), explained_(table.to.bags.cols) {}

  // Predicts from one document, as if its own pair had not been learned from.
  void predict(int64_t document);

  std::span<const Term> terms() const { return std::span(terms_).subspan(1); }
  int32_t slot_of(int32_t term) const { return slots_[term]; }  // 0 if not expected.
  const Term& at(int32_t slot) const { return terms_[slot]; }

  // By entry of the bag: the sum of the probabilities with which it calls for anything.
  std::span<const float> reliabilities() const { return reliabilities_; }

  // Calls visit(entry of the bag, edge, share) for each edge of the document's terms; `share` is
  // how much of the edge's target in the partner it accounts for, 0 if the partner lacks it.
  template <class Visit>
  void explain_partner(int64_t document, Visit&& visit) {
    const TermBags &from = table_.from, &to = table_.to;
    const CsrView<float>& probabilities = table_.probabilities;
    const auto each_edge = [&](auto&& call) {
      int32_t entry = 0;
      for (const int32_t term : from.terms()[document]) {
        const int64_t end = probabilities.offsets[term + 1];
        for (int64_t edge = probabilities.offsets[term]; edge < end; ++edge) call(entry, edge);
        ++entry;
      }
    };
    const int32_t partner = table_.partners[document];
    if (partner < 0)
      return each_edge([&](int32_t entry, int64_t edge) { visit(entry, edge, 0.0f); });

    for (const int32_t term : to.terms()[partner]) {
      explained_[term] = to.rates[term] * to.sizes(partner, to.kinds[term] == kSound);
    }
    each_edge([&](int32_t, int64_t edge) {
      float& sum = explained_[probabilities.indices[edge]];
      sum += sum > 0 ? probabilities.values[edge] : 0;
    });
    each_edge([&](int32_t entry, int64_t edge) {
      const float sum = explained_[probabilities.indices[edge]];
      visit(entry, edge, sum > 0 ? probabilities.values[edge] / sum : 0.0f);
    });
    for (const int32_t term : to.terms()[partner]) explained_[term] = 0;
  }

 private:
  const TranslationTable& table_;
  std::vector<int32_t> slots_;
  std::vector<float> explained_, reliabilities_;
  std::vector<Term> terms_{Term{}};
};

}  // namespace interlign
