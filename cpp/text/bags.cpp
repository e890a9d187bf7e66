#include "text/bags.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/rows.hpp"

namespace interlign {
namespace {
constexpr int kSaturated = 0xFFFF;
constexpr uint32_t kNoSlot = UINT32_MAX;
constexpr int64_t kTextsPerTile = 16;
constexpr float kEarlyPosition = 400;
}  // namespace

Phrases::Phrases(const StringTable& terms, std::span<const int32_t> word_terms)
    : opens_(terms.size()) {
  // A table of these alone is small, and most phrases of a large dictionary miss it at once.
  StringTable spelled;
  std::vector<int32_t> term_of, parts;
  for (const int32_t term : word_terms) {
    if (term >= 0 && spelled.add(terms[term]) == std::ssize(term_of)) term_of.push_back(term);
  }

  int32_t next_node = terms.size();
  for (int32_t phrase = 0; phrase < terms.size(); ++phrase) {
    std::string_view rest = terms[phrase];
    if (rest.find(' ') == rest.npos) continue;
    for (parts.clear(); !rest.empty();) {
      const size_t end = std::min(rest.find(' '), rest.size());
      const int32_t part = spelled.find(rest.substr(0, end));
      if (part == StringTable::kAbsent) break;
      parts.push_back(term_of[part]);
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    if (!rest.empty()) continue;
    int32_t node = parts[0];
    opens_[node] = true;
    for (size_t i = 1; i < parts.size(); ++i) {
      const auto [step, added] = steps_.try_emplace(key(node, parts[i]), Step{next_node, -1});
      next_node += added;
      node = step->second.node;
      if (i + 1 == parts.size()) step->second.phrase = phrase;
    }
  }
}

Csr<Occurrence> make_bags(Context& context, ListsView texts, const WordTable& words,
                          const Phrases& phrases, int64_t term_count) {
  using Entries = std::vector<std::pair<int32_t, Occurrence>>;
  PerWorker<std::vector<uint32_t>> slots(context, [&] { return std::vector(term_count, kNoSlot); });
  PerWorker<Entries> scratch(context, [] { return Entries(); });
  const auto term_of = [&](int32_t word) { return words.terms[word]; };

  const auto fill = [&](int64_t row, Csr<Occurrence>& out, int worker) {
    auto& slot_of = slots[worker];
    auto& entries = scratch[worker];
    size_t size = 0;
    int position = 0;
    // Whether a term is new cannot be predicted, so this does not branch on it.
    const auto add = [&](int32_t term) {
      if (size == entries.size()) entries.resize(2 * size + 1);
      entries[size] = {term, static_cast<Occurrence>(position) << 16};
      const auto slot = slot_of[term] = std::min(slot_of[term], static_cast<uint32_t>(size));
      size += slot == size;
      entries[slot].second += count_of(entries[slot].second) < kSaturated;
    };

    const auto text = texts[row];
    for (size_t i = 0; i < text.size(); ++i) {
      const int32_t word = text[i];
      if (term_of(word) >= 0) add(term_of(word));
      phrases.match(text.subspan(i), term_of, add);
      if (position < words.extras_end) {
        for (const int32_t term : words.extras[word]) add(term);
      }
      position = std::min(position + words.widths[word], kSaturated);
    }
    for (const auto& [term, occurrence] : std::span(entries).first(size)) {
      slot_of[term] = kNoSlot;
      out.indices.push_back(term);
      out.values.push_back(occurrence);
    }
  };
  return build_rows<Occurrence>(context, texts.size(), term_count, kTextsPerTile, fill);
}

Csr<Occurrence> prune_bags(Context& context, BagsView bags, std::span<const float> weights,
                           int64_t limited_terms, int64_t limit) {
  using Ranked = std::pair<float, int64_t>;  // Lowest first: minus the importance, then the entry.
  PerWorker<std::vector<Ranked>> scratch(context, [] { return std::vector<Ranked>(); });
  const auto rank = [&](int64_t k) {
    const float early = kEarlyPosition / (kEarlyPosition + position_of(bags.values[k]));
    const float often = std::log2(static_cast<float>(count_of(bags.values[k])));
    return Ranked{-weights[bags.indices[k]] * (1 + often + 4 * early), k};
  };

  return build_rows<Occurrence>(
      context, bags.rows(), bags.cols, kTextsPerTile,
      [&](int64_t row, Csr<Occurrence>& out, int worker) {
        const int64_t begin = bags.offsets[row], end = bags.offsets[row + 1];
        auto& ranked = scratch[worker];
        ranked.clear();
        if (end - begin > limit) {
          for (int64_t k = begin; k < end; ++k) {
            if (bags.indices[k] < limited_terms) ranked.push_back(rank(k));
          }
        }
        const bool over = std::ssize(ranked) > limit;
        if (over) std::nth_element(ranked.begin(), ranked.begin() + limit, ranked.end());
        for (int64_t k = begin; k < end; ++k) {
          const int32_t term = bags.indices[k];
          if (weights[term] <= 0) continue;
          if (over && term < limited_terms && rank(k) >= ranked[limit]) continue;
          out.indices.push_back(term);
          out.values.push_back(bags.values[k]);
        }
      });
}

}  // namespace interlign
