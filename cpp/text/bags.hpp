// Turns sequences of words into bags of distinct terms.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/views.hpp"
#include "text/string_table.hpp"

namespace interlign {

// A bag's entry: where the term first stands (high half) and how often (low half). Both saturate.
using Occurrence = uint32_t;
inline int position_of(Occurrence occurrence) { return occurrence >> 16; }
inline int count_of(Occurrence occurrence) { return occurrence & 0xFFFF; }

// A row lists its terms in order of first position, not of id.
using BagsView = CsrView<Occurrence>;

// Finds the terms that are several terms joined by spaces.
class Phrases {
 public:
  // Leaves out the phrases that words of these terms cannot spell.
  Phrases(const StringTable& terms, std::span<const int32_t> word_terms);

  // Calls visit(term) for each phrase that starts at the first of these words.
  template <class TermOf, class Visit>
  void match(std::span<const int32_t> words, TermOf&& term_of, Visit&& visit) const {
    const int32_t first = term_of(words[0]);
    if (first < 0 || first >= std::ssize(opens_) || !opens_[first]) return;
    int32_t node = first;
    for (size_t i = 1; i < words.size(); ++i) {
      const auto step = steps_.find(key(node, term_of(words[i])));
      if (step == steps_.end()) return;
      if (step->second.phrase >= 0) visit(step->second.phrase);
      node = step->second.node;
    }
  }

 private:
  struct Step {
    int32_t node;
    int32_t phrase;
  };
  static uint64_t key(int32_t node, int32_t term) {
    return static_cast<uint64_t>(node) << 32 | static_cast<uint32_t>(term);
  }

  std::vector<bool> opens_;
  std::unordered_map<uint64_t, Step> steps_;
};

// What each distinct word brings to a bag.
struct WordTable {
  std::span<const int32_t> terms;   // Negative for none.
  std::span<const uint8_t> widths;  // How far the word moves the position.
  ListsView extras;                 // Further terms, only at positions below extras_end.
  int extras_end = 0;
};

Csr<Occurrence> make_bags(Context& context, ListsView texts, const WordTable& words,
                          const Phrases& phrases, int64_t term_count);

// Keeps of each bag the terms of positive weight. Of those below `limited_terms`, it keeps at most
// `limit`: the heaviest, by weight times log count, with a bonus for standing early.
Csr<Occurrence> prune_bags(Context& context, BagsView bags, std::span<const float> weights,
                           int64_t limited_terms, int64_t limit);

}  // namespace interlign
