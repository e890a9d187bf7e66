#include "words/glossary.hpp"

#include <bit>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace interlign::words {
namespace {

constexpr int kLeastShared = 4;  // Letters.
constexpr int kNeighbours = 12;  // Either way in the sorted list.
constexpr float kInexact = 0.9f, kPart = 0.8f, kLeastWeight = 0.03f;

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

// The length in letters. A Han character counts 4 and a syllable of kana or Hangul 2.
int letters(std::string_view word) {
  int count = 0;
  for (size_t k = 0; k < word.size(); ++k) {
    const auto byte = static_cast<uint8_t>(word[k]);
    count += continues_character(word[k]) ? 0
             : byte < 0xE3                ? 1
             : byte > 0xE3 && byte < 0xEA ? 4
                                          : 2;
  }
  return count;
}

std::string_view common_prefix(std::string_view a, std::string_view b) {
  size_t size = std::ranges::mismatch(a, b).in1 - a.begin();
  while (size > 0 && size < a.size() && continues_character(a[size])) --size;
  return a.substr(0, size);
}

}  // namespace

Glossary::Glossary(std::string_view lines, const CsrView<float>& glosses,
                   std::span<const float> ranks, std::span<const uint8_t> classes)
    : lines_(lines),
      glosses_{{glosses.offsets.begin(), glosses.offsets.end()},
               {glosses.indices.begin(), glosses.indices.end()},
               {glosses.values.begin(), glosses.values.end()}},
      ranks_(ranks.begin(), ranks.end()),
      classes_(classes.begin(), classes.end()) {
  for (size_t start = 0, end; (end = lines.find('\n', start)) != lines.npos; start = end + 1) {
    entries_.push_back({static_cast<uint32_t>(start), static_cast<uint32_t>(end - start),
                        static_cast<uint32_t>(entries_.size())});
  }
  if (std::ssize(entries_) != glosses.rows() || entries_.size() != ranks.size())
    throw std::invalid_argument("the glossary's parts do not fit together");
  std::ranges::stable_sort(entries_, {}, [&](const Entry& entry) { return word_of(entry); });
}

size_t Glossary::lower_bound(std::string_view word) const {
  return std::ranges::lower_bound(entries_, word, {}, [&](const Entry& e) { return word_of(e); }) -
         entries_.begin();
}

// A form's glosses stay sorted by weight, and the lightest falls off the end.
void Glossary::take(const Entry& entry, float share, Form& form) const {
  for (int64_t k = glosses_.offsets[entry.row]; k < glosses_.offsets[entry.row + 1]; ++k) {
    const float weight = share * glosses_.values[k];
    if (weight < kLeastWeight) continue;
    const Gloss gloss{static_cast<uint32_t>(glosses_.indices[k]) % kGlossIds, to_byte(weight)};
    if (share == 1 && gloss.id < classes_.size() && classes_[gloss.id] > 0) {
      uint8_t& own = form.classes[(classes_[gloss.id] - 1) % kWordClasses];
      own = std::max<uint8_t>(own, gloss.weight);
    }
    int place = 0;
    while (place < kGlosses - 1 && form.glosses[place].weight && form.glosses[place].id != gloss.id)
      ++place;
    if (form.glosses[place].weight >= gloss.weight) continue;
    for (; place > 0 && form.glosses[place - 1].weight < gloss.weight; --place)
      form.glosses[place] = form.glosses[place - 1];
    form.glosses[place] = gloss;
  }
}

void Glossary::annotate(std::string_view word, Form& form) const {
  const int length = letters(word);
  if (length == 0 || form.has_digit) return;
  const size_t place = lower_bound(word);
  const bool is_listed = place < entries_.size() && word_of(entries_[place]) == word;
  if (is_listed) {
    take(entries_[place], 1, form);
    if (const float rank = ranks_[entries_[place].row]; rank >= 1)
      form.commonness = std::max<uint8_t>(1, to_byte(1 - std::log2(rank) / kRankBits));
  }
  for (const int step : {-1, 1}) {
    size_t k = step < 0 ? place - 1 : place + is_listed;
    for (int seen = 0; seen < kNeighbours && k < entries_.size(); ++seen, k += step) {
      const std::string_view other = word_of(entries_[k]);
      const int shared = letters(common_prefix(word, other));
      if (shared < kLeastShared) break;
      const float share = 2.0f * shared / static_cast<float>(length + letters(other));
      take(entries_[k], kInexact * share * share * (is_listed ? share : 1), form);
    }
  }
  // Greedy longest match from each character on. A listed word has parts only if it is in Han.
  if (is_listed && length < 4 * std::ssize(word) / 3) return;
  for (size_t start = 0, covered = 0; start < word.size(); ++start) {
    if (continues_character(word[start])) continue;
    std::string_view part = word.substr(start, word.size() - start - (start == 0));
    while (start + part.size() < word.size() && !part.empty() &&
           continues_character(word[start + part.size()]))
      part.remove_suffix(1);
    // A single syllable of Hangul can be a word.
    const int least = start == 0 && static_cast<uint8_t>(word[0]) >= 0xEA ? 2 : kLeastShared;
    while (start + part.size() > covered && letters(part) >= least) {
      const size_t k = lower_bound(part);
      if (k < entries_.size() && word_of(entries_[k]) == part) {
        const float share = static_cast<float>(letters(part)) / static_cast<float>(length);
        take(entries_[k], kPart * (is_listed ? share : std::sqrt(share)), form);
        covered = start + part.size();
        break;
      }
      part = common_prefix(part, k > 0 ? word_of(entries_[k - 1]) : "");
    }
  }
}

void GlossMatcher::read(const SentencePair& pair) {
  const int n = pair[0].size(), m = pair[1].size();
  weights_.reset(n, m);
  matches_.clear();
  nodes_.clear();
  heads_.assign(std::bit_ceil(static_cast<size_t>(16 * n)), -1);
  const size_t mask = heads_.size() - 1;
  for (int i = 0; i < n; ++i) {
    for (const Gloss gloss : pair[0][i].glosses) {
      if (gloss.weight == 0) break;
      nodes_.push_back(
          {gloss, i, std::exchange(heads_[gloss.id & mask], static_cast<int>(nodes_.size()))});
    }
  }
  for (int j = 0; j < m; ++j) {
    for (const Gloss gloss : pair[1][j].glosses) {
      if (gloss.weight == 0) break;
      for (int k = heads_[gloss.id & mask]; k >= 0; k = nodes_[k].next) {
        if (nodes_[k].gloss.id != gloss.id) continue;
        float& weight = weights_(nodes_[k].position, j);
        if (weight == 0) matches_.push_back({nodes_[k].position, j, 0});
        weight = std::max(weight, from_byte(gloss.weight) * from_byte(nodes_[k].gloss.weight));
      }
    }
  }
  for (Match& match : matches_) match.weight = weights_(match.source, match.target);
}

}  // namespace interlign::words
